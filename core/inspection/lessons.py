"""Lessons: a picture's fit, set up so that it shows one thing about fitting."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ..fitting.methods import Method
from ..fitting.trace import FitOptions
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid, to_grey
from ..support.errors import FacefitError
from .probes import NO_GOAL, goal
from .traced_fit import Inspection
from .verdict import Kind, verdict_on

_OFFSETS = tuple(
    Pose(x * reach, y * reach, 1.05, 0.6 * x * reach)
    for reach in (0.13, 0.09, 0.17, 0.05)
    for x, y in ((1, -0.6), (-1, -0.6), (1, 0.6), (-1, 0.6))
)
"""Starts around the right pose, the most instructive first."""
_METHODS = (Method.AAM_CLASSIC, Method.AAM)
"""The classic AAM takes many small steps, which are best to watch. It cannot fit every face."""
_OCCLUDER = np.array([(-0.62, 0.12), (0.2, -0.02), (0.32, 0.72), (-0.5, 0.86)])
_OCCLUDER_COLOUR = (150, 110, 40)


def _from(right: Inspection, method: Method, offset: Pose, **options: object) -> Inspection:
    """`right` starts at the right pose, and this at an offset from there."""
    scene = replace(right.scene, start=right.scene.start.after(offset))
    return Inspection(right.model, method, scene, replace(right.options, **options))  # type: ignore[arg-type]


def _near(right: Inspection) -> Iterator[Inspection]:
    return (_from(right, method, offset) for method in _METHODS for offset in _OFFSETS)


def _too_far(right: Inspection) -> Iterator[Inspection]:
    for reach in (0.4, -0.4, 0.6, -0.6):
        yield _from(right, Method.AAM_CLASSIC, Pose(reach, -0.1))


def _finest_level_only(right: Inspection) -> Iterator[Inspection]:
    for whole in _near(right):
        if verdict_on(whole).kind == Kind.CONVERGED:
            finest = len(whole.model.fitter(whole.method).sizes) - 1
            yield replace(whole, options=replace(whole.options, levels=(finest,)))


def _few_modes(right: Inspection) -> Iterator[Inspection]:
    return (_from(right, Method.AAM, _OFFSETS[4], n_modes=n_modes) for n_modes in (2, 1, 0))


def _occluded(right: Inspection) -> Iterator[Inspection]:
    scene, picture = right.scene, right.scene.picture.copy()
    corners = scene.picture_pose.inverse().after(scene.start).apply(_OCCLUDER)
    cv2.fillPoly(picture, [np.rint(corners).astype(np.int32)], _OCCLUDER_COLOUR, cv2.LINE_AA)
    kept = scene.kept and Pyramid(to_grey(picture), scene.kept.origin, scene.kept.spacing)
    return _near(replace(right, scene=replace(scene, picture=picture, kept=kept)))


def _asm(right: Inspection) -> Iterator[Inspection]:
    return (_from(right, Method.ASM_CLASSIC, offset) for offset in _OFFSETS[4:])


class Lesson(NamedTuple):
    """`setups` gives fits to choose from, and the first with the verdict `shows` is taken."""

    title: str
    watch: str
    setups: Callable[[Inspection], Iterator[Inspection]]
    shows: Kind
    compares: bool = False
    """Whether it is about all the methods."""

    def on(self, inspection: Inspection) -> Inspection:
        """The lesson on an inspection's picture. Any thread may call this.

        If no setup goes as planned there, it is the first, with whatever verdict that earns.
        """
        if (target := goal(inspection)) is None:
            raise FacefitError(NO_GOAL)
        shape = inspection.model.shape
        pose, view = shape.pose_of(target), shape.view_of(shape.params_of(target))
        scene = replace(inspection.scene, start=pose, first_start=pose, reference=target)
        right = replace(inspection, scene=scene, options=FitOptions(start_params=view))
        first = None
        for setup in self.setups(right):
            if verdict_on(setup).kind == self.shows:
                return setup
            first = first or setup
        return first or right


LESSONS = (
    Lesson(
        "A good fit",
        "Watch the model slide into place: large moves at the coarse level, then ever finer ones.",
        _near,
        Kind.CONVERGED,
    ),
    Lesson(
        "A start too far",
        "The model sees only what lies under it. From here nothing leads to the object, so it "
        "settles on whatever is near.",
        _too_far,
        Kind.OUT_OF_RANGE,
    ),
    Lesson(
        "No pyramid",
        "This start converges with every level. The finest alone sees a few pixels, and stops at "
        "the first place that looks plausible.",
        _finest_level_only,
        Kind.LOCAL_MINIMUM,
    ),
    Lesson(
        "Too few modes",
        "The pose is found, but the shape cannot bend. Raise Shape modes, and watch it take on "
        "the outline.",
        _few_modes,
        Kind.HELD_BACK,
    ),
    Lesson(
        "An occluder",
        "The model has no way to draw the card, so the card pulls at it. Only the shape model "
        "places the points behind it.",
        _occluded,
        Kind.COVERED,
    ),
    Lesson(
        "ASM against AAM",
        "An ASM sends each landmark to an edge nearby. An AAM compares the whole texture at once. "
        "Drag the start, and see which recovers.",
        _asm,
        Kind.CONVERGED,
        compares=True,
    ),
)
