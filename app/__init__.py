"""The command line, the drawing and the window."""
