"""Where a head is and how it is turned, from its landmarks and a 3D mean face."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..geometry.intrinsics import Intrinsics
from ..model.face68 import FACE68, JAW, NOSE_TIP
from ..model.model import Model
from ..support.arrays import Array, Points, read_only
from .measure import Column, Measure, Observation, Plot

EYE_SPAN = 90.0
"""Millimetres between the outer eye corners, assumed for every face."""
CHIN, BRIDGE = 8, 27
_FIXED = read_only(np.array([k not in JAW or abs(k - CHIN) <= 2 for k in range(FACE68.n_points)]))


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
    """Millimetres below it."""
    z: float
    """Millimetres along it."""


def head_pose(shape_3d: Array, points: Points, camera: Intrinsics) -> HeadPose | None:
    """The pose that projects `shape_3d`, `(n_points, 3)` millimetres, nearest to `points`.

    The jaw's landmarks lie on the outline, which slides sideways over the head as it turns. So a
    first pose comes from the others, and then the jaw counts only by its height.
    """
    solve = partial(
        cv2.solvePnP, cameraMatrix=camera.matrix(), distCoeffs=None, flags=cv2.SOLVEPNP_SQPNP
    )
    found, turn, position = solve(shape_3d[_FIXED], points[_FIXED])
    if not found:
        return None
    seen = (shape_3d @ cv2.Rodrigues(turn)[0].T + position.T) @ camera.matrix().T
    expected, down = seen[:, :2] / seen[:, 2:], points[CHIN] - points[BRIDGE]
    levelled = expected + np.outer((points - expected) @ down, down) / (down @ down + 1e-12)
    found, turn, position = solve(shape_3d, np.where(_FIXED[:, None], points, levelled))
    if not found:
        return None
    r = cv2.Rodrigues(turn)[0].tolist()
    yaw = math.atan2(r[0][2], math.hypot(r[0][0], r[0][1]))
    pitch, roll = math.atan2(-r[1][2], r[2][2]), math.atan2(-r[0][1], r[0][0])
    return HeadPose(*map(math.degrees, (yaw, pitch, roll)), *position.ravel().tolist())


def rotation(pose: HeadPose) -> Array:
    """The `(3, 3)` matrix whose columns are the head's axes."""
    rx, ry, rz = (
        cv2.Rodrigues(axis)[0] for axis in np.diag(np.radians([pose.pitch, pose.yaw, pose.roll]))
    )
    return np.asarray(rx @ ry @ rz)


class Head(Measure[HeadPose]):
    """The head's pose. A table has it under OpenFace's names, with the angles in radians."""

    name = "head"
    plot = Plot("Head (°)", (-90.0, 90.0))

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.is_face68

    def update(self, seen: Observation) -> Callable[[], HeadPose | None] | None:
        shape_3d = self.model.mean_shape_3d
        return None if shape_3d is None else partial(head_pose, shape_3d, seen.points, seen.camera)

    def columns(self) -> Sequence[Column]:
        return [
            *(Column(f"pose_T{axis}", "millimetres", 1) for axis in "xyz"),
            *(Column(f"pose_R{axis}", "radians", 4) for axis in "xyz"),
        ]

    def cells(self, value: HeadPose) -> Sequence[float]:
        yaw, pitch, roll, *position = value
        return [*position, *map(math.radians, (pitch, yaw, roll))]

    def json(self, value: HeadPose) -> Any:
        return {name: round(number, 2) for name, number in value._asdict().items()}

    def curves(self, value: HeadPose) -> Mapping[str, float]:
        return {"yaw": value.yaw, "pitch": value.pitch, "roll": value.roll}

    def caption(self, value: HeadPose) -> str:
        return "  ".join(f"{name} {angle:+03.0f}°" for name, angle in self.curves(value).items())

    def lines(self, value: HeadPose, points: Points) -> Sequence[Array]:
        """The head's axes from the nose: to the picture's right, up, and ahead."""
        nose, length = points[NOSE_TIP], np.ptp(points[:, 0]) / 2
        axes = rotation(value).T * [[1], [-1], [-1]]
        return [np.array([nose, nose + length * axis[:2]]) for axis in axes]
