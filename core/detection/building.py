"""The one place where a detector is made."""

import math

import cv2

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import FacefitError, require
from .detector import BoxDetector, Detection, Detector, Passes
from .hog import HogDetector
from .search import HogSearch
from .sizes import MIN_SIZE


def build_detector(
    model: Model,
    min_size: float = MIN_SIZE,
    *,
    given: BoxDetector | Detector | None = None,
    stills: bool = False,
) -> Detector:
    """The model's own detector, or the one that the user has `given`.

    With `stills`, the frames are unrelated pictures, and each is searched thoroughly.
    """
    weights = model.detector
    if isinstance(given, Detector):
        return given
    if isinstance(given, HogDetector) and type(given).detect is HogDetector.detect:
        weights, min_size = given.weights, given.min_size  # a full search, and not `detect` alone
    elif given is not None:
        require(hasattr(given, "detect"), "a detector needs a method detect(frame)")
        return _UsersDetector(model.detector_start, given)
    return HogSearch(weights, model.detector_start, model.side_views, min_size, stills=stills)


class _UsersDetector(Detector):
    def __init__(self, within: Pose, boxes: BoxDetector) -> None:
        self._within, self._boxes = within, boxes

    def search(self, frame: Image, timestamp: float | None, *, eager: bool = False) -> Passes:
        return self.search_still(frame)

    def search_still(self, image: Image) -> Passes:
        yield self._detections(image, 1.0)

    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        # Many detectors are set up for one size of frame.
        return self._detections(cv2.resize(thumbnail, frame_size), len(thumbnail) / frame_size[1])

    def _detections(self, image: Image, zoom: float) -> list[Detection]:
        """A box that clipping has left empty is passed over."""
        found = self._boxes.detect(image)
        try:
            boxes = [Box(*(zoom * float(value) for value in box)) for box in found]
        except (TypeError, ValueError) as error:
            raise FacefitError("a detector must return (x, y, width, height) boxes") from error
        usable = (b for b in boxes if min(b.width, b.height) > 0 and math.isfinite(sum(b)))
        return [Detection(box, box.pose.after(self._within)) for box in usable]
