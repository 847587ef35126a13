"""Generalised Procrustes analysis: remove position, size and rotation from a set of shapes."""

import numpy as np

from ..support.arrays import Array, Points
from .pose import as_complex, as_points

MAX_ROUNDS = 50
TOLERANCE = 1e-10


def poses_onto(mean: Points, shapes: Array) -> tuple[Array, Array]:
    """The complex factor and shift that carry a centred `mean` onto `(..., n, 2)` shapes."""
    reference, numbers = as_complex(mean), as_complex(shapes)
    return numbers @ reference.conj() / np.vdot(reference, reference).real, numbers.mean(-1)


def align_to(mean: Points, shapes: Array) -> Array:
    """Undo each shape's pose, which puts it in the tangent space of a centred `mean`."""
    factors, shifts = poses_onto(mean, shapes)
    return as_points((as_complex(shapes) - shifts[..., None]) / factors[..., None])


def procrustes(shapes: Array) -> tuple[Points, Array]:
    """Align `(n_shapes, n_points, 2)` shapes, and return their mean with the aligned shapes.

    The mean is centred, stands as the shapes do on average, and its longer side measures 1.
    """
    centred = as_complex(shapes - shapes.mean(1, keepdims=True))
    units = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    mean = units[0]
    for _ in range(MAX_ROUNDS):
        previous, mean = mean, (units.conj() @ mean) @ units
        mean = mean / np.linalg.norm(mean)
        if np.linalg.norm(mean - previous) < TOLERANCE:
            break
    upright = as_points(mean * np.exp(1j * np.angle((units @ mean.conj()).sum())))
    upright = upright / np.ptp(upright, axis=0).max()
    return upright, align_to(upright, shapes)
