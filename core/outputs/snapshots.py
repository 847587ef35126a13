"""A numbered picture with overlays every few seconds."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..media.images import write_image
from ..support.errors import require
from ..support.files import OverwriteGuard
from ..tracking.result import Result
from .output import PICTURE_BACKLOG, Draw, Output, Run, Sink


@dataclass(frozen=True)
class SnapshotOutput(Output):
    """Pictures in the folder `target`, `every` so many seconds."""

    target: Path
    every: float
    draws = True

    def claim(self, guard: OverwriteGuard) -> None:
        require(self.every >= 0, "the time between snapshots must not be negative")
        guard.spare(self.target)
        guard.claim({self.target / "frame-000001.png", *_snapshots_in(self.target)})

    def open(self, run: Run) -> Sink:
        return _SnapshotSink(self.target, self.every, run.draw)


def _snapshots_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("frame-*.png") if re.fullmatch(r"frame-\d{6,}", path.stem)]


class _SnapshotSink(Sink):
    backlog = PICTURE_BACKLOG

    def __init__(self, folder: Path, period: float, draw: Draw) -> None:
        self.name, self._folder, self._period, self._draw = str(folder), folder, period, draw
        self._due, self._stale = 0.0, _snapshots_in(folder)

    def prepare(self, result: Result) -> Result | None:
        if result.frame.timestamp < self._due - 1e-6:
            return None
        self._due = result.frame.timestamp + self._period
        return result

    def write(self, item: Result) -> None:
        while self._stale:  # an earlier run's, which would pass for this one's
            self._stale.pop().unlink(missing_ok=True)
        write_image(self._folder / f"frame-{item.frame.index + 1:06}.png", self._draw(item))
