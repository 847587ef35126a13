"""dlib's HOG detector, which gives a track its first pose."""

import copy
import tempfile
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import cv2

from ..geometry.box import Box
from ..geometry.pyramid import to_grey
from ..support.arrays import Array, Image
from ..support.errors import FacefitError, require

WINDOW = 80
"""The side of the smallest box that dlib finds, in pixels."""
MIN_SIZE = 1 / 6
MAX_SCAN_PIXELS = 6_000_000
MAX_ZOOM = 3.0


def check_min_size(min_size: float) -> None:
    """Refuse a smallest size that is out of range."""
    require(0.01 <= min_size <= 1, "the smallest face must be 0.01 to 1 of the frame's height")


class Detector(Protocol):
    """Finds objects in a frame."""

    def detect(self, frame: Image) -> list[Box]:
        """Boxes, the largest first. One that works in the background may answer a frame late."""
        ...


class HogDetector:
    """dlib's face detector, or an object's own from `weights`. Any thread may call it.

    `min_size` is the smallest object to find, as a share of the frame's height.
    """

    def __init__(self, weights: Array | None = None, min_size: float = MIN_SIZE) -> None:
        check_min_size(min_size)
        self._weights, self.min_size = weights, min_size
        self._local = threading.local()  # dlib's detectors are not thread-safe

    @property
    def is_own(self) -> bool:
        """Whether this is an object's own detector, whose boxes are squares."""
        return self._weights is not None

    def detect(self, frame: Image) -> list[Box]:
        """See `Detector`."""
        return self.scan(to_grey(frame), WINDOW / (self.min_size * frame.shape[0]))

    def detect_still(self, image: Image) -> list[Box]:
        """Search a photograph thoroughly: at its own size, and twice that if nothing is found."""
        return self.scan(image, 1.0) or self.scan(image, 2.0)

    def scan(self, image: Image, zoom: float) -> list[Box]:
        """Search an image resized by `zoom`. In colour this is slower, and finds a little more."""
        height, width = image.shape[:2]
        zoom = min(zoom, MAX_ZOOM, (MAX_SCAN_PIXELS / (width * height)) ** 0.5)
        if min(width, height) * zoom < WINDOW / 2:
            return []
        # Averaging is only worth its time where interpolation would skip pixels.
        method = cv2.INTER_AREA if zoom < 0.4 else cv2.INTER_LINEAR
        scanned = cv2.resize(
            image[..., :3] if image.ndim == 3 else image,
            None,
            fx=zoom,
            fy=zoom,
            interpolation=method,
        )
        found = [(r.left(), r.top(), r.width(), r.height()) for r in self._dlib()(scanned, 0)]
        boxes = [Box(*(value / zoom for value in box)) for box in found]
        return sorted(boxes, key=lambda box: -box.area)

    def _dlib(self) -> Any:
        if not hasattr(self._local, "detector"):
            weights = None if self._weights is None else self._weights.tobytes()
            self._local.detector = copy.deepcopy(_prototype(weights))
        return self._local.detector


@lru_cache(maxsize=4)
def _prototype(weights: bytes | None) -> Any:
    """Building a detector holds the GIL for a third of a second. Copying one takes no time."""
    import dlib

    if weights is None:
        return dlib.get_frontal_face_detector()
    with tempfile.TemporaryDirectory() as folder:  # dlib reads detectors from files only
        path = Path(folder, "detector.svm")
        path.write_bytes(weights)
        try:
            return dlib.simple_object_detector(str(path))
        except (RuntimeError, MemoryError, ValueError) as error:
            raise FacefitError("the model's detector is damaged") from error
