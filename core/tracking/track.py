"""One object followed from frame to frame: where to start its next fit, and whether it is held."""

import math
from typing import Protocol

from ..fitting.trace import FitOptions
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..measures.head_pose import Intrinsics
from ..measures.openness import BlinkDetector, openness
from ..model.model import Model
from .attempt import Attempt, same_place
from .face import Face
from .smoothing import Smoother

FOUND = 0.8
"""The confidence that starts a track from a detection, or moves one to another start."""
REVIVED = 0.92
"""The confidence that brings a lost track back by itself. It is high because this is tried in every
frame, on whatever the face has left behind."""
HELD = 0.5
"""The confidence that keeps a track."""
DIPPED = 0.15
DIP_SECONDS = 1.0
DIP_REACH = 0.3
"""A lower confidence keeps a track for a moment, if the fit stays within this many object sizes of
where it was expected. A passing hand does that; a cut to another scene does not."""
DOUBT = 0.7
"""Below this confidence, other starts are tried too."""
FAR = 0.12
"""A fit that ends this many object sizes from its start is repeated from where it ended."""
STEADY = 0.02
"""Slower than this many object sizes a frame, movement is noise and is not extrapolated."""
MAX_GAP = 0.25
"""Seconds between frames beyond which movement is not extrapolated."""
MIN_SIZE = 12.0
RESCUES = (
    Pose(),
    Pose(x=0.22),
    Pose(x=-0.22),
    Pose(y=0.22),
    Pose(y=-0.22),
    Pose(scale=1.2, angle=0.3),
    Pose(scale=1.2, angle=-0.3),
)

CALM = 0.03
PLAIN_SHAPE = 0.055
"""A fit that ended within `CALM` object sizes of its start, and within `PLAIN_SHAPE` of the mean
shape, has no use for the coarsest level in the next frame."""


class Try(Protocol):
    """Fits the newest frame."""

    def __call__(self, start: Pose, options: FitOptions = ..., /) -> Attempt: ...


def _travelled(tried: Attempt) -> float:
    """How far a fit ended from its start, in object sizes."""
    start, end = tried.start, tried.fit.pose
    return (abs(end.shift - start.shift) + abs(end.factor - start.factor) / 2) / start.scale


def settle(try_from: Try, first: Attempt) -> Attempt:
    """Refit from the pose found if the start was far off, where a fit is less exact."""
    if _travelled(first) < FAR:
        return first
    second = try_from(first.fit.pose)
    return second if second.confidence > first.confidence - 0.1 else first


class Track:
    """The state of one object. `id` is `None` for a bystander, who is followed but not shown."""

    def __init__(self, model: Model, found: Attempt, box: Box, timestamp: float) -> None:
        self.id: int | None = None
        self.box = box
        self.attempt = found
        """The best fit in the newest frame, held or not."""
        self.pose, self.seen_at, self.held = found.fit.pose, timestamp, True
        """Where and when the object was last held, and whether that is now."""
        self._model = model
        self._velocity, self._sure_at = 0j, timestamp
        self._n_searches = 0
        self._smoother = Smoother(model.shape, model.scheme)
        self._blinks = BlinkDetector()

    def expected(self, timestamp: float) -> Pose:
        """Where the object should be now."""
        pose, seconds = self.pose, timestamp - self.seen_at
        move = self._velocity * seconds
        if not 0 < seconds < MAX_GAP or abs(move) < STEADY * pose.scale:
            return pose
        return Pose(pose.x + 0.7 * move.real, pose.y + 0.7 * move.imag, pose.scale, pose.angle)

    def follow(
        self, try_from: Try, timestamp: float, camera: Intrinsics, shortcut: FitOptions | None
    ) -> bool:
        """Look for the object in a new frame, and say whether `attempt` is on it."""
        start = self.expected(timestamp)
        best = try_from(start, shortcut) if shortcut and self._is_calm() else None
        if best is None or best.confidence < FOUND or _travelled(best) > 2 * CALM:
            best = settle(try_from, try_from(start))
        if best.confidence < (DOUBT if self.held else REVIVED):
            # A lost track is looked for in every frame, so it tries one other start at a time.
            self._n_searches += 1
            for nudge in RESCUES if self.held else (RESCUES[self._n_searches % len(RESCUES)],):
                other = settle(try_from, try_from(self.pose.after(nudge)))
                if other.confidence >= FOUND:
                    best = other
                    break
        self.attempt = best
        return self._believes(best, timestamp) and in_frame(best.fit.pose, camera)

    def _is_calm(self) -> bool:
        last = self.attempt
        plain = float(last.fit.params @ last.fit.params) < PLAIN_SHAPE**2 * len(last.fit.points)
        return self.held and plain and last.confidence >= FOUND and _travelled(last) < CALM

    def _believes(self, tried: Attempt, timestamp: float) -> bool:
        if not self.held:
            return tried.confidence >= REVIVED
        if tried.confidence >= HELD:
            self._sure_at = timestamp
            return True
        brief = abs(timestamp - self._sure_at) < DIP_SECONDS
        near = self.surprise(tried.fit.pose, timestamp) < DIP_REACH
        return tried.confidence >= DIPPED and brief and near

    def accept(self, found: Attempt, timestamp: float) -> None:
        """Take a fit as the object's place in this frame."""
        seconds = timestamp - self.seen_at
        continuous = self.held and 0 < seconds < MAX_GAP
        self._velocity = (found.fit.pose.shift - self.pose.shift) / seconds if continuous else 0j
        self.attempt, self.pose, self.seen_at, self.held = found, found.fit.pose, timestamp, True

    def surprise(self, pose: Pose, timestamp: float) -> float:
        """How far `pose` is from what this track expected, in object sizes."""
        expected = self.expected(timestamp)
        return abs(pose.shift - expected.shift) / expected.scale + 2 * abs(
            math.log(pose.scale / expected.scale)
        )

    def covers(self, pose: Pose) -> bool:
        """Whether this track holds the object at `pose`."""
        return self.held and same_place(self.pose, pose)

    def report(self, identity: int, smoothing: float, camera: Intrinsics) -> Face:
        """The face in this frame. Call it once a frame, while the track is held."""
        points = self._smoother.update(self.attempt.fit, self.seen_at, smoothing)
        common = identity, points, self.attempt.confidence, self.box, self._model, camera
        if self._model.mean_shape_3d is None:
            return Face(*common)
        left, right, mouth = openness(points)
        return Face(*common, left, right, mouth, self._blinks.update(left, right, self.seen_at))


def in_frame(pose: Pose, camera: Intrinsics) -> bool:
    """Whether enough of an object at `pose` would show to be believed."""
    slack = 0.15 * pose.scale
    inside = -slack < pose.x < camera.width + slack and -slack < pose.y < camera.height + slack
    return inside and MIN_SIZE < pose.scale < 2 * max(camera.width, camera.height)
