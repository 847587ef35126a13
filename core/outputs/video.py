"""A video of the tracked frames with their overlays."""

from dataclasses import dataclass
from pathlib import Path

from ..media.video_writer import VideoWriter, check_video_name
from ..support.files import OverwriteGuard
from ..tracking.result import Result
from .output import PICTURE_BACKLOG, Output, Run, Sink


@dataclass(frozen=True)
class VideoOutput(Output):
    """H.264, with the source's own timestamps."""

    target: Path
    draws = True

    def claim(self, guard: OverwriteGuard) -> None:
        check_video_name(self.target)
        guard.claim([self.target])

    def open(self, run: Run) -> Sink:
        return _VideoSink(self.target, run)


class _VideoSink(Sink):
    backlog = PICTURE_BACKLOG

    def __init__(self, path: Path, run: Run) -> None:
        self.name, self._path, self._run = str(path), path, run
        self._writer: VideoWriter | None = None

    def prepare(self, result: Result) -> Result:
        return result

    def write(self, item: Result) -> None:
        if self._writer is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = VideoWriter(self._path, self._run.source.rate)
        self._writer.write(self._run.draw(item), item.frame.timestamp)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
