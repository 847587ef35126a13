"""Which landmarks are in view, and how much of the object is covered."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..geometry.intrinsics import Intrinsics
from ..model.model import Model
from ..support.arrays import Array, Points, read_only
from .measure import FIT, Column, Measure, Observation, Scalar

IN_VIEW = 0.5


class Visible(Measure[Array]):
    """`(n_points,)`: the probability that each is neither covered nor turned away."""

    name = "visible"

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.knows_visibility

    def update(self, seen: Observation) -> Callable[[], Array] | None:
        return (
            None
            if seen.hidden is None
            else partial(_visible, seen.hidden, seen.points, seen.camera)
        )

    def columns(self) -> Sequence[Column]:
        return ()

    def cells(self, value: Array) -> Sequence[float]:
        return ()

    def json(self, value: Array) -> Any:
        return value.round(2).tolist()


class Covered(Scalar):
    """The share of the landmarks that face the camera, but are covered or off the frame."""

    name, label, unit, decimals = "covered", "covered", "share of the landmarks", 3
    plot = FIT

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.knows_visibility

    def update(self, seen: Observation) -> Callable[[], float] | None:
        return (
            None
            if seen.hidden is None
            else partial(_covered, seen.hidden, seen.points, seen.camera)
        )

    def caption(self, value: float) -> str:
        return f"{value:.0%} covered" if value else ""


def _chances(hidden: Array, points: Points, camera: Intrinsics) -> tuple[Array, Array]:
    """That each landmark is covered, and that it is turned away."""
    covered, away = (0.5 + 0.5 * np.tanh(hidden.astype(float) / 2)).T
    outside = ((points < -0.5) | (points > np.subtract(camera[:2], 0.5))).any(1)
    return np.where(outside, 1.0, covered), away


def _visible(hidden: Array, points: Points, camera: Intrinsics) -> Array:
    covered, away = _chances(hidden, points, camera)
    return read_only((1 - covered - away).clip(0))


def _covered(hidden: Array, points: Points, camera: Intrinsics) -> float:
    covered, away = _chances(hidden, points, camera)
    return float(np.mean((covered + away > 1 - IN_VIEW) & (covered > away)))
