"""Annotation formats, the model file, frame sources and result writers."""
