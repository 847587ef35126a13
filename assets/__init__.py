"""The icon and the style sheet."""
