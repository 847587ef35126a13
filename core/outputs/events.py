"""Blinks, long closures, losses and cuts, each with its onset and duration."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ..support.files import OverwriteGuard, csv_text, write_text
from ..tracking.result import Result
from .output import Output, Run, Sink

LONGEST_BLINK = 0.5
"""Seconds. Eyes that stay shut or lowered for longer make a closure."""


class Kind(StrEnum):
    """The kinds of event."""

    BLINK = "blink"
    CLOSURE = "closure"
    LOSS = "loss"
    CUT = "cut"
    EXCLUDED = "excluded"


class Event(NamedTuple):
    """From the frame with the index `first` to the one before `end`. Times are seconds."""

    first: int
    end: int
    kind: Kind
    face_id: int | None
    onset: float
    duration: float


class EventFinder:
    """Takes every frame of one source in order. Any thread may read `events` meanwhile."""

    def __init__(self) -> None:
        self._ended: list[Event] = []
        self._open: dict[tuple[Kind, int | None], tuple[int, float]] = {}
        self._ids: set[int] = set()
        self._was_cut = False
        self._index, self._time, self.period = -1, 0.0, 0.0
        """The seconds from the frame before the newest to that one."""

    def add(self, result: Result) -> None:
        """Take the next frame."""
        index, time, faces = result.frame.index, result.frame.timestamp, result.faces
        ids = {face.id for face in faces}
        going: set[tuple[Kind, int | None]] = {(Kind.BLINK, f.id) for f in faces if f.blink}
        # A flash or a jolt looks like a cut too, but everyone is still there after it.
        is_cut = result.is_cut and not (self._ids and self._ids <= ids) and not result.is_excluded
        if is_cut and not self._was_cut:  # a blended frame makes two changes of one cut
            self._ended.append(Event(index, index + 1, Kind.CUT, None, time, 0.0))
        if result.is_excluded:
            going.add((Kind.EXCLUDED, None))
        elif len(ids) < result.settings.max_faces and not (is_cut and ids):
            lost = self._ids | {face for kind, face in self._open if kind == Kind.LOSS}
            going |= {(Kind.LOSS, face) for face in lost - ids}
        if going != self._open.keys():
            self._ended += [
                _made(key, began, index, time)
                for key, began in self._open.items()
                if key not in going
            ]
            self._open = {key: self._open.get(key, (index, time)) for key in going}
        self.period = abs(time - self._time) / max(index - self._index, 1)
        self._ids, self._index, self._time, self._was_cut = ids, index, time, is_cut

    @property
    def events(self) -> list[Event]:
        """All so far, in no order. One that is still going on ends with the newest frame."""
        ended, going = list(self._ended), self._open
        end = self._index + 1, self._time + self.period
        return ended + [_made(key, began, *end) for key, began in going.items()]


def _made(key: tuple[Kind, int | None], began: tuple[int, float], end: int, time: float) -> Event:
    (kind, face), (first, onset) = key, began
    is_long = kind == Kind.BLINK and time - onset > LONGEST_BLINK + 1e-6
    return Event(first, end, Kind.CLOSURE if is_long else kind, face, onset, time - onset)


@dataclass(frozen=True)
class EventsOutput(Output):
    """A CSV file, which is written when the source ends."""

    target: Path

    def claim(self, guard: OverwriteGuard) -> None:
        guard.claim([self.target])

    def open(self, run: Run) -> Sink:
        return _EventsSink(self.target)


class _EventsSink(Sink):
    def __init__(self, path: Path) -> None:
        self.name, self._path, self._finder = str(path), path, EventFinder()
        self._has_frames = False

    def prepare(self, result: Result) -> None:
        self._finder.add(result)
        self._has_frames = True

    def close(self) -> None:
        rows = (
            (kind, face, f"{onset:.3f}", f"{duration:.3f}", first + 1, end)
            for first, end, kind, face, onset, duration in sorted(
                self._finder.events, key=lambda event: (event.first, event.kind, event.face_id or 0)
            )
        )
        if self._has_frames:
            header = "event", "face_id", "onset", "duration", "first_frame", "last_frame"
            write_text(self._path, csv_text([header, *rows]))
