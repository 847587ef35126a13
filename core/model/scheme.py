"""What a set of landmarks means: how they join, mirror and scale an error."""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Array, check_indices
from ..support.errors import require
from ..support.limits import MAX_POINTS

Indices = tuple[int, ...]
FAILURE = 8.0
"""An error above this many per cent is a failure."""


@dataclass(frozen=True)
class Scheme:
    """A landmark scheme. Points are counted from 0."""

    n_points: int
    name: str = "custom"
    face: bool | None = None
    """Whether dlib's face detector gives the first pose. `None` leaves it to training."""
    contours: tuple[Indices, ...] = ()
    """Lines to draw. One that ends on its first point is closed."""
    mirror_pairs: tuple[Indices, ...] = ()
    """Points that swap in a mirror image. Without any, training mirrors nothing."""
    normalisers: Indices = ()
    """The two points whose distance is 100% error. Without them, the diagonal of the shape."""
    lids: tuple[Indices, ...] = ()
    """`(upper, lower)` points that can meet. Training closes them in some pictures."""
    names: tuple[str, ...] = ()
    """The points' names, in order. A name may be empty, and those at the end may be left out."""

    def __post_init__(self) -> None:
        require(
            3 <= self.n_points <= MAX_POINTS,
            f"a shape needs 3 to {MAX_POINTS} points, not {self.n_points}",
        )
        pairs = [*self.mirror_pairs, *self.lids, self.normalisers or (0, 1)]
        require(
            all(len(set(pair)) == len(pair) == 2 for pair in pairs),
            "mirror pairs, lids and normalisers must each name two different points",
        )
        for indices in (*pairs, *self.contours):
            check_indices("the scheme", np.array(indices), self.n_points)
        require(len(self.names) <= self.n_points, "there are more names than points")
        mirrored = [point for pair in self.mirror_pairs for point in pair]
        require(len(set(mirrored)) == len(mirrored), "a point is in two mirror pairs")

    def name_of(self, point: int) -> str:
        """A point's name, which may be empty."""
        return self.names[point] if point < len(self.names) else ""

    @property
    def mirror_order(self) -> Array:
        """`points[mirror_order]` renames the points of a mirror image."""
        order = np.arange(self.n_points)
        for left, right in self.mirror_pairs:
            order[left], order[right] = right, left
        return order

    def error_unit(self, truth: Array) -> Array:
        """The distance that counts as an error of 100%, for one true shape or a stack of them.

        Where a normaliser is hidden (NaN), it is the diagonal of the other points' box.
        """
        diagonal = np.linalg.norm(np.nanmax(truth, -2) - np.nanmin(truth, -2), axis=-1)
        if not self.normalisers:
            return np.asarray(diagonal)
        first, second = self.normalisers
        span = np.linalg.norm(truth[..., first, :] - truth[..., second, :], axis=-1)
        return np.asarray(np.where(np.isnan(span), diagonal, span))

    def point_errors(self, points: Array, truth: Array) -> Array:
        """Each landmark's distance from the truth, in per cent. NaN where that is hidden."""
        distances = np.linalg.norm(points - truth, axis=-1)
        return np.asarray(100 * distances / self.error_unit(truth)[..., None])
