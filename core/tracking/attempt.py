"""One fit from one start, with how far it can be believed."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..detection.detector import Detection
from ..fitting.methods import DEFAULT_METHOD, FAST_METHODS
from ..fitting.trace import Fit, FitOptions
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..support.arrays import Array, Image, read_only

START_CONFIDENCE = 0.8
"""Starts a track from a detection, or moves one to another start."""
DOUBTFUL_START_CONFIDENCE = 0.95
"""Starts one from a detection that the detector itself would not accept."""
CERTAIN = 0.98
"""No other start is tried."""
HOLD_CONFIDENCE = 0.5
"""Keeps a track."""
MIN_CONFIDENCE = 0.15
"""Below this, a fit is reported only while a tracked face passes through a blur."""
FAR = 0.12
"""A fit that ends this many object sizes from its start is repeated from where it ended."""
FAR_TURN = 0.06
"""So is one whose landmarks end this far from where they started, by turning alone."""
MAX_REPEATS = 3
HALF_TURN = 0.7
ROLLS = (0.5, -0.5)
HOPELESS = 0.01
"""A doubtful detection whose upright fits stay below this is not tried rolled."""
RESTARTS = (
    Pose(),
    Pose(x=0.22),
    Pose(x=-0.22),
    Pose(y=0.22),
    Pose(y=-0.22),
    Pose(scale=1.2, angle=0.3),
    Pose(scale=1.2, angle=-0.3),
)
"""Other starts around a pose, in that pose's own frame."""


class Attempt(NamedTuple):
    """Fitting `pyramid` from `start` with `options` again gives `fit`, if a fitter did."""

    pyramid: Pyramid
    start: Pose
    fit: Fit
    confidence: float
    options: FitOptions
    hidden: Array | None
    """See `Assessment`."""

    @property
    def travelled(self) -> float:
        """How far the fit ended from its start, in object sizes."""
        start, end = self.start, self.fit.pose
        return (abs(end.shift - start.shift) + abs(end.factor - start.factor) / 2) / start.scale


def judged(
    model: Model, method: str, pyramid: Pyramid, start: Pose, options: FitOptions
) -> Attempt:
    """Fit from `start`, and judge the result."""
    fit = model.fitter(method).fit(pyramid, start, options)
    fit.points.setflags(write=False)
    fit.params.setflags(write=False)
    confidence, hidden = model.assess(method, pyramid, fit)
    return Attempt(pyramid, start, fit, confidence, options, hidden)


class FrameFitter(NamedTuple):
    """One model and method, and the pixels to fit them to."""

    model: Model
    method: str
    pixels_around: Callable[[Pose], Pyramid]

    @classmethod
    def of(cls, model: Model, method: str, frame: Image) -> FrameFitter:
        """For a whole frame."""
        return cls(model, method, partial(Pyramid.around, frame))

    def attempt(
        self, start: Pose, params: Array | None = None, levels: tuple[int, ...] | None = None
    ) -> Attempt:
        """One fit, from the mean shape or from `params`."""
        options = FitOptions(levels=levels, start_params=params)
        return judged(self.model, self.method, self.pixels_around(start), start, options)

    def view_of(self, tried: Attempt) -> Array | None:
        """The shape for a next fit to start from: the mean, turned as this one is."""
        shape = self.model.shape
        turns = len(shape.turns) and self.method in FAST_METHODS
        return shape.view_of(tried.fit.params) if turns else None

    def converge(self, start: Pose, params: Array | None = None, far: float = FAR) -> Attempt:
        """Fit, and again from where it ends if that is `far` off, where a fit is less exact."""
        last = self.attempt(start, params)
        for _ in range(MAX_REPEATS):
            view = self.view_of(last)
            turned = 0.0 if view is None else self.apart(view, last.options.start_params)
            if last.travelled < far and turned < FAR_TURN:
                break
            again = self.attempt(last.fit.pose, view)
            if again.confidence <= last.confidence - 0.1:
                break
            last = again
            if last.confidence < START_CONFIDENCE:  # it would only climb onto clutter
                break
        return last

    def apart(self, params: Array, other: Array | None) -> float:
        """The RMS distance between the landmarks of two shapes, in object sizes."""
        offset = params if other is None else params - other
        return math.sqrt(offset.dot(offset) / self.model.shape.n_points)

    def near(self, pose: Pose, params: Array | None, confidence: float) -> Attempt | None:
        """The first fit to reach `confidence`, from `RESTARTS` around `pose` or another view."""
        starts = [(pose.after(restart), params) for restart in RESTARTS]
        starts += [(pose, view) for view in self._other_views(params)]
        tries = (self.converge(*start) for start in starts)
        return next((tried for tried in tries if tried.confidence >= confidence), None)

    def best(self, detection: Detection, far: float = FAR) -> Attempt:
        """The most confident fit from a detection: as it is, in the other views, and rolled."""
        _, start, params, sure = detection
        if self.method not in FAST_METHODS and not sure:  # too slow to try on everything
            screened = self._replace(method=DEFAULT_METHOD).best(detection)
            if screened.confidence < DOUBTFUL_START_CONFIDENCE:
                return screened._replace(confidence=0.0)
            start = screened.fit.pose
        best = self.converge(start, params, far)
        enough = START_CONFIDENCE if sure and not self.model.side_views else CERTAIN
        if self.method in FAST_METHODS:
            others = [(start, view) for view in self._other_views(params)]
            rolled = [(start.after(Pose(angle=roll)), params) for roll in ROLLS]
            for number, other in enumerate(others + rolled):
                hopeless = not sure and number >= len(others) and best.confidence < HOPELESS
                if best.confidence >= enough or hopeless:
                    break
                best = max(best, self.converge(*other), key=lambda tried: tried.confidence)
            if not sure and best.confidence >= DOUBTFUL_START_CONFIDENCE:
                best = self._seconded(best)
        return best

    def restarted(self, pose: Pose, points: Sequence[Sequence[float]] = ()) -> Attempt:
        """The best fit from a pose that the user gave; or, as they are, the user's `points`."""
        if not points:
            return self.best(Detection(Box(pose.x, pose.y, 0, 0), pose))
        fit = Fit.of(self.model.shape, read_only(np.array(points, float)))
        pyramid = self.pixels_around(pose)
        confidence, hidden = self.model.confidence_model.assess(pyramid, fit)
        options = FitOptions(start_params=self.model.shape.view_of(fit.params))
        return Attempt(pyramid, pose, fit, confidence, options, hidden)

    def _seconded(self, tried: Attempt) -> Attempt:
        """The fit, doubted if the other fast method doubts it. Clutter seldom fools both."""
        other = self._replace(method=next(m for m in FAST_METHODS if m != self.method))
        second = other.attempt(tried.fit.pose, self.view_of(tried)).confidence
        agreed = (tried.confidence + second) / 2 >= DOUBTFUL_START_CONFIDENCE
        return tried if agreed else tried._replace(confidence=second)

    def _other_views(self, params: Array | None) -> list[Array | None]:
        if self.method not in FAST_METHODS:
            return []
        sides = [read_only(HALF_TURN * view.params) for view in self.model.side_views]
        return list(sides) if params is None else [None]


def needed_to_start(detection: Detection) -> float:
    """The confidence that a fit from a detection must reach."""
    return START_CONFIDENCE if detection.sure else DOUBTFUL_START_CONFIDENCE


def same_place(first: Pose, second: Pose) -> bool:
    """Whether two poses can only be on the same object."""
    larger, smaller = max(first.scale, second.scale), min(first.scale, second.scale)
    return abs(first.shift - second.shift) < 0.4 * larger and smaller > 0.4 * larger
