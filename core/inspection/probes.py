"""Experiments on a fit: from where it converges, and how far one step can be trusted."""

from collections.abc import Iterator

import numpy as np

from ..fitting.views import N_POSE, pose_change
from ..geometry.pose import Pose
from ..support.arrays import Array, Points
from .traced_fit import Inspection

BASIN_CELLS = 21
BASIN_REACH = 0.7
"""The basin covers starts up to this many object sizes to each side."""
CONVERGED = 0.05
"""A fit has converged if it ends within this many object sizes of the goal."""
POSE_NAMES = ("Scale", "Rotation", "Shift in x", "Shift in y")
N_DISPLACEMENTS = 41


def goal(inspection: Inspection) -> Points:
    """The annotation if there is one, and otherwise where the fit ended."""
    truth = inspection.scene.truth
    return inspection.fit.points if truth is None else truth


def basin(inspection: Inspection) -> Iterator[Array]:
    """Yield, row by row, how far from the goal the fits from a grid of starts end, in object sizes.

    The starts have the scale and angle of the scene's start, and lie around the goal's centre.
    """
    target, scene = goal(inspection), inspection.scene
    centre, fitter = (
        inspection.model.shape.pose_of(target),
        inspection.model.fitter(inspection.method),
    )
    offsets = np.linspace(-BASIN_REACH, BASIN_REACH, BASIN_CELLS) * centre.scale
    for dy in offsets:
        starts = [
            Pose(centre.x + dx, centre.y + dy, scene.start.scale, scene.start.angle)
            for dx in offsets
        ]
        fits = [fitter.fit(scene.pyramid(start), start, inspection.options) for start in starts]
        yield (
            np.array([np.linalg.norm(f.points - target, axis=1).mean() for f in fits])
            / centre.scale
        )


def response(inspection: Inspection, level: int, parameter: int) -> tuple[Array, Array]:
    """Displace one parameter from the goal, and see what one step at `level` takes it to be.

    Parameters 0 to 3 are `POSE_NAMES`, in object sizes and radians. The rest are the shape modes,
    in standard deviations. Returns the true displacements and the predicted ones.
    """
    shape, target = inspection.model.shape, goal(inspection)
    fitter, pose = inspection.model.fitter(inspection.method), shape.pose_of(target)
    params, pyramid = shape.params_of(target), inspection.scene.pyramid(pose)
    unit, reach = (
        (1.0, 16 / fitter.sizes[level])
        if parameter < N_POSE
        else (shape.pca.sigmas[parameter - N_POSE], 3.0)
    )
    true, predicted = np.linspace(-reach, reach, N_DISPLACEMENTS), []
    for amount in true:
        error = np.zeros(N_POSE + shape.n_modes)
        error[parameter] = amount * unit
        moved = fitter.propose(
            pyramid, pose.after(pose_change(error)), params + error[N_POSE:], level
        )
        left = pose.inverse().after(moved.pose)
        remaining = np.r_[
            left.factor.real - 1, left.factor.imag, left.x, left.y, moved.params - params
        ]
        predicted.append(amount - remaining[parameter] / unit)
    return true, np.array(predicted)
