"""The shipped face model and its card."""
