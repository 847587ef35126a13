"""Annotation formats, pairing them with pictures, and conversion."""
