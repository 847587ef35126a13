"""Cameras, video, pictures and the demo."""
