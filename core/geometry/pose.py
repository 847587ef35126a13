"""The similarity transform that places a shape in an image (Eq. 4)."""

import cmath
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.arrays import Array, Points


def as_complex(points: Points) -> Array:
    """`(..., 2)` points as `(...)` numbers x + iy, on which a similarity is a product and a sum."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def as_points(numbers: Array) -> Points:
    """The inverse of `as_complex`."""
    return np.asarray(numbers, np.complex128, order="C")[..., None].view(np.float64)


@dataclass(frozen=True, slots=True)
class Pose:
    """T of Eq. 4. `angle` is in radians, and turns counter-clockwise on screen."""

    x: float = 0.0
    y: float = 0.0
    scale: float = 1.0
    angle: float = 0.0

    @classmethod
    def of(cls, factor: complex, shift: complex) -> Self:
        """The pose that takes z to `factor * z + shift`."""
        return cls(float(shift.real), float(shift.imag), float(abs(factor)), -cmath.phase(factor))

    @classmethod
    def between(cls, source: Points, target: Points) -> Self:
        """The pose that brings `source` nearest to `target`, by least squares."""
        a, b = as_complex(source), as_complex(target)
        centred = a - a.mean()
        factor = complex(np.vdot(centred, b) / np.vdot(centred, centred))
        return cls.of(factor, b.mean() - factor * a.mean())

    @property
    def factor(self) -> complex:
        """Scale and rotation as one complex number."""
        return cmath.rect(self.scale, -self.angle)

    @property
    def shift(self) -> complex:
        """The translation as a complex number."""
        return complex(self.x, self.y)

    def apply(self, points: Points) -> Points:
        """Transform `(..., 2)` points."""
        return as_points(as_complex(points) * self.factor + self.shift)

    def inverse(self) -> Self:
        """The pose that undoes this one (Eq. 6)."""
        return self.of(1 / self.factor, -self.shift / self.factor)

    def after(self, first: Pose) -> Self:
        """The pose that applies `first`, then this one."""
        return self.of(self.factor * first.factor, self.factor * first.shift + self.shift)

    def matrix(self) -> Array:
        """The `(2, 3)` matrix that OpenCV's warps take."""
        a, b = self.factor.real, self.factor.imag
        return np.array([[a, -b, self.x], [b, a, self.y]])
