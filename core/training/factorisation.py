"""The 3D mean face, and each picture's view of it, from 2D landmarks of which some are missing.

The views, stacked, are cameras times the 3D shape (Tomasi and Kanade, 1992). Here the two factors
are found by turns, each from the labelled points alone.
"""

from typing import NamedTuple

import numpy as np

from ..model.face68 import EYE_CORNERS, FACE68, JAW, NOSE_TIP
from ..statistics.head import EYE_SPAN
from ..support.arrays import Array, Points

MIN_DEPTH, MAX_DEPTH = 0.3, 1.5
"""A face's depth, in eye spans. Pictures that hardly turn say little, and are held to this."""
N_ROUNDS = 30
MAX_SHAPES = 4000
SLIDING = 0.25
"""Past this sine of the yaw, the far jaw's landmarks lie on the cheek's outline."""
FAR = 0.55
STAY = 0.05


class Cameras(NamedTuple):
    """Weak perspective: a point X is seen at `scale * (rotation @ X)[:2] + shift`."""

    rotations: Array
    scales: Array
    shifts: Array

    @property
    def matrices(self) -> Array:
        """Each camera's projection matrix, as `(n_cameras, 2, 3)`."""
        return np.asarray(self.scales[:, None, None] * self.rotations[:, :2])

    @property
    def yaws(self) -> Array:
        """Degrees by which each face is turned to its own right, whatever its roll."""
        return np.asarray(np.degrees(np.arctan2(-self.rotations[:, 2, 0], self.rotations[:, 2, 2])))

    def project(self, shape_3d: Array) -> Array:
        """A 3D shape as each camera sees it: `(n_cameras, n_points, 2)`."""
        return np.asarray(shape_3d @ self.matrices.mT + self.shifts[:, None])


def recover_shape_3d(shapes: Array, frontal: Points) -> Array:
    """`(68, 3)` millimetres in the camera's axes, facing the camera.

    `shapes` is `(n, 68, 2)`, NaN where unlabelled. `frontal` is their mean seen from the front.
    """
    shapes = shapes[:: -(-len(shapes) // MAX_SHAPES)]
    shapes = np.concatenate([shapes, (shapes * (-1, 1))[:, FACE68.mirror_order]])
    span = float(np.linalg.norm(np.subtract(*frontal[list(EYE_CORNERS)])))
    # To begin with, a face is a cone with the nose at its tip.
    shape_3d = np.column_stack([frontal, np.linalg.norm(frontal - frontal[NOSE_TIP], axis=1)])
    cameras = None
    for _ in range(N_ROUNDS):
        cameras = cameras_of(shape_3d, shapes, cameras, n_rounds=2)
        shape_3d = _placed(shape_3d, shapes, cameras, _weights(shape_3d, shapes, cameras))
        shape_3d -= shape_3d.mean(0)
        depth = np.ptp(shape_3d[:, 2])
        shape_3d[:, 2] *= np.clip(depth, MIN_DEPTH * span, MAX_DEPTH * span) / depth
    # It faces the camera when it looks most like the frontal mean.
    shape_3d = shape_3d @ cameras_of(shape_3d, frontal[None]).rotations[0].T
    return np.asarray(
        shape_3d * EYE_SPAN / np.linalg.norm(np.subtract(*shape_3d[list(EYE_CORNERS)]))
    )


def seen_from_the_far_side(shape_3d: Array, shapes: Array, cameras: Cameras) -> Array:
    """`(n, 68, 2)`: the mean face in each view, with its far jaw on the cheek's outline.

    Labellers slide those landmarks forwards as the head turns, so their places are found anew.
    """
    far = _far_jaw(shape_3d, cameras, FAR)
    outline = _placed(shape_3d, shapes, cameras, far & np.isfinite(shapes[..., 0]))
    return np.where(far[..., None], cameras.project(outline), cameras.project(shape_3d))


def cameras_of(
    shape_3d: Array, shapes: Array, cameras: Cameras | None = None, n_rounds: int = N_ROUNDS
) -> Cameras:
    """The camera of each shape: guess the points' depths, align in 3D (Kabsch), and repeat."""
    for _ in range(n_rounds):
        weights = _weights(shape_3d, shapes, cameras)[..., None]
        weights = weights / weights.sum(1, keepdims=True)
        centres, middles = (weights * shape_3d).sum(1), (weights * np.nan_to_num(shapes)).sum(1)
        source, seen = shape_3d - centres[:, None], np.nan_to_num(shapes - middles[:, None])
        if cameras is None:  # the nearest rotation to the best affine camera
            affine = (np.linalg.pinv(np.sqrt(weights) * source) @ (np.sqrt(weights) * seen)).mT
            left, scales, right = np.linalg.svd(affine, full_matrices=False)
            towards = np.cross(*(left @ right).transpose(1, 0, 2)) * scales.mean(1)[:, None]
        else:
            towards = cameras.rotations[:, 2] * cameras.scales[:, None]
        lifted = np.concatenate([seen, source @ towards[..., None]], 2)
        left, strengths, right = np.linalg.svd((weights * lifted).mT @ source)
        left[..., 2] *= np.linalg.det(left @ right)[:, None]
        rotations, scales = left @ right, strengths.sum(1) / (weights * source**2).sum((1, 2))
        shifts = middles - scales[:, None] * (rotations[:, :2] @ centres[..., None])[..., 0]
        cameras = Cameras(rotations, scales, shifts)
    assert cameras is not None
    return cameras


def _placed(shape_3d: Array, shapes: Array, cameras: Cameras, weights: Array) -> Array:
    """The 3D points that project nearest to `shapes`. One that is hardly seen stays where it is."""
    weights = weights / cameras.scales[:, None] ** 2
    matrices, seen = cameras.matrices, np.nan_to_num(shapes - cameras.shifts[:, None])
    normal = np.einsum("sp,sij->pij", weights, matrices.mT @ matrices) + STAY * np.eye(3)
    moments = (weights[..., None] * (seen @ matrices)).sum(0) + STAY * shape_3d
    return np.asarray(np.linalg.solve(normal, moments[..., None])[..., 0])


def _far_jaw(shape_3d: Array, cameras: Cameras, sine: float) -> Array:
    """`(n, 68)`: whether each point is on the jaw, on a side that is turned away by `sine`."""
    on_jaw = np.isin(np.arange(len(shape_3d)), JAW)
    return np.asarray(on_jaw & (cameras.rotations[:, 2, :1] * np.sign(shape_3d[:, 0]) > sine))


def _weights(shape_3d: Array, shapes: Array, cameras: Cameras | None) -> Array:
    """1 for each labelled point that is fixed on the head, and next to nothing for the others."""
    sliding = False if cameras is None else _far_jaw(shape_3d, cameras, SLIDING)
    return np.asarray(np.isfinite(shapes[..., 0]) * np.where(sliding, 1e-3, 1))
