"""Source, tracker, sinks: the one path that a frame takes, in the window and on the command line."""
