"""One object followed from frame to frame: where to start its next fit, and whether it is held."""

import math
from typing import NamedTuple

from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..support.arrays import Array
from .attempt import (
    HOLD_CONFIDENCE,
    MIN_CONFIDENCE,
    RESTARTS,
    START_CONFIDENCE,
    Attempt,
    FrameFitter,
    same_place,
)
from .scene_snapshot import SceneSnapshot

RECOVER_CONFIDENCE = 0.92
"""Brings a lost track back by itself. It is high because this is tried in every frame, on whatever
the face has left behind."""
RETRY_CONFIDENCE = 0.7
"""Below this, other starts are tried too."""
DIP_SECONDS = 1.0
DIP_REACH = 0.3
"""A low confidence keeps a track for a moment, if the fit stays within this many object sizes of
where it was expected. A passing hand does that; a cut to another scene does not."""
BLUR_CONFIDENCE, BLUR_SECONDS = 0.02, 0.3
"""A small face that moves fast is blurred almost beyond belief for a few frames."""
STEADY = 0.02
"""Slower than this many object sizes a frame, movement is noise and is not extrapolated."""
MAX_GAP = 0.25
"""Seconds between frames beyond which movement is not extrapolated."""
MIN_PIXELS = 12.0
CALM = ((0.03, 0.055), (0.015, 0.04))
"""A fit that ended within so many object sizes of its start, and within so many of the mean shape
in its view, has no use for the coarsest level in the next frame; or for the two coarsest."""


def distance(pose: Pose, expected: Pose) -> float:
    """How far a pose is from another in place and size, in object sizes."""
    shift = abs(pose.shift - expected.shift) / expected.scale
    return shift + 2 * abs(math.log(pose.scale / expected.scale))


def in_frame(pose: Pose, camera: Intrinsics) -> bool:
    """Whether enough of an object at `pose` would show to be believed."""
    slack = 0.15 * pose.scale
    inside = -slack < pose.x < camera.width + slack and -slack < pose.y < camera.height + slack
    return inside and MIN_PIXELS < pose.scale < 2 * max(camera.width, camera.height)


class TrackState(NamedTuple):
    """A track at one instant."""

    key: int
    """Never changes, and is never shown."""
    id: int | None
    """`None` for a bystander, who is followed but not reported."""
    is_subject: bool
    """Whether it is the one object that the user chose to follow, and never gives way."""
    held: bool
    pose: Pose
    seen_at: float
    """`pose` and this are where and when it was last held."""
    velocity: complex
    """Pixels a second."""
    box: Box
    scenes: tuple[SceneSnapshot, ...]
    """The newest frame in which it was clearly seen; for the subject, the oldest too."""
    cut: bool = False
    """Whether the video has been cut since it was last held, so that its place says nothing."""

    def expected(self, now: float) -> Pose:
        """Where the object should be."""
        pose, seconds = self.pose, now - self.seen_at
        move = self.velocity * seconds
        if not 0 < seconds < MAX_GAP or abs(move) < STEADY * pose.scale:
            return pose
        return Pose(pose.x + 0.7 * move.real, pose.y + 0.7 * move.imag, pose.scale, pose.angle)

    def surprise(self, pose: Pose, now: float) -> float:
        """How far `pose` is from what is expected, in object sizes."""
        return distance(pose, self.expected(now))

    def covers(self, pose: Pose) -> bool:
        """Whether this track holds the object at `pose`."""
        return self.held and same_place(self.pose, pose)

    def moved_to(self, pose: Pose, now: float) -> TrackState:
        """The state once the object is held at `pose`."""
        seconds = now - self.seen_at
        continuous = self.held and not self.cut and 0 < seconds < MAX_GAP
        velocity = (pose.shift - self.pose.shift) / seconds if continuous else 0j
        return TrackState(*self[:3], True, pose, now, velocity, self.box, self.scenes)


class Track:
    """Follows one object. Only its own methods change it; others read `state` and `attempt`."""

    def __init__(
        self,
        key: int,
        found: Attempt,
        box: Box,
        now: float,
        *,
        is_subject: bool = False,
    ) -> None:
        self._attempt = found
        self._state = TrackState(key, None, is_subject, True, found.fit.pose, now, 0j, box, ())
        self._sure_at, self._n_searches = now, 0
        self._view: Array | None = None

    @property
    def state(self) -> TrackState:
        """The track as it stands."""
        return self._state

    @property
    def attempt(self) -> Attempt:
        """The best fit in the newest frame, held or not."""
        return self._attempt

    def follow(
        self, fitter: FrameFitter, now: float, camera: Intrinsics, n_levels: int = 0
    ) -> bool:
        """Look for the object in a new frame, and say whether `attempt` is on one.

        If it is calm, it may skip some of the fitter's `n_levels`.
        """
        state = self._state
        start = state.expected(now)
        view = self._view = fitter.view_of(self._attempt) if state.held else self._view
        skipped = self._calmness(fitter) if n_levels > len(CALM) + 1 else 0
        best = fitter.attempt(start, view, tuple(range(skipped, n_levels))) if skipped else None
        if best is None or best.confidence < START_CONFIDENCE:
            best = fitter.converge(start, view)
        elif best.travelled > 2 * CALM[skipped - 1][0]:
            best = fitter.converge(best.fit.pose, fitter.view_of(best))
        if best.confidence < (RETRY_CONFIDENCE if state.held else RECOVER_CONFIDENCE):
            best = self._retry(fitter) or best
        self._attempt = best
        return self._believes(best, now) and in_frame(best.fit.pose, camera)

    def accept(self, found: Attempt, now: float, box: Box | None = None) -> None:
        """Take a fit as the object's place in this frame, with the `box` that led to it."""
        self._attempt, self._state = found, self._state.moved_to(found.fit.pose, now)
        if box is not None:
            self._state = self._state._replace(box=box)

    def lose(self) -> None:
        """The object is not in this frame."""
        self._state = self._state._replace(held=False)

    def cut(self) -> None:
        """The video is cut before the next frame."""
        self._state = self._state._replace(cut=True, velocity=0j)

    def identify(self, identity: int) -> None:
        """Report the object under a new id, with nothing carried over from another."""
        self._state = self._state._replace(id=identity)

    def remember(self, scene: SceneSnapshot) -> None:
        """Keep a frame in which the object is clearly seen."""
        oldest = self._state.scenes[-1:] if self._state.is_subject else ()
        self._state = self._state._replace(scenes=(scene, *oldest))

    def shift_clock(self, seconds: float) -> None:
        """Carry on under a clock that has jumped."""
        self._state = self._state._replace(seen_at=self._state.seen_at + seconds)

    def resize(self, old: Intrinsics, new: Intrinsics) -> None:
        """Carry on in frames of another size."""
        pose, zoom = self._state.pose, new.height / old.height
        x = (pose.x - old.width / 2) * zoom + new.width / 2
        resized = Pose(x, pose.y * zoom, pose.scale * zoom, pose.angle)
        self._state = self._state._replace(pose=resized)

    def _retry(self, fitter: FrameFitter) -> Attempt | None:
        self._n_searches += 1
        if self._state.held:
            return fitter.near(self._state.pose, self._view, START_CONFIDENCE)
        # A lost track is looked for in every frame, so it tries one other start at a time.
        restart = RESTARTS[self._n_searches % len(RESTARTS)]
        tried = fitter.converge(
            self._state.pose.after(restart), self._view if self._n_searches % 2 else None
        )
        return tried if tried.confidence >= START_CONFIDENCE else None

    def _calmness(self, fitter: FrameFitter) -> int:
        """How many of the coarsest levels the next fit can skip."""
        last = self._attempt
        if not self._state.held or self._state.cut or last.confidence < START_CONFIDENCE:
            return 0
        travelled, departure = last.travelled, fitter.apart(last.fit.params, self._view)
        return sum([travelled < far and departure < odd for far, odd in CALM])

    def _believes(self, tried: Attempt, now: float) -> bool:
        if not self._state.held:
            just_lost = now - self._state.seen_at < BLUR_SECONDS and not self._state.cut
            return tried.confidence >= (START_CONFIDENCE if just_lost else RECOVER_CONFIDENCE)
        if tried.confidence >= HOLD_CONFIDENCE:
            self._sure_at = now
            return True
        dip = abs(now - self._sure_at)
        least = BLUR_CONFIDENCE if dip < BLUR_SECONDS else MIN_CONFIDENCE
        near = self._state.surprise(tried.fit.pose, now) < DIP_REACH
        return tried.confidence >= least and dip < DIP_SECONDS and near
