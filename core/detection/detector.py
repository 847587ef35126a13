"""From boxes to the poses that fits start from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import cv2

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Array, Image
from .hog import WINDOW, HogDetector
from .sizes import MIN_SIZE


class BoxDetector(Protocol):
    """What a user may give in place of the model's own detector."""

    def detect(self, frame: Image) -> Iterable[Sequence[float]]:
        """`(x, y, width, height)` boxes, framed as the model's own detector frames an object."""
        ...


class Detection(NamedTuple):
    """A box, and the pose of the mean shape within it."""

    box: Box
    start: Pose


class Detector(ABC):
    """Finds starts. Whatever needs one is handed the one that `build_detector` made."""

    @abstractmethod
    def search(self, frame: Image) -> list[Detection]:
        """Search a frame of a video. One that works in the background may answer a frame late."""

    @abstractmethod
    def passes(self, image: Image) -> Iterator[list[Detection]]:
        """Search a picture for ever smaller objects, for as long as the caller goes on."""

    def search_still(self, image: Image) -> list[Detection]:
        """Search a picture thoroughly."""
        return next(filter(None, self.passes(image)), [])

    @abstractmethod
    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        """Search a small copy of a frame, for objects of `smallest` of the copy's pixels and up."""


def build_detector(
    model: Model,
    min_size: float = MIN_SIZE,
    *,
    boxes: BoxDetector | None = None,
    stills: bool = False,
) -> Detector:
    """The model's own detector, or one that takes all its `boxes` from the user's.

    With `stills`, the frames are unrelated pictures, and each is searched thoroughly.
    """
    if boxes is not None:
        return _UsersDetector(model.detector_start, boxes)
    return ModelsDetector(model.detector, model.detector_start, min_size, stills=stills)


def _detections(boxes: Iterable[Sequence[float]], within: Pose) -> list[Detection]:
    return [Detection(box, box.pose.after(within)) for box in map(Box._make, boxes)]


class ModelsDetector(Detector):
    """A model's HOG `weights`, and the mean shape's pose `within` their boxes."""

    def __init__(
        self,
        weights: Array | None,
        within: Pose,
        min_size: float = MIN_SIZE,
        *,
        stills: bool = False,
    ) -> None:
        self._hog, self._within, self._stills = HogDetector(weights, min_size), within, stills

    def search(self, frame: Image) -> list[Detection]:
        if self._stills:
            return self.search_still(frame)
        return _detections(self._hog.detect(frame), self._within)

    def passes(self, image: Image) -> Iterator[list[Detection]]:
        return (_detections(self._hog.scan(image, zoom), self._within) for zoom in (1.0, 2.0))

    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        grey = thumbnail if thumbnail.ndim == 2 else thumbnail[..., 1]  # green will do
        return _detections(self._hog.scan(grey, WINDOW / smallest), self._within)


class _UsersDetector(Detector):
    def __init__(self, within: Pose, boxes: BoxDetector) -> None:
        self._within, self._boxes = within, boxes

    def search(self, frame: Image) -> list[Detection]:
        return _detections(self._boxes.detect(frame), self._within)

    def passes(self, image: Image) -> Iterator[list[Detection]]:
        yield self.search(image)

    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        # Many detectors are set up for one size of frame.
        zoom = thumbnail.shape[0] / frame_size[1]
        boxes = self._boxes.detect(cv2.resize(thumbnail, frame_size))
        return _detections(([zoom * value for value in box] for box in boxes), self._within)
