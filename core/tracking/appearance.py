"""How a tracked object has looked, and who stood beside it. Nothing is computed until needed."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..detection.detector import Detector
from ..fitting.methods import DEFAULT_METHOD
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Array, Image
from ..support.lazy import Lazy
from .attempt import Attempt, FrameFitter, same_place
from .states import SURE

MAX_HEIGHT = 360
"""The greatest height of the copy of a frame that is kept, in pixels."""
SMALLEST_BYSTANDER = 0.6
"""A face below this share of a tracked one's size is not mistaken for it."""


class SeenObject(NamedTuple):
    """An object's pose in a frame, and its appearance."""

    pose: Pose
    appearance: Array


def appearance_of(model: Model, found: Attempt) -> Array:
    """How a fitted object looks, as a unit vector. The product of two is their likeness."""
    features = model.confidence_model.describe(found.pyramid, found.fit).ravel()
    return np.asarray(features / (np.linalg.norm(features) + 1e-9))


class SceneSnapshot:
    """A small copy of a frame, in which to look later for objects beside the `tracked` ones."""

    def __init__(
        self, model: Model, detector: Detector, frame: Image, tracked: Sequence[Pose]
    ) -> None:
        self._model, self._detector, self._tracked = model, detector, tracked
        self._search: Callable[[], list[SeenObject] | None] | None = None
        self._frame_size = frame.shape[1], frame.shape[0]
        self._stride = math.ceil(len(frame) / MAX_HEIGHT)
        self._rows = frame[:: self._stride].copy()  # whole rows are the quickest to copy

    def bystanders(self) -> list[SeenObject] | None:
        """The objects in the frame that were not tracked.

        The first call starts the search. If that runs in the background, the answer is `None`
        until it has ended.
        """
        self._search = self._search or self._detector.defer(self._find_bystanders)
        return self._search()

    def _find_bystanders(self) -> list[SeenObject]:
        small = self._rows[:, :: self._stride].copy()
        tracked = [Pose(scale=1 / self._stride).after(pose) for pose in self._tracked]
        smallest = SMALLEST_BYSTANDER * min(pose.scale for pose in tracked)
        detections = self._detector.search_thumbnail(small, self._frame_size, smallest)
        fitter = FrameFitter.of(self._model, DEFAULT_METHOD, small)
        return [
            SeenObject(
                Pose(scale=self._stride).after(found.fit.pose), appearance_of(self._model, found)
            )
            for found in (fitter.attempt(detection.start) for detection in detections)
            if found.confidence >= SURE
            and not any(same_place(found.fit.pose, pose) for pose in tracked)
        ]


class Memory:
    """How one object looked when its track began, and when it was last clearly seen."""

    def __init__(self, model: Model, found: Attempt) -> None:
        self._model = model
        self._first = self._newest = Lazy(appearance_of, model, found)
        self.scene: SceneSnapshot | None = None

    def refresh(self, found: Attempt, scene: SceneSnapshot) -> None:
        """Remember a clear fit, and the frame that it is in."""
        self._newest, self.scene = Lazy(appearance_of, self._model, found), scene

    def likeness(self, appearance: Array) -> float:
        """From -1 to 1: how much an appearance is like this object's."""
        return float(max(appearance @ self._first(), appearance @ self._newest()))
