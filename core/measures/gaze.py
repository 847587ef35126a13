"""Where the eyes look: from the centre of each eyeball through its iris."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..fitting.head_fitter import HeadFit
from ..model.model import Model
from ..support.arrays import Array, Points
from ..support.kernels import kernel
from ..support.lazy import Lazy
from .head_fit import FittedHead
from .irises import Irises
from .measure import Column, Measure, Observation, Plot

RADIUS = 13.5
"""Millimetres from an eyeball's centre to its iris, as that is seen through the cornea."""
MAX_SINE = 0.9
MAX_TURN = math.radians(60)
"""The head's largest turn from the camera at which an eye's corners still locate its ball."""


class Gaze(NamedTuple):
    """Degrees in the camera's axes, with the head's signs. Both are 0 along the camera's axis."""

    yaw: float
    """Positive when the eyes look to the picture's left, which is the person's right."""
    pitch: float
    """Positive when they look down."""

    @classmethod
    def along(cls, x: float, y: float, z: float) -> Gaze:
        """The gaze in a direction."""
        return cls(math.degrees(math.atan2(-x, math.hypot(y, z))), math.degrees(math.atan2(y, -z)))

    @property
    def direction(self) -> tuple[float, float, float]:
        """A unit vector: x right, y down, z away."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        return -math.sin(yaw), math.cos(yaw) * math.sin(pitch), -math.cos(yaw) * math.cos(pitch)


@kernel
def _direction(
    irises: Points,
    x: float,
    y: float,
    focal: float,
    placed: Array,
    rotation: Array,
    eyeballs: Array,
) -> tuple[float, float, float]:
    """The sum of the eyes' directions. `placed` are the landmarks in the camera's axes."""
    total, centre = np.zeros(3), np.empty(3)
    for side in range(2):
        if math.isnan(irises[side, 0]):
            continue
        u, v = (irises[side, 0] - x) / focal, (irises[side, 1] - y) / focal
        length = math.sqrt(u * u + v * v + 1)
        ray, along = (u / length, v / length, 1 / length), 0.0
        for axis in range(3):
            centre[axis] = (placed[36 + 6 * side, axis] + placed[39 + 6 * side, axis]) / 2
            for k in range(3):
                centre[axis] += rotation[axis, k] * eyeballs[side, k]
            along += centre[axis] * ray[axis]
        facing = ray[0] * rotation[0, 2] + ray[1] * rotation[1, 2] + ray[2] * rotation[2, 2]
        if facing < math.cos(MAX_TURN):
            continue
        sine = 0.0
        for axis in range(3):  # from the centre to the nearest point of the iris's ray
            centre[axis] = (along * ray[axis] - centre[axis]) / RADIUS
            sine = math.hypot(sine, centre[axis])
        shrink = min(MAX_SINE / sine, 1.0)
        for axis in range(3):
            total[axis] += shrink * centre[axis] - math.sqrt(1 - (shrink * sine) ** 2) * ray[axis]
    return total[0], total[1], total[2]


class GazeMeasure(Measure[Gaze]):
    """The mean of the eyes that have an iris. A table has it under OpenFace's names."""

    name = "gaze"
    plot = Plot("Gaze (°)", (-60.0, 60.0))

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._eyeballs = model.head_fitter.eyeballs

    @classmethod
    def supports(cls, model: Model) -> bool:
        return Irises.supports(model)

    def update(self, seen: Observation) -> Lazy[Gaze | None] | None:
        irises = seen.earlier[Irises.name]
        return irises and Lazy(_gaze, seen.earlier[FittedHead.name], irises, self._eyeballs)

    def columns(self) -> Sequence[Column]:
        return [Column(f"gaze_angle_{axis}", "radians", 4) for axis in "xy"]

    def cells(self, value: Gaze) -> ArrayLike:
        x, y, z = value.direction
        return [math.atan2(x, -z), math.atan2(y, -z)]

    def from_cells(self, cells: Array) -> Gaze:
        return Gaze.along(math.tan(cells[0]), math.tan(cells[1]), -1)

    def json(self, value: Gaze) -> Any:
        return {name: round(angle, 2) for name, angle in value._asdict().items()}

    def curves(self, value: Gaze) -> Mapping[str, float]:
        return value._asdict()


def _gaze(fitted: Lazy[HeadFit | None], irises: Lazy[Points], eyeballs: Array) -> Gaze | None:
    if (fit := fitted()) is None:
        return None
    camera = fit.sighting.camera
    total = _direction(
        irises(), *camera.centre, camera.focal_length, fit.points_3d, fit.rotation, eyeballs
    )
    return Gaze.along(*total) if any(total) else None
