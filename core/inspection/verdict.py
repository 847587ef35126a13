"""What became of a fit, in plain words. Each cause is checked by an experiment that removes it."""

from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..fitting.trace import Fit
from ..geometry.pose import Pose
from ..measures.visibility import COVERED
from ..statistics.shape import match_shape
from ..support.arrays import Points
from .probes import CONVERGED, goal
from .traced_fit import Inspection

OFF_SHAPE, OWN_SHARE = 0.02, 0.55
"""The shape model holds a fit back if the nearest shape that it allows is this many object sizes
from the right answer, and that is this share of the fit's whole error."""
NEAR_START = 0.12
"""A start within this many object sizes is in any method's range."""


class Kind(StrEnum):
    """The ways in which a fit can end."""

    CONVERGED = "Converged"
    LOCAL_MINIMUM = "Stuck in a local minimum"
    OUT_OF_RANGE = "Outside the search range"
    HELD_BACK = "Held back by the shape model"
    COVERED = "Covered"
    CUT_SHORT = "Stopped too early"


class Verdict(NamedTuple):
    """A kind, and the figures that led to it as a sentence."""

    kind: Kind
    reason: str


def verdict_on(inspection: Inspection) -> Verdict:
    """Compare a fit's trace with the right answer; see `goal`."""
    if (target := goal(inspection)) is None:
        return Verdict(Kind.OUT_OF_RANGE, "No fit from anywhere near this start finds an object.")
    shape, options = inspection.model.shape, inspection.options
    pose = shape.pose_of(target)

    def off(points: Points) -> float:
        return float(np.linalg.norm(points - target, axis=1).mean() / pose.scale)

    def converges_from(start: Pose) -> bool:
        scene = replace(inspection.scene, start=start)
        return off(replace(inspection, scene=scene, options=options.unlimited()).fit.points) < limit

    n_modes = options.modes(inspection.model.fitter(inspection.method).n_modes)
    nearest, params = match_shape(shape.truncated(n_modes), target)
    floor = off(nearest.apply(shape.instance(params)))
    limit = max(CONVERGED, floor / OWN_SHARE)
    error, start = off(inspection.fit.points), inspection.scene.start
    away = off(start.apply(pose.inverse().apply(target)))
    ends = f"It ends {error:.1%} of the object's size from the right answer"
    if error >= limit and options.max_steps:
        patient = replace(inspection, options=replace(options, max_steps=None))
        if off(patient.fit.points) < limit:
            return Verdict(Kind.CUT_SHORT, f"{ends}, and converges if it may take more steps.")
    lost = error >= limit and away > NEAR_START and not converges_from(start)
    if lost and (error > away / 2 or converges_from(pose)):
        reason = f"The start is {away:.0%} of the object's size away, and no level sees that far."
        return Verdict(Kind.OUT_OF_RANGE, reason)
    if (covered := _covered_share(inspection, target)) >= COVERED:
        return Verdict(
            Kind.COVERED,
            f"{covered:.0%} of the landmarks are behind something, so they are guesses. {ends}.",
        )
    if error < limit and floor > OFF_SHAPE and floor > OWN_SHARE * error:
        modes = f"{n_modes} shape mode{'s' * (n_modes != 1)}"
        return Verdict(
            Kind.HELD_BACK, f"{ends}. With {modes}, no shape is nearer than {floor:.1%}."
        )
    n_steps = sum(step.accepted for step in inspection.steps[1:])
    if error < limit:
        return Verdict(Kind.CONVERGED, f"{ends}, after {n_steps} step{'s' * (n_steps != 1)}.")
    return Verdict(Kind.LOCAL_MINIMUM, f"{ends}, where no further step looks better to it.")


def _covered_share(inspection: Inspection, target: Points) -> float:
    model = inspection.model
    fit = Fit.of(model.shape, target)
    pyramid = inspection.scene.pyramid(fit.pose)
    hidden = model.confidence_model.assess(pyramid, fit).hidden
    return 0.0 if hidden is None else float(np.mean(hidden[:, 0] > 0))
