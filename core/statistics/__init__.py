"""PCA, LDA, and the shape, texture and combined models."""
