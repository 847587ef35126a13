"""Smoothing that holds a still landmark and lets a moving one through at once.

Each quantity decays towards its newest measurement, at a rate that grows steeply with the distance
between the two. Noise is small and is averaged over many frames. Real movement soon exceeds the
noise, and then passes without lag. The pose and each contour are judged on their own, so a blink
passes while the jaw stays smoothed.
"""

import math

import numpy as np

from ..fitting.trace import Fit
from ..model.scheme import Scheme
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Points
from ..support.kernels import kernel, subroutine
from .settings import DEFAULTS

REST_RATE = 3.5
"""The rate a second at which an offset far below the noise decays, at the default strength."""
POSE_NOISE = 0.004
SHAPE_NOISE = 0.005
"""The offsets, in object sizes, that decay at `NOISE_RATE` a second at the default strength."""
NOISE_RATE = 30.0


@subroutine
def _share(offset_squared: float, noise: float, seconds: float) -> float:
    """How much of an offset to follow."""
    ratio = offset_squared / (noise * noise)
    return 1 - math.exp(-seconds * (REST_RATE + NOISE_RATE * ratio * ratio))


@kernel
def _follow(
    held: Array,
    local: Array,
    factor: complex,
    shift: complex,
    points: Array,
    parts: Array,
    radius: float,
    seconds: float,
    strength: float,
) -> Points:
    """Move `held` (a complex factor and shift) and `local` (the shape) towards a measurement."""
    offset = (abs(factor - held[0]) * radius) ** 2 + abs(shift - held[1]) ** 2
    share = _share(offset / abs(factor) ** 2, POSE_NOISE * strength, seconds)
    held[0] += share * (factor - held[0])
    held[1] += share * (shift - held[1])

    inverse = factor.conjugate() * (1 / abs(factor) ** 2)
    offsets, energies, counts = np.empty_like(local), np.zeros(len(local)), np.zeros(len(local))
    for i in range(len(local)):
        offsets[i] = (complex(points[i, 0], points[i, 1]) - shift) * inverse - local[i]
        energies[parts[i]] += offsets[i].real ** 2 + offsets[i].imag ** 2
        counts[parts[i]] += 1
    smoothed = np.empty(points.shape)
    for i in range(len(local)):
        local[i] += offsets[i] * _share(
            energies[parts[i]] / counts[parts[i]], SHAPE_NOISE * strength, seconds
        )
        z = held[0] * local[i] + held[1]
        smoothed[i, 0], smoothed[i, 1] = z.real, z.imag
    return smoothed


class Smoother:
    """Smooths one track."""

    def __init__(self, shape: ShapeModel, scheme: Scheme) -> None:
        self._parts = np.arange(scheme.n_points)
        for contour in filter(None, scheme.contours):
            self._parts[list(contour)] = contour[0]
        self._radius = float(np.sqrt(np.square(shape.mean).sum(1).mean()))
        self._held, self._local = np.zeros(2, complex), np.zeros(scheme.n_points, complex)
        self._time = -math.inf

    def restart(self) -> None:
        """Let the next fit through as it is."""
        self._time = -math.inf

    def update(self, fit: Fit, timestamp: float, strength: float) -> Points:
        """The smoothed points. A timestamp that repeats or goes back starts afresh."""
        seconds, self._time = timestamp - self._time, timestamp
        if strength == 0:
            self._time = -math.inf
            return fit.points
        pose = fit.pose
        smoothed = _follow(
            self._held,
            self._local,
            pose.factor,
            pose.shift,
            fit.points,
            self._parts,
            self._radius,
            seconds if seconds > 0 else math.inf,
            strength / DEFAULTS.smoothing,
        )
        smoothed.setflags(write=False)
        return smoothed
