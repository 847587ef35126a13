"""The pinhole camera that relates pixels to millimetres."""

import math
from typing import NamedTuple

import numpy as np

from ..support.arrays import Array


class Intrinsics(NamedTuple):
    """A pinhole camera whose axis passes through the frame's centre."""

    width: int
    height: int
    field_of_view: float
    """Degrees across the frame's longer side."""

    def matrix(self) -> Array:
        """The `(3, 3)` intrinsic matrix."""
        focal = max(self.width, self.height) / 2 / math.tan(math.radians(self.field_of_view) / 2)
        return np.array(
            [[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]]
        )
