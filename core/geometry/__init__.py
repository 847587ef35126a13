"""Poses, Procrustes alignment, meshes and warps."""
