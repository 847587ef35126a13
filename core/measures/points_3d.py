"""The landmarks in space."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from ..fitting.head_fitter import HeadFit
from ..support.arrays import Array, read_only
from ..support.lazy import Lazy
from .head_fit import FittedHead
from .measure import Column, FaceMeasure, Observation


class Points3d(FaceMeasure[Array]):
    """`(68, 3)` millimetres in the camera's axes. A table has every X, then Y, then Z."""

    name = "points_3d"

    def update(self, seen: Observation) -> Callable[[], Array | None]:
        return partial(_points_of, seen.earlier[FittedHead.name])

    def columns(self) -> Sequence[Column]:
        indices = range(self.model.shape.n_points)
        return [Column(f"{axis}_{i}", "millimetres", 1) for axis in "XYZ" for i in indices]

    def cells(self, value: Array) -> ArrayLike:
        return value.T.ravel()

    def from_cells(self, cells: Array) -> Array:
        return cells.reshape(3, -1).T

    def json(self, value: Array) -> Any:
        return value.round(1).tolist()


def _points_of(fitted: Lazy[HeadFit | None]) -> Array | None:
    return None if (fit := fitted()) is None else read_only(fit.points_3d)
