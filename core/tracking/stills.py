"""Fitting every object in a photograph."""

import math

from ..detection.detector import Detection, Detector, Passes
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from .attempt import Attempt, FrameFitter, confirms, same_place
from .settings import DEFAULTS
from .track import in_frame

PLAUSIBLE = 0.15
"""The least confidence of a fit to a photograph from a strong detection. It is lower than a track
needs, because a photograph has no next frame in which to try again."""


def fit_picture(model: Model, method: str, image: Image, detector: Detector) -> list[Attempt]:
    """The believable fits from the detector's starts, the largest first."""
    found: list[Attempt] = []
    camera = Intrinsics(image.shape[1], image.shape[0], DEFAULTS.field_of_view)

    def add(passes: Passes) -> None:
        for detection in (detection for detections in passes for detection in detections):
            if any(same_place(detection.start, other.fit.pose) for other in found):
                continue
            tried = fit_detection(model, method, image, detection)
            believed = confirms(tried, detection) or (
                detection.is_strong and tried.confidence >= PLAUSIBLE
            )
            new = not any(same_place(tried.fit.pose, other.fit.pose) for other in found)
            if believed and new and in_frame(tried.fit.pose, camera):
                found.append(tried)

    add(detector.search_still(image))
    if not found:
        add(detector.search_harder(image))
    return sorted(found, key=lambda tried: -tried.fit.pose.scale)


def fit_detection(model: Model, method: str, image: Image, detection: Detection) -> Attempt:
    """The fit from a detection, believable or not. A strong one is near enough to fit from once."""
    fitter = FrameFitter.of(model, method, image)
    return fitter.best(detection, math.inf) if detection.is_strong else fitter.best(detection)


def fit_box(model: Model, method: str, image: Image, box: Box) -> Attempt:
    """The fit from a box tight around the object, believable or not."""
    height, width = image.shape[:2]
    require(
        box.overlap(Box(0, 0, width, height)), f"the box lies outside the {width}×{height} picture"
    )
    return fit_detection(model, method, image, Detection(box, box.pose.after(model.box_start)))
