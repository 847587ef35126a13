"""Which landmarks are in view, and how much of the object is covered."""

import math
from collections.abc import Callable

import numpy as np

from ..model.model import Model
from ..support.arrays import Array, Points
from ..support.kernels import kernel
from ..support.lazy import Lazy
from .measure import FIT, ArrayMeasure, Measure, Observation, Scalar

COVERED = 0.15
"""An object counts as covered when this share of its landmarks is."""
IN_VIEW = 0.5


@kernel
def _chances(hidden: Array, points: Points, width: int, height: int) -> Array:
    chances = np.empty((3, len(points)))
    for k in range(len(points)):
        inside = -0.5 <= points[k, 0] <= width - 0.5 and -0.5 <= points[k, 1] <= height - 0.5
        covered = 1 / (1 + math.exp(-hidden[k, 0])) if inside else 1.0
        away = 1 / (1 + math.exp(-hidden[k, 1]))
        chances[0, k], chances[1, k], chances[2, k] = max(1 - covered - away, 0), covered, away
    return chances


@kernel
def _share_covered(chances: Array) -> float:
    count = 0
    for k in range(chances.shape[1]):
        count += chances[0, k] < IN_VIEW and chances[1, k] > chances[2, k]
    return float(count / chances.shape[1])


class Chances(Measure[Array]):
    """`(3, n_points)`: that each is in view, that it is covered, and that it is turned away.

    A model that cannot tell has every point within the frame in view.
    """

    name = "chances"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._never = np.full((model.shape.n_points, 2), -np.inf, np.float32)
        self._never.setflags(write=False)

    def update(self, seen: Observation) -> Lazy[Array]:
        hidden = self._never if seen.hidden is None else seen.hidden
        return Lazy(_frozen_chances, hidden, seen.points, seen.camera.width, seen.camera.height)


def _frozen_chances(hidden: Array, points: Points, width: int, height: int) -> Array:
    chances = _chances(hidden, points, width, height)
    chances.setflags(write=False)
    return chances


class Visible(ArrayMeasure):
    """`(n_points,)`: the probability that each is neither covered nor turned away."""

    name, prefixes, unit, decimals, in_file = "visible", ("visible",), "probability", 2, False

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.knows_visibility

    def update(self, seen: Observation) -> Callable[[], Array]:
        chances = seen.earlier[Chances.name]
        return lambda: chances()[0]


class Covered(Scalar):
    """The share of the landmarks that face the camera, but are covered or off the frame."""

    name, label, unit, decimals = "covered", "covered", "share of the landmarks", 3
    plot = FIT

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.knows_visibility

    def update(self, seen: Observation) -> Callable[[], float]:
        chances = seen.earlier[Chances.name]
        return lambda: _share_covered(chances())

    def caption(self, value: float) -> str:
        return f"{value:.0%} covered" if value else ""
