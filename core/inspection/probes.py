"""Experiments on a fit: from where it converges, and how far one step can be trusted."""

from collections.abc import Iterator

import numpy as np

from ..fitting.methods import DEFAULT_METHOD
from ..fitting.views import N_POSE, pose_change
from ..geometry.pose import Pose
from ..support.arrays import Array, Points
from ..tracking.attempt import FrameFitter
from ..tracking.states import CERTAIN, SURE
from .traced_fit import Inspection

BASIN_CELLS = 21
BASIN_REACH = 0.7
"""The basin covers starts up to this many object sizes to each side."""
CONVERGED = 0.05
"""A fit has converged if it ends within this many object sizes of the goal."""
POSE_NAMES = ("Scale", "Rotation", "Shift in x", "Shift in y")
N_DISPLACEMENTS = 41
GOAL_REACH, GOAL_CELLS = 0.9, 7
NO_GOAL = "No object was found near this start, so there is no right answer to compare with."


def goal(inspection: Inspection) -> Points | None:
    """The right answer: the annotation, or else the best fit that can be found near the start.

    `None` if no fit there is on an object. The inspected fit itself may have failed, so it is only
    one of the places that the default method sets out from.
    """
    scene, model = inspection.scene, inspection.model
    for known in (scene.truth, scene.reference):
        if known is not None:
            return known
    fitter = FrameFitter(model, DEFAULT_METHOD, scene.pyramid)
    around = scene.first_start or scene.start
    offsets = np.linspace(-GOAL_REACH, GOAL_REACH, GOAL_CELLS).tolist()
    grid = [around.after(Pose(x, y)) for x in offsets for y in offsets]
    for starts in ([around], [inspection.fit.pose, scene.start], grid):
        best = max((fitter.converge(start) for start in starts), key=lambda a: a.confidence)
        if best.confidence >= CERTAIN:
            break
    if best.confidence < SURE:
        return None
    return fitter.attempt(best.fit.pose, fitter.view_of(best)).fit.points


def basin(inspection: Inspection, target: Points) -> Iterator[Array]:
    """Yield, row by row, how far from `target` the fits from a grid of starts end, in object sizes.

    The starts have the scale and angle of the scene's start, and lie around the target's centre.
    """
    scene = inspection.scene
    centre = inspection.model.shape.pose_of(target)
    fitter = inspection.model.fitter(inspection.method)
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


def response(
    inspection: Inspection, target: Points, level: int, parameter: int
) -> tuple[Array, Array]:
    """Displace one parameter from `target`, and see what one step at `level` takes it to be.

    Parameters 0 to 3 are `POSE_NAMES`, in object sizes and radians. The rest are the shape modes,
    in standard deviations. Returns the true displacements and the predicted ones.
    """
    shape = inspection.model.shape
    fitter, pose = inspection.model.fitter(inspection.method), shape.pose_of(target)
    params, pyramid = shape.params_of(target), inspection.scene.pyramid(pose)
    unit, reach = (
        (1.0, fitter.reach / fitter.sizes[level])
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
