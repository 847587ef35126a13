"""Overlays and plots, drawn with Qt by the same code for the window and for exports."""
