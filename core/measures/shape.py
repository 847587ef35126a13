"""The landmarks themselves, their shape parameters, and whether the user placed them."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..support.arrays import Array, Points, read_only
from .measure import ArrayMeasure, Column, Measure, Observation


class Landmarks(ArrayMeasure):
    """`(n_points, 2)` pixels."""

    name, prefixes, unit, decimals = "points", "xy", "pixels", 2

    def update(self, seen: Observation) -> Points:
        return seen.points


class Parameters(ArrayMeasure):
    """`(n_modes,)`: b of Eq. 7, in standard deviations."""

    name, prefixes, unit, decimals = "params", ("shape",), "standard deviations", 3

    @property
    def length(self) -> int:
        return self.model.shape.n_modes

    def update(self, seen: Observation) -> Callable[[], Array]:
        shape, points = self.model.shape, seen.points
        return lambda: read_only(shape.params_of(points) / shape.spreads)

    def json(self, value: Array) -> None:
        return None


EXCLUDED = Column("excluded", "0 or 1", 0)
"""This column is 1 only in a row without a face, since an excluded frame reports none."""


class Corrected(Measure[bool]):
    """Whether the track was restarted by hand in this frame."""

    name = "corrected"

    def update(self, seen: Observation) -> bool:
        return seen.corrected

    def columns(self) -> Sequence[Column]:
        return [Column(self.name, "0 or 1", 0), EXCLUDED]

    def cells(self, value: bool) -> ArrayLike:
        return [value, 0]

    def from_cells(self, cells: Array) -> bool:
        return bool(cells[0])

    def json(self, value: bool) -> Any:
        return value or None

    def caption(self, value: bool) -> str:
        return self.name if value else ""
