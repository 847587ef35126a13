"""One fit from one start, with how far it can be believed."""

from typing import NamedTuple

from ..fitting.trace import DEFAULT_OPTIONS, Fit, FitOptions
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..support.arrays import Image


class Attempt(NamedTuple):
    """Fitting `pyramid` from `start` with `options` again gives exactly `fit`."""

    pyramid: Pyramid
    start: Pose
    fit: Fit
    confidence: float
    options: FitOptions


def attempt(
    model: Model, method: str, frame: Image, start: Pose, options: FitOptions = DEFAULT_OPTIONS
) -> Attempt:
    """Fit the mean shape from `start`, and judge the result."""
    pyramid = Pyramid.around(frame, start)
    fit = model.fitter(method).fit(pyramid, start, options)
    return Attempt(pyramid, start, fit, model.confidence_model.confidence(pyramid, fit), options)


def same_place(first: Pose, second: Pose) -> bool:
    """Whether two poses can only be on the same object."""
    larger, smaller = max(first.scale, second.scale), min(first.scale, second.scale)
    return abs(first.shift - second.shift) < 0.4 * larger and smaller > 0.4 * larger
