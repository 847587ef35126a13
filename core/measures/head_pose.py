"""Where a head is and how it is turned, from its landmarks and a 3D mean face."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..support.arrays import Array, Points

FIELD_OF_VIEW = 60.0
"""Degrees across the frame's longer side: a common webcam."""
EYE_SPAN = 90.0
"""Millimetres between the outer eye corners, assumed for every face."""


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
    y: float
    z: float


class Intrinsics(NamedTuple):
    """A pinhole camera whose axis passes through the frame's centre."""

    width: int
    height: int
    field_of_view: float = FIELD_OF_VIEW

    def matrix(self) -> Array:
        """The intrinsic matrix."""
        focal = max(self.width, self.height) / 2 / math.tan(math.radians(self.field_of_view) / 2)
        return np.array(
            [[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]]
        )


def head_pose(shape_3d: Array, points: Points, camera: Intrinsics) -> HeadPose | None:
    """The pose that projects `shape_3d`, `(n_points, 3)` millimetres, nearest to `points`."""
    found, turn, position = cv2.solvePnP(
        shape_3d, points, camera.matrix(), None, flags=cv2.SOLVEPNP_SQPNP
    )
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
