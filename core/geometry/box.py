"""Upright rectangles in an image."""

import math
from typing import NamedTuple, Self

import numpy as np

from ..support.arrays import Points
from .pose import Pose


class Box(NamedTuple):
    """An upright rectangle, in pixels, with y down. It is a plain tuple too.

    Attributes
    ----------
    x, y : float
        The top-left corner.
    width, height : float
        The size.
    """

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Points) -> Self:
        """The smallest box that holds `points`."""
        return cls(*points.min(0).tolist(), *(points.max(0) - points.min(0)).tolist())

    @property
    def area(self) -> float:
        """Width times height."""
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        """The middle."""
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corners(self) -> Points:
        """The four corners, clockwise from the top left."""
        return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self[2:] + self[:2])

    @property
    def pose(self) -> Pose:
        """The upright pose with this box's centre, scaled by the side of a square as large."""
        return Pose(*self.centre, math.sqrt(self.area))

    def grown(self, margin: float) -> Self:
        """With `margin` pixels added on every side."""
        x, y, width, height = self
        return type(self)(x - margin, y - margin, width + 2 * margin, height + 2 * margin)

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        shared = max(width, 0.0) * max(height, 0.0)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def slices(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        """The rows and columns of an image that the box covers: never empty, never outside."""
        left = int(min(max(0.0, self.x), shape[1] - 1))
        top = int(min(max(0.0, self.y), shape[0] - 1))
        right = int(min(max(left, self.x + self.width), shape[1] - 1)) + 1
        bottom = int(min(max(top, self.y + self.height), shape[0] - 1)) + 1
        return slice(top, bottom), slice(left, right)
