"""A small copy of a frame, which remembers how each face that was in view looked."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..detection.detector import Detector
from ..fitting.methods import DEFAULT_METHOD
from ..fitting.trace import Fit
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Array, Image
from .attempt import START_CONFIDENCE, Attempt, FrameFitter, same_place

MAX_HEIGHT = 360


class Sighting(NamedTuple):
    """A face's place in the frame, and its appearance as a unit vector."""

    pose: Pose
    descriptor: Array


class SceneSnapshot:
    """A frame, with the fit of each track in it by the track's key.

    Nothing is computed until it is asked for, and no answer depends on when that is.
    """

    def __init__(
        self, model: Model, detector: Detector, frame: Image, fits: Mapping[int, Fit]
    ) -> None:
        height, width = frame.shape[:2]
        self._stride = math.ceil(height / MAX_HEIGHT)
        self._rows = frame[:: self._stride].copy()  # whole rows are the quickest to copy
        self._frame_size, self._shrink = (width, height), Pose(scale=1 / self._stride)
        self._model, self._detector, self._fits = model, detector, dict(fits)
        self._untracked: dict[float, Callable[[], list[Sighting] | None]] = {}

    def describe(self, found: Attempt) -> Array:
        """The appearance of any fit, as a unit vector. The product of two is their likeness."""
        features = self._model.confidence_model.describe(found.pyramid, found.fit).ravel()
        return np.asarray(features / (np.linalg.norm(features) + 1e-9))

    @cached_property
    def tracked(self) -> Mapping[int, Sighting]:
        """The faces that were being tracked."""
        return {
            key: Sighting(
                fit.pose, self.describe(self._fit(self._shrink.after(fit.pose), fit.params))
            )
            for key, fit in self._fits.items()
        }

    def untracked(self, share: float) -> Callable[[], list[Sighting] | None]:
        """The other faces, down to a share of the tracked ones' size; see `Detector.defer`."""
        if share not in self._untracked:
            self._untracked[share] = self._detector.defer(partial(self._others, share))
        return self._untracked[share]

    def _others(self, share: float) -> list[Sighting]:
        tracked = [fit.pose for fit in self._fits.values()]
        smallest = share * min(pose.scale for pose in tracked) * self._shrink.scale
        detections = self._detector.search_thumbnail(self._thumbnail, self._frame_size, smallest)
        faces = [
            Sighting(self._shrink.inverse().after(found.fit.pose), self.describe(found))
            for found in (self._fit(detection.start) for detection in detections)
            if found.confidence >= START_CONFIDENCE
        ]
        return [face for face in faces if not any(same_place(face.pose, pose) for pose in tracked)]

    @cached_property
    def _thumbnail(self) -> Image:
        return self._rows[:, :: self._stride].copy()

    def _fit(self, start: Pose, params: Array | None = None) -> Attempt:
        view = None if params is None else self._model.shape.view_of(params)
        return FrameFitter.of(self._model, DEFAULT_METHOD, self._thumbnail).attempt(start, view)
