"""dlib's HOG detector, which proposes boxes."""

import copy
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
lazy import dlib

from ..geometry.box import Box
from ..geometry.pyramid import to_grey
from ..support.arrays import Array, Image
from ..support.errors import FacefitError
from .sizes import USUAL_SIZE, check_min_size

WINDOW = 80
"""The side of the smallest box that dlib finds, in pixels."""
MAX_SCAN_PIXELS = 6_000_000
MAX_ZOOM = 3.0
_N_HEADER_INTEGERS = 18
"""dlib serialises a detector as integers: this many for its version, its scanner's settings and its
test of overlap; then the count of its filters; then the filters."""


class HogDetector:
    """Finds objects by histograms of oriented gradients (Dalal and Triggs, 2005), with dlib.

    `detect` makes one upright scan. A `Tracker` that is given this detector takes its filters and
    its `min_size`, and searches with them as it does by default: also in profile, rolled, in shade
    and past the frame's edge. One detector may serve any number of threads.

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

    def __init__(self, weights: Array | None = None, min_size: float = USUAL_SIZE) -> None:
        check_min_size(min_size)
        self._filters = Filters([weights])
        self.weights, self.min_size = weights, min_size

    def detect(self, frame: Image) -> list[Box]:
        """The boxes in a `uint8` grey, BGR or BGRA frame, in pixels, the largest first."""
        found = self._filters.scan(to_grey(frame), WINDOW / (self.min_size * frame.shape[0]), 0.0)
        return sorted((proposal.box for proposal in found), key=lambda box: -box.area)


class Proposal(NamedTuple):
    """A box, its score, which dlib itself accepts above 0, and which filter gave it."""

    box: Box
    score: float
    filter: int


class Filters:
    """HOG filters that share one scan. `None` stands for dlib's own, for faces from the front."""

    def __init__(self, weights: Sequence[Array | None]) -> None:
        self._weights = [None if array is None else array.tobytes() for array in weights]

    def scan(
        self, image: Image, zoom: float, threshold: float, which: slice = slice(None)
    ) -> list[Proposal]:
        """Search an image resized by `zoom`, with some or all of the filters.

        In colour this is slower, and finds a little more.
        """
        height, width = image.shape[:2]
        zoom = min(zoom, max_zoom(image.shape))
        if min(width, height) * zoom < WINDOW / 2:
            return []
        scanned = resized(image[..., :3] if image.ndim == 3 else image, zoom)
        numbers = range(len(self._weights))[which]
        with ExitStack() as stack:
            scanners = [stack.enter_context(_pool(self._weights[k]).borrowed()) for k in numbers]
            found = dlib.fhog_object_detector.run_multiple(scanners, scanned, 0, threshold)
        return [
            Proposal(
                Box(*(v / zoom for v in (r.left(), r.top(), r.width(), r.height()))),
                score,
                numbers[k],
            )
            for r, score, k in zip(*found, strict=True)
        ]


def max_zoom(shape: tuple[int, ...]) -> float:
    """The most that an image of this shape is enlarged by for a scan."""
    return min(MAX_ZOOM, math.sqrt(MAX_SCAN_PIXELS / (shape[0] * shape[1])))


def resized(image: Image, zoom: float) -> Image:
    """An image at another size."""
    while zoom < 0.4:  # interpolation alone would skip pixels
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        zoom *= 2
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR)


@cache
def frontal_filter() -> Array:
    """The first of the five filters in dlib's face detector. It scans in half of their time."""
    with _pool(None).borrowed() as scanner:
        (serialised,) = scanner.__getstate__()
    at = 0
    for _ in range(_N_HEADER_INTEGERS):
        at += 1 + serialised[at] % 16  # an integer's first byte says how many more it has
    if serialised[at : at + 2] != bytes([1, scanner.num_detectors]):
        raise RuntimeError("this version of dlib serialises its detector in another way")
    return np.frombuffer(serialised[: at + 1] + bytes([1]) + serialised[at + 2 :], np.uint8)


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


@lru_cache(maxsize=12)
def _pool(weights: bytes | None) -> _Pool:
    """Building a detector holds the GIL for a third of a second. Copying one takes no time."""
    if weights is None:
        return _Pool(dlib.get_frontal_face_detector())
    prototype = dlib.fhog_object_detector.__new__(dlib.fhog_object_detector)
    try:
        prototype.__setstate__((weights,))  # dlib's own serialisation: nothing is unpickled
    except (RuntimeError, MemoryError, ValueError) as error:
        raise FacefitError("the model's detector is damaged") from error
    return _Pool(prototype)
