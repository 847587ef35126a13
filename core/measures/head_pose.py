"""Where a head is, and how it is turned."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.spatial.transform import Rotation

from ..fitting.head_fitter import HeadFit
from ..model.face68 import NOSE_TIP
from ..support.arrays import Array, Points
from ..support.lazy import Lazy
from .head_fit import FittedHead
from .measure import Column, FaceMeasure, Observation, Plot


class HeadPose(NamedTuple):
    """Degrees and millimetres, in the camera's axes: x right, y down, z away, never mirrored.

    The rotation is Rx(pitch) · Ry(yaw) · Rz(roll), as in OpenFace.
    """

    yaw: float
    """Positive when the nose points to the picture's left, which is the person's right."""
    pitch: float
    """Positive when the head is bowed."""
    roll: float
    """Positive when the head leans clockwise in the picture."""
    x: float
    """Millimetres to the right of the camera's axis."""
    y: float
    """Millimetres below the camera's axis."""
    z: float
    """Millimetres from the camera, along its axis."""


def _pose_of(fitted: Lazy[HeadFit | None]) -> HeadPose | None:
    if (fit := fitted()) is None:
        return None
    # `Rotation.as_euler` would add a twentieth to every frame, and 0.2 s to every start.
    r = fit.rotation.tolist()
    yaw = math.atan2(r[0][2], math.hypot(r[0][0], r[0][1]))
    pitch, roll = math.atan2(-r[1][2], r[2][2]), math.atan2(-r[0][1], r[0][0])
    return HeadPose(
        math.degrees(yaw), math.degrees(pitch), math.degrees(roll), *fit.position.tolist()
    )


def rotation(pose: HeadPose) -> Rotation:
    """The rotation that takes the head's own axes to the camera's."""
    return Rotation.from_euler("XYZ", [pose.pitch, pose.yaw, pose.roll], degrees=True)


class Head(FaceMeasure[HeadPose]):
    """The head's pose. A table has it under OpenFace's names, with the angles in radians."""

    name = "head"
    plot = Plot("Head (°)", (-90.0, 90.0))

    def update(self, seen: Observation) -> Callable[[], HeadPose | None]:
        return partial(_pose_of, seen.earlier[FittedHead.name])

    def columns(self) -> Sequence[Column]:
        return [
            *(Column(f"pose_T{axis}", "millimetres", 1) for axis in "xyz"),
            *(Column(f"pose_R{axis}", "radians", 4) for axis in "xyz"),
        ]

    def cells(self, value: HeadPose) -> ArrayLike:
        yaw, pitch, roll, *position = value
        return [*position, *map(math.radians, (pitch, yaw, roll))]

    def from_cells(self, cells: Array) -> HeadPose:
        pitch, yaw, roll = np.degrees(cells[3:]).tolist()
        return HeadPose(yaw, pitch, roll, *cells[:3].tolist())

    def json(self, value: HeadPose) -> Any:
        return {name: round(number, 2) for name, number in value._asdict().items()}

    def curves(self, value: HeadPose) -> Mapping[str, float]:
        return {"yaw": value.yaw, "pitch": value.pitch, "roll": value.roll}

    def caption(self, value: HeadPose) -> str:
        return "  ".join(f"{name} {angle:+03.0f}°" for name, angle in self.curves(value).items())

    def lines(self, value: HeadPose, points: Points) -> Sequence[Array]:
        """The head's axes from the nose: to the picture's right, up, and ahead."""
        nose, length = points[NOSE_TIP], np.ptp(points[:, 0]) / 2
        axes = rotation(value).apply(np.diag([1.0, -1.0, -1.0]))
        return [np.array([nose, nose + length * axis[:2]]) for axis in axes]
