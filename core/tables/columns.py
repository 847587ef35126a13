"""Named columns of numbers that grow a row at a time."""

from collections.abc import Hashable, Mapping
from copy import copy
from typing import Self

import numpy as np

from ..support.arrays import Array


class Columns:
    """One thread appends rows, and any thread may read a `snapshot`. A missing number is NaN."""

    def __init__(self) -> None:
        self.n_rows = 0
        self._capacity = 1024
        self._arrays: dict[Hashable, Array] = {"timestamp": np.full(self._capacity, np.nan)}

    def append(self, *rows: Mapping[Hashable, float | None]) -> None:
        """Add some rows, which readers then see together."""
        if self.n_rows + len(rows) > self._capacity:
            extra = self._capacity // 2
            self._capacity += extra
            self._arrays = {
                name: np.pad(array, (0, extra), constant_values=np.nan)
                for name, array in self._arrays.items()
            }
        for number, row in enumerate(rows, self.n_rows):
            for name, value in row.items():
                if name not in self._arrays:
                    self._arrays = self._arrays | {
                        name: np.full(self._capacity, np.nan, np.float32)
                    }
                self._arrays[name][number] = value
        self.n_rows += len(rows)

    def snapshot(self) -> Self:
        """The rows so far, which later ones do not change. No array is copied."""
        return copy(self)

    @property
    def names(self) -> list[Hashable]:
        """The name of each column that has had a number."""
        return list(self._arrays)

    def __getitem__(self, name: Hashable) -> Array:
        if name not in self._arrays:
            return np.full(self.n_rows, np.nan, np.float32)
        return self._arrays[name][: self.n_rows]
