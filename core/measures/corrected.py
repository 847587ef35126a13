"""Whether the user has had a hand in a row."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..support.arrays import Array
from .measure import Column, Measure, Observation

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
