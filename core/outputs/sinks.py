"""Where results go: files and streams."""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, TextIO

from ..measures.head_pose import EYE_SPAN
from ..media.images import write_image
from ..media.sources import Source
from ..media.video_writer import VideoWriter
from ..model.model_file import model_id
from ..support.arrays import Image
from ..support.files import write_text
from ..tracking.result import Result, Settings
from .tables import CsvFormat, json_line

TEXT_BACKLOG = 10_000
VIDEO_BACKLOG = 16


class Sink(Protocol):
    """Takes results in two stages, so that a backlog holds no more than it must."""

    name: str
    backlog: int

    def prepare(self, result: Result) -> Any:
        """On the tracking thread: the part of a result that `write` needs, or `None` to skip."""
        ...

    def write(self, item: Any) -> None:
        """On the writer's thread. The first call creates the output."""
        ...

    def close(self) -> None:
        """On the writer's thread."""
        ...


def sidecar_path(csv: Path) -> Path:
    """The JSON file that says how a CSV file was made."""
    return csv.with_suffix(".json")


def _recorded(settings: Settings) -> dict[str, Any]:
    return {
        key: getattr(settings, key) for key in ("method", "smoothing", "field_of_view", "max_faces")
    }


class CsvSink:
    """A CSV file that holds only whole rows at every moment, and its sidecar."""

    backlog = TEXT_BACKLOG

    def __init__(self, path: Path, settings: Settings, source: Source) -> None:
        self.name, self._path, self._format = str(path), path, CsvFormat(settings.model)
        self._file: Any = None
        self._size = 0
        self._record: dict[str, Any] = {
            "facefit": version("facefit"),
            "source": source.name,
            "model": settings.model.card.name,
            "model_id": model_id(settings.model),
            "eye_span_mm": EYE_SPAN,
            **_recorded(settings),
        }
        if source.paths:
            self._record["pictures"] = [picture.name for picture in source.paths]
        self._settings = _recorded(settings)

    def prepare(self, result: Result) -> tuple[str, int, Settings]:
        """See `Sink`."""
        frame = result.frame
        return (
            self._format.rows(frame.index, frame.timestamp, result.faces),
            frame.index,
            result.settings,
        )

    def write(self, item: tuple[str, int, Settings]) -> None:
        """See `Sink`."""
        rows, index, settings = item
        if changed := _recorded(settings) != self._settings:
            self._settings = _recorded(settings)
            self._record.setdefault("changes", []).append({"frame": index + 1, **self._settings})
        if changed or self._file is None:
            write_text(sidecar_path(self._path), json.dumps(self._record, indent=2) + "\n")
        if self._file is None:
            self._file, rows = self._path.open("wb", buffering=0), self._format.header + rows
        data = rows.encode()
        try:
            written = 0
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise
        self._size += len(data)

    def close(self) -> None:
        """See `Sink`."""
        if self._file is not None:
            self._file.close()


class JsonLinesSink:
    """One line of JSON for each frame, flushed at once."""

    name = "standard output"
    backlog = TEXT_BACKLOG

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def prepare(self, result: Result) -> str:
        """See `Sink`."""
        return json_line(result.frame.index, result.frame.timestamp, result.faces)

    def write(self, item: str) -> None:
        """See `Sink`."""
        self._stream.write(item)
        self._stream.flush()

    def close(self) -> None:
        """The stream is the caller's to close."""


class VideoSink:
    """A video of whatever `draw` makes of each result."""

    backlog = VIDEO_BACKLOG

    def __init__(self, path: Path, rate: float, draw: Callable[[Result], Image]) -> None:
        self.name, self._path, self._rate, self._draw = str(path), path, rate, draw
        self._writer: VideoWriter | None = None

    def prepare(self, result: Result) -> Result:
        """See `Sink`."""
        return result

    def write(self, item: Result) -> None:
        """See `Sink`."""
        if self._writer is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = VideoWriter(self._path, self._rate)
        self._writer.write(self._draw(item), item.frame.timestamp)

    def close(self) -> None:
        """See `Sink`."""
        if self._writer is not None:
            self._writer.close()


class SnapshotSink:
    """A numbered picture every few seconds."""

    backlog = VIDEO_BACKLOG

    def __init__(self, folder: Path, period: float, draw: Callable[[Result], Image]) -> None:
        self.name, self._folder, self._period, self._draw = str(folder), folder, period, draw
        self._due = 0.0

    def prepare(self, result: Result) -> Result | None:
        """See `Sink`."""
        if result.frame.timestamp < self._due - 1e-6:
            return None
        self._due = result.frame.timestamp + self._period
        return result

    def write(self, item: Result) -> None:
        """See `Sink`."""
        write_image(self._folder / f"frame-{item.frame.index + 1:06}.png", self._draw(item))

    def close(self) -> None:
        """Each picture is closed already."""
