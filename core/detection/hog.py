"""dlib's HOG detector, which proposes boxes."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import cv2

from ..geometry.box import Box
from ..geometry.pyramid import to_grey
from ..support.arrays import Array, Image
from ..support.errors import FacefitError
from .sizes import MIN_SIZE, check_min_size

WINDOW = 80
"""The side of the smallest box that dlib finds, in pixels."""
MAX_SCAN_PIXELS = 6_000_000
MAX_ZOOM = 3.0


class HogDetector:
    """Finds objects by histograms of oriented gradients (Dalal and Triggs, 2005), with dlib.

    One detector may serve any number of threads.

    Parameters
    ----------
    weights
        A model's `detector`: an object's own filters, or `None` for dlib's face detector.
    min_size
        The smallest object to find, from 0.01 to 1 of the frame's height. A scan's time grows
        with the inverse square of this.

    Raises
    ------
    FacefitError
        If `min_size` is out of range; or, at the first scan, if `weights` are damaged.
    """

    def __init__(self, weights: Array | None = None, min_size: float = MIN_SIZE) -> None:
        check_min_size(min_size)
        self._weights = None if weights is None else weights.tobytes()
        self.min_size = min_size

    def detect(self, frame: Image) -> list[Box]:
        """The boxes in a `uint8` grey, BGR or BGRA frame, in pixels, the largest first."""
        return self.scan(to_grey(frame), WINDOW / (self.min_size * frame.shape[0]))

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
        with _pool(self._weights).borrowed() as scanner:
            found = [(r.left(), r.top(), r.width(), r.height()) for r in scanner(scanned, 0)]
        boxes = [Box(*(value / zoom for value in box)) for box in found]
        return sorted(boxes, key=lambda box: -box.area)


class _Pool:
    """dlib's detectors serve one thread at a time, and each one that has scanned leaks 150 kB when
    it is freed. So there are as many as have ever scanned at once, and they are kept."""

    def __init__(self, prototype: Any) -> None:
        self._prototype = prototype
        self._idle: list[Any] = []

    @contextmanager
    def borrowed(self) -> Iterator[Any]:
        try:
            scanner = self._idle.pop()
        except IndexError:
            scanner = copy.deepcopy(self._prototype)
        try:
            yield scanner
        finally:
            self._idle.append(scanner)


@lru_cache(maxsize=4)
def _pool(weights: bytes | None) -> _Pool:
    """Building a detector holds the GIL for a third of a second. Copying one takes no time."""
    import dlib

    if weights is None:
        return _Pool(dlib.get_frontal_face_detector())
    prototype = dlib.simple_object_detector.__new__(dlib.simple_object_detector)
    try:
        prototype.__setstate__((weights,))  # dlib's own serialisation: nothing is unpickled
    except (RuntimeError, MemoryError, ValueError) as error:
        raise FacefitError("the model's detector is damaged") from error
    return _Pool(prototype)
