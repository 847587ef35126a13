"""The 3D mean face, recovered from 2D landmarks by Tomasi and Kanade's factorisation."""

import numpy as np

from ..geometry.procrustes import procrustes
from ..measures.head_pose import EYE_SPAN
from ..model.face68 import EYE_CORNERS, FACE68, NOSE_TIP, RIGID
from ..support.arrays import Array

MIN_DEPTH, MAX_DEPTH = 0.3, 1.5
"""A face's depth, in eye spans. Pictures that hardly turn say little, and are held to this."""
N_ROUNDS = 30


def recover_shape_3d(shapes: Array) -> Array:
    """`(68, 3)` millimetres in the camera's axes, facing the camera, from `(n, 68, 2)` shapes."""
    shapes = np.concatenate([shapes, (shapes * (-1, 1))[:, FACE68.mirror_order]])
    mean, views = procrustes(shapes)
    # The views, stacked, have rank 3: cameras times the 3D shape. Two of the three directions are
    # the frontal mean. The third, depth, is what best explains the rest as the head turns sideways.
    sideways = (views - mean)[..., 0]
    depth = np.linalg.svd(sideways, full_matrices=False).Vh[0]
    depth = depth + depth[FACE68.mirror_order]
    span = float(np.linalg.norm(np.subtract(*mean[list(EYE_CORNERS)])))
    depth *= -np.sign(depth[NOSE_TIP] or 1) * span / (np.ptp(depth) + 1e-12)
    shape_3d = _metric(np.column_stack([mean, depth]), views)
    shape_3d[:, 2] *= np.clip(np.ptp(shape_3d[:, 2]), MIN_DEPTH * span, MAX_DEPTH * span) / (
        np.ptp(shape_3d[:, 2]) + 1e-12
    )
    return np.asarray(
        shape_3d * EYE_SPAN / np.linalg.norm(np.subtract(*shape_3d[list(EYE_CORNERS)]))
    )


def _metric(shape_3d: Array, views: Array) -> Array:
    """Factorisation leaves the scale of depth open. Choose it so that the cameras only turn."""
    rigid = list(RIGID)
    for _ in range(N_ROUNDS):
        centred = shape_3d[rigid] - shape_3d[rigid].mean(0)
        affine = (
            np.linalg.pinv(centred) @ (views[:, rigid] - views[:, rigid].mean(1, keepdims=True))
        ).mT
        left, scales, right = np.linalg.svd(affine, full_matrices=False)
        cameras = (scales.mean(1)[:, None, None] * left @ right).reshape(-1, 3)
        measurements = (views - views[:, rigid].mean(1, keepdims=True)).mT.reshape(len(cameras), -1)
        shape_3d = np.linalg.lstsq(cameras, measurements)[0].T
    return np.asarray(shape_3d - shape_3d.mean(0))
