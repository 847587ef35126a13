"""One row for each face of a video: how much of it was tracked, and how it moved."""

import csv
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..measures.visibility import COVERED
from ..support.files import cell_name, csv_text, write_text
from ..tracking.result import Result
from .events import EventFinder, Kind

_ANGLES = ("yaw", "pitch", "roll")


class Summary(NamedTuple):
    """Excluded frames count for nothing. What cannot be told is `None`."""

    video: str
    face_id: int | None = None
    duration: float | None = None
    """Of the video, in seconds."""
    share_tracked: float | None = None
    """Of the video's frames."""
    share_covered: float | None = None
    """Of the face's frames."""
    blinks: int | None = None
    blink_rate: float | None = None
    """For each minute in which the face is tracked."""
    yaw_min: float | None = None
    yaw_max: float | None = None
    pitch_min: float | None = None
    pitch_max: float | None = None
    roll_min: float | None = None
    roll_max: float | None = None
    problem: str = ""


@dataclass
class _FaceTally:
    n_frames: int = 0
    n_covered: int = 0
    ranges: list[float] = field(default_factory=lambda: [math.inf, -math.inf] * len(_ANGLES))


class Tally:
    """Takes every frame of one video in order."""

    def __init__(self) -> None:
        self._events, self._n_frames, self._seconds = EventFinder(), 0, 0.0
        self._faces: dict[int, _FaceTally] = {}
        self._knows_cover = self._knows_blinks = False

    def add(self, result: Result) -> None:
        """Take the next frame."""
        self._events.add(result)
        if not result.is_excluded:
            self._n_frames += 1
            self._seconds += self._events.period
        for face in result.faces:
            tally = self._faces.setdefault(face.id, _FaceTally())
            tally.n_frames += 1
            tally.n_covered += (face.covered or 0) >= COVERED
            self._knows_cover, self._knows_blinks = face.covered is not None, face.blink is not None
            for k, angle in enumerate((face.head or ())[: len(_ANGLES)]):
                tally.ranges[2 * k] = min(tally.ranges[2 * k], angle)
                tally.ranges[2 * k + 1] = max(tally.ranges[2 * k + 1], angle)

    def summaries(self, video: str) -> list[Summary]:
        """A row for each face, or one for a video that has none."""
        seconds, rows = self._seconds + self._events.period, []
        blinks = Counter(event.face_id for event in self._events.events if event.kind == Kind.BLINK)
        for face, tally in sorted(self._faces.items()):
            share = tally.n_frames / self._n_frames
            count = blinks[face] if self._knows_blinks else None
            rows.append(
                Summary(
                    video,
                    face,
                    round(seconds, 3),
                    round(share, 4),
                    round(tally.n_covered / tally.n_frames, 4) if self._knows_cover else None,
                    count,
                    round(60 * count / (share * seconds), 2)
                    if count is not None and seconds
                    else None,
                    *(round(angle, 1) if math.isfinite(angle) else None for angle in tally.ranges),  # type: ignore[arg-type]
                )
            )
        return rows or [Summary(video, None, round(seconds, 3), 0.0)]


def is_summary(path: Path) -> bool:
    """Whether a file is a summary that can take further rows."""
    return path.is_file() and _rows_of(path)[:1] == [list(Summary._fields)]


def write_summary(path: Path, summaries: Sequence[Summary], videos: Collection[str]) -> None:
    """Write the rows of `videos`. Those of other videos, from earlier runs, stay."""
    names = {cell_name(video) for video in videos}
    earlier = [row for row in _rows_of(path)[1:] if row[0] not in names] if is_summary(path) else []
    rows = (
        row._replace(video=cell_name(row.video), problem=cell_name(row.problem))
        for row in summaries
    )
    write_text(path, csv_text([Summary._fields, *earlier, *rows]))


def _rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            return [row for row in csv.reader(file) if any(row)]
        except csv.Error, UnicodeDecodeError:
            return []
