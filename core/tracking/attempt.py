"""One fit from one start, with how far it can be believed."""

from typing import NamedTuple, Protocol

from ..fitting.trace import DEFAULT_OPTIONS, Fit, FitOptions
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..support.arrays import Image

START_CONFIDENCE = 0.8
"""Starts a track from a detection, or moves one to another start."""
HOLD_CONFIDENCE = 0.5
"""Keeps a track."""
MIN_CONFIDENCE = 0.15
"""Below this, a fit is never reported."""
FAR = 0.12
"""A fit that ends this many object sizes from its start is repeated from where it ended."""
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
    """Fitting `pyramid` from `start` with `options` again gives exactly `fit`."""

    pyramid: Pyramid
    start: Pose
    fit: Fit
    confidence: float
    options: FitOptions

    @property
    def travelled(self) -> float:
        """How far the fit ended from its start, in object sizes."""
        start, end = self.start, self.fit.pose
        return (abs(end.shift - start.shift) + abs(end.factor - start.factor) / 2) / start.scale


class FitFrom(Protocol):
    """`attempt`, for one model, method and frame."""

    def __call__(self, start: Pose, options: FitOptions = ..., /) -> Attempt: ...


def attempt(
    model: Model, method: str, frame: Image, start: Pose, options: FitOptions = DEFAULT_OPTIONS
) -> Attempt:
    """Fit the mean shape from `start`, and judge the result."""
    pyramid = Pyramid.around(frame, start)
    fit = model.fitter(method).fit(pyramid, start, options)
    fit.points.setflags(write=False)
    fit.params.setflags(write=False)
    return Attempt(pyramid, start, fit, model.confidence_model.confidence(pyramid, fit), options)


def converge(fit_from: FitFrom, start: Pose) -> Attempt:
    """Fit, and again from the pose found if the start was far off, where a fit is less exact."""
    first = fit_from(start)
    if first.travelled < FAR:
        return first
    second = fit_from(first.fit.pose)
    return second if second.confidence > first.confidence - 0.1 else first


def fit_near(fit_from: FitFrom, pose: Pose, confidence: float) -> Attempt | None:
    """The first fit from `RESTARTS` around `pose` that reaches `confidence`."""
    tries = (converge(fit_from, pose.after(restart)) for restart in RESTARTS)
    return next((tried for tried in tries if tried.confidence >= confidence), None)


def same_place(first: Pose, second: Pose) -> bool:
    """Whether two poses can only be on the same object."""
    larger, smaller = max(first.scale, second.scale), min(first.scale, second.scale)
    return abs(first.shift - second.shift) < 0.4 * larger and smaller > 0.4 * larger
