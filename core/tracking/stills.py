"""Fitting every object in a photograph."""

from ..detection.detector import Detector
from ..geometry.box import Box
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from .attempt import MIN_CONFIDENCE, Attempt, attempt, same_place


def fit_picture(model: Model, method: str, image: Image, detector: Detector) -> list[Attempt]:
    """The believable fits from the detector's starts, the largest first."""
    found: list[Attempt] = []
    for detection in detector.search_still(image):
        tried = attempt(model, method, image, detection.start)
        if tried.confidence >= MIN_CONFIDENCE and not any(
            same_place(tried.fit.pose, other.fit.pose) for other in found
        ):
            found.append(tried)
    return sorted(found, key=lambda tried: -tried.fit.pose.scale)


def fit_box(model: Model, method: str, image: Image, box: Box) -> Attempt:
    """The fit from a box tight around the object, believable or not."""
    height, width = image.shape[:2]
    require(
        box.overlap(Box(0, 0, width, height)), f"the box lies outside the {width}×{height} picture"
    )
    return attempt(model, method, image, box.pose.after(model.box_start))
