"""The landmarks themselves, and their shape parameters."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Points, read_only
from .measure import Column, Measure, Observation


class Landmarks(Measure[Points]):
    """`(n_points, 2)` pixels. A table has every x, then every y."""

    name = "points"

    def update(self, seen: Observation) -> Points:
        return seen.points

    def columns(self) -> Sequence[Column]:
        indices = range(self.model.shape.n_points)
        return [Column(f"{axis}_{i}", "pixels", 2) for axis in "xy" for i in indices]

    def cells(self, value: Points) -> ArrayLike:
        return value.T.ravel()

    def from_cells(self, cells: Array) -> Points:
        return read_only(cells.reshape(2, -1).T.copy())

    def json(self, value: Points) -> Any:
        return value.round(2).tolist()


class Parameters(Measure[Array]):
    """`(n_modes,)`: b of Eq. 7, in standard deviations."""

    name = "params"

    def update(self, seen: Observation) -> Callable[[], Array]:
        return partial(_in_sigmas, self.model.shape, seen.points)

    def columns(self) -> Sequence[Column]:
        modes = range(self.model.shape.n_modes)
        return [Column(f"shape_{i}", "standard deviations", 3) for i in modes]

    def cells(self, value: Array) -> ArrayLike:
        return value

    def from_cells(self, cells: Array) -> Array:
        return cells


def _in_sigmas(shape: ShapeModel, points: Points) -> Array:
    return read_only(shape.params_of(points) / shape.spreads)
