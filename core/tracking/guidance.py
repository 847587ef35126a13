"""What the user says about a frame, as values that can wait for it or cross a process."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..detection.detector import Detection
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..support.errors import require
from .track import Track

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
    """The object that the user chose to follow, by its pose in the frame with this `index`."""

    index: int
    pose: Pose


@dataclass(frozen=True)
class Restart:
    """Where the user put a face in the frame with this `index`: near `pose`, or at `points`."""

    index: int
    pose: Pose
    points: tuple[tuple[float, float], ...] = ()
    face: int | None = None
    """The id of the face that is there. With `None`, the place alone says which face it is."""


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """What the user's choice or corrections say about one frame."""

    choice: Choice | None = None
    restarts: tuple[Restart, ...] = ()
    """The restarts that the user made in this frame."""
    hints: tuple[Restart, ...] = ()
    """Where following later corrections backwards found their faces. A hint moves a track only if
    the track is not there already."""
    has_subject: bool = False
    """Whether one place, and the id 0, are kept for one object through the whole video."""
    is_subject_absent: bool = False
    is_neutral: bool = False
    is_excluded: bool = False
    """Whether faces are only followed: they are not reported, and nothing is learned of them."""


NO_GUIDANCE = Guidance()


def pick(
    choice: Choice,
    tracks: Sequence[Track],
    detected: Sequence[Detection],
    box_start: Pose,
) -> Detection | None:
    """The start that a choice means, among what is tracked and what was `detected`."""
    if isinstance(choice, InBox):
        return Detection(choice.box, choice.box.pose.after(box_start))
    candidates = [Detection(track.box, track.pose) for track in tracks if track.in_view]
    candidates += [found for found in detected if not any(t.covers(found.start) for t in tracks)]
    if isinstance(choice, AtPoint):
        at = complex(choice.x, choice.y)
        near = {abs(found.start.shift - at) / found.start.scale: found for found in candidates}
        return near[min(near)] if near and min(near) < CLICK_REACH else None
    x = tracks[-1].pose.x if tracks else -math.inf
    others = [found for found in candidates if not any(t.covers(found.start) for t in tracks)]
    return min(others, key=lambda found: (found.start.x <= x, found.start.x), default=None)
