"""The pinhole camera that relates pixels to millimetres."""

import math
from typing import NamedTuple

import numpy as np

from ..support.arrays import Array, Points


class Intrinsics(NamedTuple):
    """A pinhole camera whose axis passes through the frame's centre."""

    width: int
    height: int
    field_of_view: float
    """Degrees across the frame's longer side."""

    @property
    def focal_length(self) -> float:
        """The focal length in pixels."""
        return max(self.width, self.height) / 2 / math.tan(math.radians(self.field_of_view) / 2)

    @property
    def centre(self) -> tuple[float, float]:
        """Where the axis meets the frame."""
        return (self.width - 1) / 2, (self.height - 1) / 2

    def normalised(self, points: Points) -> Points:
        """Pixels as x/z and y/z of the rays through them."""
        return np.asarray((points - self.centre) / self.focal_length)

    def project(self, points: Array) -> Points:
        """The pixels of `(..., 3)` points in the camera's axes."""
        return np.asarray(points[..., :2] / points[..., 2:] * self.focal_length + self.centre)
