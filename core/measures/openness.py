"""How open the eyes and the mouth of a 68-point face are."""

import math
from typing import ClassVar

from ..model.face68 import INNER_LIPS, LEFT_EYE, RIGHT_EYE
from ..model.model import Model
from ..support.arrays import Points
from ..support.kernels import kernel
from ..support.lazy import Lazy
from .measure import Observation, Plot, Scalar

NARROWEST = 0.8
"""A turn narrows an eye or a mouth without opening it, so a width counts as at least this share of
the mean face's."""


@kernel
def _aperture(points: Points, first: int, count: int, least_width: float) -> float:
    """The mean gap across a clockwise ring of points, over the distance between its corners."""
    half = count // 2
    dx, dy = points[first + half, 0] - points[first, 0], points[first + half, 1] - points[first, 1]
    gaps = 0.0
    for i in range(1, half):
        upper, lower = points[first + i], points[first + count - i]
        gaps += (lower[1] - upper[1]) * dx - (lower[0] - upper[0]) * dy
    width = math.hypot(dx, dy)
    return max(gaps / (half - 1) / (width * max(width, least_width) + 1e-12), 0.0)


def openness(points: Points, ring: tuple[int, ...], least_width: float = 0.0) -> float:
    """The height of `LEFT_EYE`, `RIGHT_EYE` or `INNER_LIPS` over its width."""
    return _aperture(points, ring[0], len(ring), least_width)


class _Openness(Scalar):
    ring: ClassVar[tuple[int, ...]]
    unit = "height over width"
    plot = Plot("Open", (0.0, 0.6))

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        corners = model.shape.mean[list(self.ring[:: len(self.ring) // 2])]
        self._least_width = NARROWEST * math.dist(*corners)

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.is_face68

    def update(self, seen: Observation) -> Lazy[float]:
        least_width = self._least_width * seen.pose.scale
        return Lazy(openness, seen.points, self.ring, least_width)


class LeftEye(_Openness):
    """The person's own left eye: about 0.3 open, and under 0.15 shut."""

    name, label, ring = "eye_left", "left eye", LEFT_EYE


class RightEye(_Openness):
    """The person's own right eye."""

    name, label, ring = "eye_right", "right eye", RIGHT_EYE


class Mouth(_Openness):
    """The gap between the lips."""

    name, label, ring = "mouth_open", "mouth", INNER_LIPS
