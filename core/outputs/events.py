"""The CSV file of a recording's events."""

from dataclasses import dataclass
from pathlib import Path

from ..support.files import OverwriteGuard, csv_text, write_text
from ..tables.events import Event
from ..tables.tracks import Tracks
from ..tracking.result import Result
from .output import Output, Run, Sink


@dataclass(frozen=True)
class EventsOutput(Output):
    """A CSV file, which is written when the source ends."""

    target: Path
    reads_tracks = True

    def claim(self, guard: OverwriteGuard) -> None:
        guard.claim([self.target])

    def open(self, run: Run) -> Sink:
        return _EventsSink(self.target, run.tracks)


class _EventsSink(Sink):
    def __init__(self, path: Path, tracks: Tracks | None) -> None:
        self.name, self._path, self._tracks = str(path), path, tracks

    def prepare(self, result: Result) -> None:
        pass

    def close(self) -> None:
        if self._tracks is not None and self._tracks.n_frames:
            rows = (
                (kind, face, f"{onset:.3f}", f"{duration:.3f}", first, last)
                for kind, face, onset, duration, first, last in self._tracks.events
            )
            write_text(self._path, csv_text([Event._fields, *rows]))
