"""From single fits to faces followed through a video."""
