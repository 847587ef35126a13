"""One object followed from frame to frame: its state, its motion, and what is reported of it."""

import math
from copy import copy, deepcopy
from typing import Self

from ..fitting.methods import FAST_METHODS
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..measures import measures_of
from ..measures.measure import Observation, Readings
from ..model.model import Model
from ..support.arrays import Array, Image
from .appearance import Memory
from .attempt import Attempt, FrameFitter, same_place
from .face import Face
from .settings import Settings
from .smoothing import Smoother
from .states import LIKELY, SURE, TrackState, next_state

DOUBT_SECONDS, DOUBT_REACH = 0.5, 0.3
"""A track is doubtful for at most this long, and only while its fit is within this many object
sizes of where it was expected. A passing hand keeps it there; a cut to another scene does not."""
MAX_GAP = 0.25
"""Seconds between two frames beyond which motion is not extrapolated."""
CALM = (0.03, 0.015)
"""After a fit that travelled less than the first of these, in object sizes, the next fit skips the
coarsest level. After one that travelled less than the second, it skips the two coarsest."""
MIN_PIXELS = 12.0
SUBJECT_ID = 0
"""The id of the subject: the one object that the user chose to follow through a whole video."""


def distance(pose: Pose, expected: Pose) -> float:
    """How far a pose is from another in place and size, in object sizes."""
    shift = abs(pose.shift - expected.shift) / expected.scale
    return shift + 2 * abs(math.log(pose.scale / expected.scale))


def in_frame(pose: Pose, camera: Intrinsics) -> bool:
    """Whether an object at `pose` has a believable size, and shows enough of itself."""
    slack = 0.15 * pose.scale
    inside = -slack < pose.x < camera.width + slack and -slack < pose.y < camera.height + slack
    return inside and MIN_PIXELS < pose.scale < 2 * max(camera.width, camera.height)


class Track:
    """Follows, smooths and measures one object.

    Attributes
    ----------
    id
        `None` until the end of the track's first frame.
    attempt
        The best fit in the newest frame, even if that fit lost the object.
    pose, seen_at
        Where the object was last in view, and the timestamp of that frame.
    box
        The box that the track started from.
    is_subject
        Whether the user chose to follow this object, so that no other may take its place.
    was_cut
        Whether the video has been cut since `seen_at`, so that `pose` says nothing.
    memory
        How the object has looked, by which it is recognised.
    """

    def __init__(self, model: Model, found: Attempt, box: Box, now: float) -> None:
        self.id: int | None = None
        self.state, self.attempt, self.box = TrackState.HELD, found, box
        self.pose, self.seen_at = found.fit.pose, now
        self.is_subject = self.was_cut = False
        self.memory = Memory(model, found)
        self.measures = measures_of(model)
        self._smoother = Smoother(model.shape, model.scheme)
        self._held_at, self._velocity = now, 0j
        self._view: Array | None = None

    @property
    def in_view(self) -> bool:
        """Whether the track is held or doubtful, and so is reported."""
        return self.state is not TrackState.LOST

    def expected(self, now: float) -> Pose:
        """Where the object should be at a timestamp, if it has kept its velocity."""
        pose, seconds = self.pose, now - self.seen_at
        move = self._velocity * seconds
        if not 0 < seconds < MAX_GAP:
            return pose
        return Pose(pose.x + move.real, pose.y + move.imag, pose.scale, pose.angle)

    def surprise(self, pose: Pose, now: float) -> float:
        """How far `pose` is from where the object is expected, in object sizes."""
        return distance(pose, self.expected(now))

    def covers(self, pose: Pose) -> bool:
        """Whether this track is in view, on the object at `pose`."""
        return self.in_view and same_place(self.pose, pose)

    def follow(self, fitter: FrameFitter, now: float, camera: Intrinsics) -> bool:
        """Fit a new frame into `attempt`, and say whether that fit is on an object.

        The caller decides whose object it is, and then calls `accept` or `lose`.
        """
        if self.in_view:
            self._view = fitter.view_of(self.attempt)
        start, skipped = self.expected(now), self._levels_to_skip(fitter)
        best = fitter.attempt(start, self._view, skipped) if skipped else None
        if best is None or best.confidence < SURE:
            best = fitter.converge(start, self._view)
        elif best.travelled > 2 * CALM[skipped - 1]:
            best = fitter.converge(best.fit.pose, fitter.view_of(best))
        if self.in_view and best.confidence < LIKELY:
            best = fitter.near(self.pose, self._view, SURE) or best
        self.attempt, state = best, next_state(self.state, best.confidence)
        if state is TrackState.DOUBTFUL and (
            now - self._held_at > DOUBT_SECONDS or self.surprise(best.fit.pose, now) > DOUBT_REACH
        ):
            return False
        return state is not TrackState.LOST and in_frame(best.fit.pose, camera)

    def accept(self, found: Attempt, now: float) -> None:
        """Take a fit as the object's place in this frame."""
        pose, seconds = found.fit.pose, now - self.seen_at
        is_continuous = self.in_view and not self.was_cut and 0 < seconds < MAX_GAP
        self._velocity = (pose.shift - self.pose.shift) / seconds if is_continuous else 0j
        self.attempt, self.pose, self.seen_at, self.was_cut = found, pose, now, False
        if found.confidence >= LIKELY:
            self.state, self._held_at = TrackState.HELD, now
        else:
            self.state = TrackState.DOUBTFUL

    def lose(self) -> None:
        """Note that the object is not in this frame."""
        self.state = TrackState.LOST

    def cut(self) -> None:
        """Note that the video is cut before the next frame."""
        self.was_cut, self._velocity = True, 0j
        self._smoother.restart()

    def shift_clock(self, seconds: float) -> None:
        """Carry on after the timestamps have jumped by `seconds`."""
        self.seen_at += seconds
        self._held_at += seconds

    def resize(self, old: Intrinsics, new: Intrinsics) -> None:
        """Carry on in frames of another size."""
        pose, zoom = self.pose, new.height / old.height
        x = (pose.x - old.width / 2) * zoom + new.width / 2
        self.pose = Pose(x, pose.y * zoom, pose.scale * zoom, pose.angle)

    def reversed(self) -> Self:
        """A copy to follow into earlier frames, with what this track knows of the person."""
        track = copy(self)
        track.measures = [copy(measure) for measure in self.measures]
        track._smoother, track._velocity = deepcopy(self._smoother), -self._velocity
        return track

    def report(
        self,
        frame: Image,
        now: float,
        settings: Settings,
        *,
        is_neutral: bool = False,
        is_corrected: bool = False,
    ) -> Face:
        """Smooth and measure the accepted fit. Call this at most once for each frame."""
        pyramid, _, fit, confidence, _, hidden = self.attempt
        if is_corrected:
            self._smoother.restart()
        points = self._smoother.update(fit, now, settings.smoothing)
        camera = Intrinsics(frame.shape[1], frame.shape[0], settings.field_of_view)
        seen = Observation(
            frame, points, now, camera, fit.pose, hidden, pyramid, is_neutral, is_corrected, {}
        )
        return Face(self.id or 0, points, confidence, self.box, Readings.taken(self.measures, seen))

    def _levels_to_skip(self, fitter: FrameFitter) -> int:
        last = self.attempt
        is_calm = self.in_view and not self.was_cut and last.confidence >= SURE
        if not is_calm or fitter.method not in FAST_METHODS or fitter.n_levels <= len(CALM) + 1:
            return 0
        travelled = last.travelled
        return sum([travelled < most for most in CALM])
