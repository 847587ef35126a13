"""Where tracking results go: one module for each kind of file or stream."""
