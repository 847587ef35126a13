"""Where the irises are."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..fitting.iris import cut_eyes, find_irises
from ..model.face68 import LEFT_EYE, RIGHT_EYE
from ..model.model import Model
from ..support.arrays import Array, Image, Points
from ..support.lazy import Lazy
from .measure import Column, Measure, Observation
from .openness import LeftEye, RightEye
from .visibility import Chances

LEAST_OPENNESS = 0.15
LEAST_VISIBLE = 0.4
"""An eye that is less open, or whose landmarks are on average less in view, gets no iris."""


def _in_view(chances: Array, first: int) -> bool:
    in_view: list[float] = chances[0, first : first + len(RIGHT_EYE)].tolist()
    return sum(in_view) / len(in_view) >= LEAST_VISIBLE


class Irises(Measure[Points]):
    """`(2, 2)` pixels: the right eye's, then the left's. One that is shut or hidden is NaN."""

    name = "irises"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._networks = tuple(network.arrays for network in model.irises)

    @classmethod
    def supports(cls, model: Model) -> bool:
        return bool(model.irises)

    def update(self, seen: Observation) -> Lazy[Points] | None:
        if seen.pyramid is None:
            return None
        eyes, earlier = cut_eyes(seen.pyramid, seen.points, seen.pose.factor), seen.earlier
        lids = earlier[RightEye.name], earlier[LeftEye.name]
        return Lazy(
            _find, self._networks, eyes, seen.points, seen.pose.factor, earlier[Chances.name], *lids
        )

    def columns(self) -> Sequence[Column]:
        sides = ("right", "left")
        return [Column(f"iris_{side}_{axis}", "pixels", 2) for side in sides for axis in "xy"]

    def cells(self, value: Points) -> ArrayLike:
        return value.ravel()

    def from_cells(self, cells: Array) -> Points:
        return cells.reshape(2, 2)

    def json(self, value: Points) -> Any:
        return [None if math.isnan(x) else [x, y] for x, y in value.round(2).tolist()]


def _find(
    networks: tuple[tuple[Array, ...], ...],
    eyes: tuple[Image, Image],
    points: Points,
    factor: complex,
    chances: Lazy[Array],
    right: Lazy[float],
    left: Lazy[float],
) -> Points:
    wanted = (
        right() >= LEAST_OPENNESS and _in_view(chances(), RIGHT_EYE[0]),
        left() >= LEAST_OPENNESS and _in_view(chances(), LEFT_EYE[0]),
    )
    irises = find_irises(eyes, points, factor, wanted, *networks)
    irises.setflags(write=False)
    return irises
