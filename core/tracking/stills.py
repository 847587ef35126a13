"""Fitting every object in a photograph."""

from ..detection.hog import HogDetector
from ..geometry.box import Box
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from .attempt import Attempt, attempt, same_place
from .track import DIPPED


def fit_picture(model: Model, method: str, image: Image, box: Box | None = None) -> list[Attempt]:
    """The believable fits from the detector's boxes, largest first; or the one fit from `box`."""
    if box is not None:
        height, width = image.shape[:2]
        require(
            box.overlap(Box(0, 0, width, height)),
            f"the box lies outside the {width}×{height} picture",
        )
        return [attempt(model, method, image, box.pose.after(model.box_start))]
    found: list[Attempt] = []
    for detected in HogDetector(model.detector).detect_still(image):
        tried = attempt(model, method, image, detected.pose.after(model.detector_start))
        if tried.confidence >= DIPPED and not any(
            same_place(tried.fit.pose, f.fit.pose) for f in found
        ):
            found.append(tried)
    return sorted(found, key=lambda tried: -tried.fit.pose.scale)
