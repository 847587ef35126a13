"""What training learns, the landmark scheme, and the model file with its migrations."""
