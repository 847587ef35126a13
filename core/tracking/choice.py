"""The user's choice of what to track, as values that can wait for a frame or cross a process."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..detection.detector import Detection
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..support.errors import require
from .track import TrackState

CLICK_REACH = 0.75
"""A click chooses an object whose centre is within this many of its sizes."""


@dataclass(frozen=True)
class AtPoint:
    """The object at a pixel."""

    x: float
    y: float


@dataclass(frozen=True)
class NextToTheRight:
    """The next object to the right of the newest one, or else the leftmost."""


@dataclass(frozen=True)
class InBox:
    """The object that a box fits tightly around, whether the detector finds it or not."""

    box: Box

    def __post_init__(self) -> None:
        box = self.box
        require(min(box[2:]) >= 1 and math.isfinite(sum(box)), "the box has no area")


Choice = AtPoint | NextToTheRight | InBox


@dataclass(frozen=True)
class Subject:
    """One object of a source, by where it is in the frame with this `index`."""

    index: int
    pose: Pose


@dataclass(frozen=True)
class Restart:
    """Where the user put a track in the frame with this `index`: near `pose`, or at `points`."""

    index: int
    pose: Pose
    points: tuple[tuple[float, float], ...] = ()


def pick(
    choice: Choice,
    tracks: Sequence[TrackState],
    detected: Sequence[Detection],
    box_start: Pose,
) -> Detection | None:
    """The start that a choice means, among what is tracked and what was `detected`."""
    if isinstance(choice, InBox):
        return Detection(choice.box, choice.box.pose.after(box_start))
    candidates = [Detection(track.box, track.pose) for track in tracks if track.held]
    candidates += [found for found in detected if not any(t.covers(found.start) for t in tracks)]
    if isinstance(choice, AtPoint):
        at = complex(choice.x, choice.y)
        near = {abs(found.start.shift - at) / found.start.scale: found for found in candidates}
        return near[min(near)] if near and min(near) < CLICK_REACH else None
    shown = [track for track in tracks if track.id is not None]
    x = shown[-1].pose.x if shown else -math.inf
    others = [found for found in candidates if not any(t.covers(found.start) for t in shown)]
    return min(others, key=lambda found: (found.start.x <= x, found.start.x), default=None)
