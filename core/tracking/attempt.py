"""One fit from one start with its confidence, and the other starts to try when it is low."""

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
from .states import CERTAIN, SURE, TrackState, next_state

FAR, FAR_TURN = 0.12, 0.06
"""A fit is repeated from where it ended if its pose has moved this many object sizes, or if its
landmarks have moved this many by turning to another view."""
MAX_REPEATS = 3
RESTARTS = (
    Pose(),
    Pose(x=0.22),
    Pose(x=-0.22),
    Pose(y=0.22),
    Pose(y=-0.22),
    Pose(scale=1.2, angle=0.3),
    Pose(scale=1.2, angle=-0.3),
)
"""The starts that are tried around a pose, in that pose's own frame."""
SAME_PLACE = 0.4
"""Two poses are on one object if their centres are within this share of the larger one's size,
and the smaller one has at least this share of that size."""


class Attempt(NamedTuple):
    """A fit with its confidence, and with the pixels, start and options that would repeat it."""

    pyramid: Pyramid
    start: Pose
    fit: Fit
    confidence: float
    options: FitOptions
    hidden: Array | None
    """`(n_points, 2)` logits: that each landmark is covered, and that it is turned away."""

    @property
    def travelled(self) -> float:
        """How far the fit ended from its start, in object sizes."""
        start, end = self.start, self.fit.pose
        return (abs(end.shift - start.shift) + abs(end.factor - start.factor) / 2) / start.scale


class FrameFitter(NamedTuple):
    """Fits one model, by one method, to the pixels of one frame."""

    model: Model
    method: str
    pixels_around: Callable[[Pose], Pyramid]

    @classmethod
    def of(cls, model: Model, method: str, frame: Image) -> FrameFitter:
        """The fitter for a whole frame."""
        return cls(model, method, partial(Pyramid.around, frame))

    @property
    def n_levels(self) -> int:
        """How many levels the method has."""
        return len(self.model.fitter(self.method).sizes)

    def attempt(self, start: Pose, params: Array | None = None, first_level: int = 0) -> Attempt:
        """Fit once, from the mean shape or from the shape parameters `params`."""
        levels = tuple(range(first_level, self.n_levels)) if first_level else None
        pyramid, options = self.pixels_around(start), FitOptions(levels=levels, start_params=params)
        fit = self.model.fitter(self.method).fit(pyramid, start, options)
        fit.points.setflags(write=False)
        fit.params.setflags(write=False)
        confidence, hidden = self.model.assess(self.method, pyramid, fit)
        return Attempt(pyramid, start, fit, confidence, options, hidden)

    def view_of(self, tried: Attempt) -> Array | None:
        """The shape parameters for the next fit to start from: the mean, turned as `tried` is."""
        shape = self.model.shape
        turns = len(shape.turns) and self.method in FAST_METHODS
        return shape.view_of(tried.fit.params) if turns else None

    def converge(self, start: Pose, params: Array | None = None, far: float = FAR) -> Attempt:
        """Fit, and fit again from the result while that lies `far` from its start.

        A fit is less exact the further it has to travel.
        """
        last = self.attempt(start, params)
        for _ in range(MAX_REPEATS):
            view = self.view_of(last)
            if last.travelled < far and self._turned(view, last.options.start_params) < FAR_TURN:
                break
            last = self.attempt(last.fit.pose, view)
            if last.confidence < SURE:  # further fits would only climb onto clutter
                break
        return last

    def near(self, pose: Pose, params: Array | None, confidence: float) -> Attempt | None:
        """The first fit to reach `confidence`, from `RESTARTS` around `pose` or in another view."""
        starts = [(pose.after(restart), params) for restart in RESTARTS]
        starts += [(pose, view) for view in self._other_views(params)]
        tries = (self.converge(*start) for start in starts)
        return next((tried for tried in tries if tried.confidence >= confidence), None)

    def best(self, detection: Detection, far: float = FAR) -> Attempt:
        """The most confident fit from a detection, in its own view or in another."""
        _, start, params, is_strong = detection
        if self.method not in FAST_METHODS and not is_strong:  # too slow to try on every weak one
            screened = self._replace(method=DEFAULT_METHOD).best(detection)
            if screened.confidence < CERTAIN:
                return screened._replace(confidence=0.0)
            start = screened.fit.pose
        best = self.converge(start, params, far)
        for view in self._other_views(params):
            if best.confidence >= CERTAIN:
                break
            best = max(best, self.converge(start, view), key=lambda tried: tried.confidence)
        if self.method in FAST_METHODS and not is_strong and best.confidence >= CERTAIN:
            return self._cross_checked(best)
        return best

    def restarted(self, pose: Pose, points: Sequence[Sequence[float]] = ()) -> Attempt:
        """The best fit from a pose that the user gave, or else the user's `points` as they are."""
        if not points:
            return self.best(Detection(Box(pose.x, pose.y, 0, 0), pose))
        fit = Fit.of(self.model.shape, read_only(np.array(points, float)))
        pyramid = self.pixels_around(pose)
        confidence, hidden = self.model.confidence_model.assess(pyramid, fit)
        options = FitOptions(start_params=self.model.shape.view_of(fit.params))
        return Attempt(pyramid, pose, fit, confidence, options, hidden)

    def _turned(self, view: Array | None, start: Array | None) -> float:
        """The RMS distance between the landmarks of two views, in object sizes."""
        if view is None:
            return 0.0
        offset = view if start is None else view - start
        return math.sqrt(offset.dot(offset) / self.model.shape.n_points)

    def _cross_checked(self, tried: Attempt) -> Attempt:
        """Doubt a fit if the other fast method doubts it. Clutter seldom fools both."""
        other = self._replace(method=next(m for m in FAST_METHODS if m != self.method))
        second = other.attempt(tried.fit.pose, self.view_of(tried)).confidence
        agreed = (tried.confidence + second) / 2 >= CERTAIN
        return tried if agreed else tried._replace(confidence=second)

    def _other_views(self, params: Array | None) -> list[Array | None]:
        """The side views if `params` is the frontal one, and otherwise the frontal one."""
        if self.method not in FAST_METHODS:
            return []
        return [view.params for view in self.model.side_views] if params is None else [None]


def confirms(found: Attempt, detection: Detection) -> bool:
    """Whether a fit from a detection starts a track. A weak detection counts as no evidence."""
    state = TrackState.TENTATIVE if detection.is_strong else TrackState.LOST
    return next_state(state, found.confidence) == TrackState.HELD


def same_place(first: Pose, second: Pose) -> bool:
    """Whether two poses can only be on the same object."""
    larger, smaller = max(first.scale, second.scale), min(first.scale, second.scale)
    return abs(first.shift - second.shift) < SAME_PLACE * larger < smaller
