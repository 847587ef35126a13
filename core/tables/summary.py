"""One row for each face of a video: how much of it was tracked, and how it moved."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..measures.visibility import COVERED
from .columns import Columns
from .events import Kind, find_events, frame_rows

_ANGLES = ("yaw", "pitch", "roll")


class Summary(NamedTuple):
    """One face of one video. Excluded frames count for nothing. What is not known is `None`."""

    video: str
    face_id: int | None = None
    duration: float | None = None
    """The seconds of the video that could be read."""
    share_tracked: float | None = None
    """The share of the video's frames that have this face."""
    share_covered: float | None = None
    """The share of this face's frames in which it counts as covered."""
    blinks: int | None = None
    blink_rate: float | None = None
    """Blinks for each minute in which the face is tracked."""
    yaw_min: float | None = None
    yaw_max: float | None = None
    pitch_min: float | None = None
    pitch_max: float | None = None
    roll_min: float | None = None
    roll_max: float | None = None
    problem: str = ""


def summarise(columns: Columns, video: str) -> list[Summary]:
    """A row for each face in the columns of `Tracks`, or one row for a video that has no face."""
    firsts, frames, times = frame_rows(columns)
    counted = columns["excluded"][firsts] != 1
    seconds = float((abs(np.diff(times)) / np.diff(frames))[counted].sum())
    blinks = Counter(event.face_id for event in find_events(columns) if event.event == Kind.BLINK)
    ids, summaries = columns["face_id"], []
    for face in np.unique(ids[np.isfinite(ids)]).astype(int).tolist():
        own = {name: columns[name][ids == face] for name in ("covered", "blink", *_ANGLES)}
        known = {name: values[np.isfinite(values)] for name, values in own.items()}
        share = len(own["blink"]) / int(counted.sum())
        figures: dict[str, float] = {}
        if len(known["covered"]):
            figures["share_covered"] = round(float(np.mean(known["covered"] >= COVERED)), 4)
        if len(known["blink"]):
            figures["blinks"] = blinks[face]
        if len(known["blink"]) and seconds:
            figures["blink_rate"] = round(60 * blinks[face] / (share * seconds), 2)
        for angle in _ANGLES if len(known["yaw"]) else ():
            figures[f"{angle}_min"] = round(float(known[angle].min()), 1)
            figures[f"{angle}_max"] = round(float(known[angle].max()), 1)
        summaries.append(Summary(video, face, round(seconds, 3), round(share, 4), **figures))  # type: ignore[arg-type]
    return summaries or [Summary(video, None, round(seconds, 3), 0.0)]
