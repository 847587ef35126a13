"""A small copy of a recent frame, to tell a tracked face from the others that were in view.

Two faces seen at once are two people. So a new fit is compared with each face of that frame, and
only which of them it resembles most matters. Nothing is computed until there is a doubt.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..detection.hog import WINDOW, HogDetector
from ..fitting.methods import DEFAULT_METHOD
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Array, Image
from .attempt import Attempt, attempt, same_place
from .track import FOUND, Track

MAX_HEIGHT = 360
IN_FRONT, BEHIND = 1.0, 0.6
"""The smallest face, beside a tracked one, that could pass in front of it, or stand by."""
UNMISTAKABLE = 0.4
"""A face this like a track's own needs no search for others..."""
USUAL_JUMP = 0.3
"""...unless it lies more than this many of its sizes from where the track was."""
RECOGNISED = 0.65
"""Different people are almost never this alike."""
ALIKE = 0.45
MARGIN = 0.1
"""A face is someone else's if it is `ALIKE` to them, and this much less like the track's."""


class _Seen(NamedTuple):
    pose: Pose
    look: Array


class SceneSnapshot:
    """A frame in which all of `tracks` were held."""

    def __init__(self, model: Model, frame: Image, tracks: Sequence[Track]) -> None:
        stride = math.ceil(frame.shape[0] / MAX_HEIGHT)
        small = frame[::stride, ::stride]
        self._image = (small if small.ndim == 2 else small[..., 1]).copy()  # green will do for grey
        self._model, self._shrink = model, Pose(scale=1 / stride)
        self._scans: dict[float, list[_Seen]] = {}
        self._poses = {track: track.pose for track in tracks}

    def is_someone_else(self, found: Attempt, track: Track, *, by_place: bool = False) -> bool:
        """Whether `found` is a face that was in view beside `track`'s.

        With `by_place`, a face where such a one stood counts too, unless it looks like the track's.
        """
        if track not in self._poses:
            return False
        look = self._look(found)
        own = float(look @ self._tracked[track].look)
        jump = abs(found.fit.pose.shift - track.pose.shift) / track.pose.scale
        if own >= UNMISTAKABLE + max(jump - USUAL_JUMP, 0) and not by_place:
            return False
        others = [
            seen
            for other, seen in self._tracked.items()
            if other is not track and (not other.held or same_place(other.pose, found.fit.pose))
        ]
        for seen in others + self._untracked(BEHIND if by_place else IN_FRONT):
            likeness = float(look @ seen.look)
            if likeness >= max(ALIKE, own + MARGIN):
                return True
            if by_place and same_place(seen.pose, found.fit.pose) and likeness >= own - MARGIN:
                return True
        return False

    def resembles(self, found: Attempt, track: Track) -> bool:
        """Whether `found` looks as `track`'s face did."""
        seen = self._tracked.get(track)
        return seen is not None and float(self._look(found) @ seen.look) >= RECOGNISED

    @cached_property
    def _tracked(self) -> dict[Track, _Seen]:
        fits = {track: self._fit(self._shrink.after(pose)) for track, pose in self._poses.items()}
        return {track: _Seen(self._poses[track], self._look(fit)) for track, fit in fits.items()}

    def _untracked(self, share: float) -> list[_Seen]:
        """The other faces, down to a share of the tracked ones' size."""
        if share not in self._scans:
            tracked = self._poses.values()
            smallest = share * min(pose.scale for pose in tracked) * self._shrink.scale
            boxes = HogDetector(self._model.detector).scan(self._image, WINDOW / smallest)
            fits = [self._fit(box.pose.after(self._model.detector_start)) for box in boxes]
            faces = [
                _Seen(self._shrink.inverse().after(f.fit.pose), self._look(f))
                for f in fits
                if f.confidence >= FOUND
            ]
            self._scans[share] = [
                f for f in faces if not any(same_place(f.pose, p) for p in tracked)
            ]
        return self._scans[share]

    def _fit(self, start: Pose) -> Attempt:
        return attempt(self._model, DEFAULT_METHOD, self._image, start)

    def _look(self, found: Attempt) -> Array:
        """A face's features, as a unit vector."""
        look = self._model.confidence_model.look(found.pyramid, found.fit).ravel()
        return np.asarray(look / (np.linalg.norm(look) + 1e-9))
