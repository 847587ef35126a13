"""Generalised Procrustes analysis: remove position, size and rotation from a set of shapes."""

import numpy as np

from ..support.arrays import Array, Points
from .pose import as_complex, as_points

MAX_ROUNDS = 50
TOLERANCE = 1e-10


def poses_onto(mean: Points, shapes: Array, width_weight: float = 1.0) -> tuple[Array, Array]:
    """The complex factor and shift that carry a centred `mean` onto `(..., n, 2)` shapes.

    With a `width_weight` below 1, size and angle are taken more from the mean's height than from
    its width, so that an object keeps its size as it turns sideways.
    """
    reference, numbers = as_complex(mean * (width_weight, 1)), as_complex(shapes)
    return numbers @ reference.conj() / np.vdot(reference, as_complex(mean)), numbers.mean(-1)


def align_to(mean: Points, shapes: Array, width_weight: float = 1.0) -> Array:
    """Undo each shape's pose, which puts it in the tangent space of a centred `mean`."""
    factors, shifts = poses_onto(mean, shapes, width_weight)
    return as_points((as_complex(shapes) - shifts[..., None]) / factors[..., None])


def procrustes(shapes: Array) -> tuple[Points, Array]:
    """Find the mean shape that is nearest to all shapes once each has its best pose (Gower, 1975).

    With a shape as a unit vector z of complex numbers x + iy, the mean is the leading eigenvector
    of Σ z z*. Each round aligns every shape to the mean so far, and averages them.

    Parameters
    ----------
    shapes : (n_shapes, n_points, 2) float array
        In any unit. None may have all its points in one place.

    Returns
    -------
    mean : (n_points, 2) float array
        Centred, standing as the shapes do on average, and with a longer side of 1.
    aligned : (n_shapes, n_points, 2) float array
        The shapes in the mean's tangent space.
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
