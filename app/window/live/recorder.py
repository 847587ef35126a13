"""Writing what is on screen to files, when the user asks."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.media.images import write_image
from ....core.media.sources import SourceKind
from ....core.media.video_writer import check_video_name
from ....core.outputs.sinks import CsvSink, Sink, VideoSink, sidecar_path
from ....core.pipeline.writer import Writer
from ....core.support.arrays import Image
from ....core.support.errors import require
from ....core.support.files import OverwriteGuard
from ....core.tracking.result import Result
from ...drawing.overlay import annotated
from ..session import Session
from ..tasks import Command, Task
from .player import Player

CSV, VIDEO = ".csv", ".mp4"


class Recorder(QObject):
    """At most one CSV file and one video at a time. A new source or model ends both."""

    changed = Signal()

    def __init__(self, session: Session, player: Player, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._player, self._parent = session, player, parent
        self._writers: dict[str, Writer] = {}
        self._closing: list[Writer] = []
        self._saving = Task(self, session.warned.emit)
        self._export = Command(self)
        self._export.progressed.connect(lambda _, done: session.said.emit(f"Exporting… {done}%"))
        self._export.ended.connect(
            lambda good, line: (session.said if good else session.warned).emit(line)
        )
        self._watch = QTimer(self, interval=200)
        self._watch.timeout.connect(self._check)
        player.opened.connect(self.stop_all)
        session.model_changed.connect(self.stop_all)

    def is_recording(self, kind: str) -> bool:
        """Whether a `CSV` or a `VIDEO` is being written."""
        return kind in self._writers

    def toggle(self, kind: str) -> None:
        """Stop a recording, or ask where to start one."""
        if self.is_recording(kind):
            self._stop(kind)
        elif path := self._session.ask_save(self._parent, "Record to", f"facefit{kind}"):
            with self._session.reporting():
                self.start(kind, path)
        self.changed.emit()

    def start(self, kind: str, path: Path) -> None:
        """Record from the next frame on. The user has agreed to replace `path`."""
        if (pipeline := self._player.pipeline) is None:
            return
        self._claim(kind, path)
        sink: Sink = (
            CsvSink(path, pipeline.settings, pipeline.source)
            if kind == CSV
            else VideoSink(path, pipeline.source.rate, self._drawer())
        )
        self._writers[kind] = pipeline.record(sink)
        self._watch.start()
        self._session.said.emit(f"Recording to {path}")
        self.changed.emit()

    def snapshot(self) -> None:
        """Save the frame on screen, with its overlays."""
        result, draw = self._session.result, self._drawer()
        if result and (
            path := self._session.ask_save(self._parent, "Save a snapshot", "snapshot.png")
        ):
            with self._session.reporting():
                self._claim("", path)
                self._saving.run(
                    lambda: write_image(path, draw(result)),
                    lambda _: self._session.said.emit(f"Wrote {path}"),
                )

    def export(self, kind: str) -> None:
        """Track every frame of the open file in the background, as `facefit track` does."""
        with self._session.reporting():
            require(
                self._player.kind not in (None, SourceKind.CAMERA),
                "A camera has no end to export to. Record it instead.",
            )
            require(not self._export.running, "An export is running already.")
            if path := self._session.ask_save(
                self._parent,
                "Export every frame to",
                Path(self._player.spec).stem + "-tracked" + kind,
            ):
                self._claim(kind, path)
                chosen, model = self._session.preferences, self._session.model_path
                options = {
                    "csv" if kind == CSV else "video": path,
                    "method": chosen.method,
                    "max-faces": chosen.max_faces,
                    "smoothing": chosen.smoothing,
                    "min-size": chosen.min_size,
                    "fov": chosen.field_of_view,
                    "overlays": ",".join(chosen.layers),
                    **({"model": model} if model else {}),
                }
                self._export.run(
                    [
                        "track",
                        "--force",
                        "--progress",
                        *(f"--{k}={v}" for k, v in options.items()),
                        "--",
                        self._player.spec,
                    ]
                )

    def stop_all(self) -> None:
        """End both recordings."""
        for kind in list(self._writers):
            self._stop(kind)
        self.changed.emit()

    def close(self) -> list[str]:
        """Finish every file, and say what became of each."""
        self.stop_all()
        self._watch.stop()
        self._saving.finish()
        unfinished = (
            ["The export was stopped before the end; what it wrote is readable"]
            if self._export.running
            else []
        )
        self._export.cancel()
        for writer in self._closing:
            writer.wait()
        return [*(writer.summary for writer in self._closing), *unfinished]

    def _claim(self, kind: str, path: Path) -> None:
        busy = [Path(writer.sink.name) for writer in (*self._writers.values(), *self._closing)]
        inputs = [*busy, *filter(None, (self._player.path, self._session.model_path))]
        if (result := self._session.result) and result.frame.path:
            inputs.append(result.frame.path)
        OverwriteGuard(inputs, force=True).claim([path])
        if kind == VIDEO:
            check_video_name(path)
        elif kind == CSV:
            require(
                path.exists() or not sidecar_path(path).exists(),
                f"{sidecar_path(path)} would be replaced; choose another name",
            )

    def _drawer(self) -> Callable[[Result], Image]:
        synthetic = self._player.kind == SourceKind.DEMO

        def draw(result: Result) -> Image:  # on a writer's thread
            chosen = self._session.preferences
            return annotated(result, chosen.layers, chosen.opacity, synthetic=synthetic)

        return draw

    def _stop(self, kind: str) -> None:
        self._closing.append(self._writers.pop(kind))
        self._closing[-1].close()

    def _check(self) -> None:
        for kind in [kind for kind, writer in self._writers.items() if writer.finished]:
            self._stop(kind)
            self.changed.emit()
        for writer in [writer for writer in self._closing if writer.finished]:
            self._closing.remove(writer)
            (self._session.warned if writer.error else self._session.said).emit(writer.summary)
        if not self._writers and not self._closing:
            self._watch.stop()
