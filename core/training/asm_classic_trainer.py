"""Training `asm-classic`: the mean and covariance of each landmark's profile."""

from collections.abc import Sequence

import numpy as np

from ..fitting.asm_classic import PROFILE, ProfileLevel, normals, sample_profiles
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from .augment import Variant

LEVELS = ((28, 4), (40, 8), (70, 15), (120, 25))
"""Each level's size in pixels and its number of modes."""


def train_asm_classic(
    shape: ShapeModel, neighbours: Array, variants: Sequence[Variant]
) -> tuple[ProfileLevel, ...]:
    """Sample every landmark's profile where it truly is."""
    levels = []
    for size, n_modes in LEVELS:
        profiles = np.empty((shape.n_points, len(variants), PROFILE), np.float32)
        for k, variant in enumerate(variants):
            pixel = shape.pose_of(variant.points).scale / size
            strides = normals(variant.points, neighbours) * pixel
            sampled = sample_profiles(variant.pyramid, variant.points, strides, search=0)
            profiles[:, k] = sampled[:, 0]
        means = profiles.mean(1)
        profiles -= means[:, None]
        covariances = profiles.mT @ profiles / len(variants)
        # The fewer the pictures, the less their covariance is believed.
        shrinkage = 0.01 + PROFILE / len(variants)
        floor = shrinkage * np.trace(covariances, axis1=1, axis2=2) / PROFILE + 1e-6
        precisions = np.linalg.inv(covariances + floor[:, None, None] * np.eye(PROFILE))
        levels.append(
            ProfileLevel(size, min(n_modes, shape.n_modes), means, precisions.astype(np.float32))
        )
    return tuple(levels)
