"""Source, tracker, sinks: the one path that a frame takes, in the window and in commands."""
