"""Smooth random bends, which give a few pictures the variety of shape that many would have."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.random import Generator

from ..support.arrays import Array, Image, Points

N_BUMPS = 6
LEAST_WIDTH, MOST_WIDTH = 0.07, 0.35
"""The range of a bump's standard deviation, in object sizes."""
N_ROUNDS = 5


class Bend(NamedTuple):
    """A sum of Gaussian bumps. The bent picture has at x what the old one has at x + field(x)."""

    centres: Points
    widths: Array
    moves: Points

    @classmethod
    def random(cls, points: Points, strength: float, rng: Generator) -> Self:
        """Bumps on some landmarks. Each moves them by about `strength` of its width."""
        widths = (
            np.ptp(points, axis=0).max()
            * LEAST_WIDTH
            * (MOST_WIDTH / LEAST_WIDTH) ** rng.random(N_BUMPS)
        )
        moves = rng.normal(0, strength * rng.random(), (N_BUMPS, 2)).clip(-0.5, 0.5)
        return cls(rng.choice(points, N_BUMPS), widths, moves * widths[:, None])

    def of_points(self, points: Points) -> Points:
        """Where points come to lie."""
        bent = points
        for _ in range(N_ROUNDS):
            bent = points - (self._bumps(bent[:, 0], 0) * self._bumps(bent[:, 1], 1)) @ self.moves
        return bent

    def of_image(self, image: Image) -> Image:
        """The bent picture."""
        ys, xs = (np.arange(length, dtype=np.float32) for length in image.shape)
        across, down = self._bumps(xs, 0).T, self._bumps(ys, 1)
        x, y = (np.float32((down * move) @ across) for move in self.moves.T)
        return cv2.remap(
            image, x + xs, y + ys[:, None], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )

    def _bumps(self, places: Array, axis: int) -> Array:
        return np.asarray(
            np.exp(-0.5 * np.square((places[:, None] - self.centres[:, axis]) / self.widths))
        )
