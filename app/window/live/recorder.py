"""Writing what is on screen to files, when the user asks."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.media.images import write_image
from ....core.media.sources import SourceKind
from ....core.outputs.csv_file import CsvOutput, sidecar_path
from ....core.outputs.output import Output, Run
from ....core.outputs.video import VideoOutput
from ....core.pipeline.export import Export, ExportReport, run_export
from ....core.pipeline.writer import Writer
from ....core.support.arrays import Image
from ....core.support.errors import require
from ....core.support.files import OverwriteGuard
from ....core.tracking.result import Result
from ...drawing.overlay import annotated
from ...export_drawing import OverlayDrawing
from ..session import Session, Topic
from ..tasks import ProcessTask, Task
from .player import Player

CSV, VIDEO = ".csv", ".mp4"


class Recorder(QObject):
    """Records at most one CSV file and one video at a time. A new source or model ends both."""

    changed = Signal()

    def __init__(self, session: Session, player: Player, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._player, self._parent = session, player, parent
        self._writers: dict[str, Writer] = {}
        self._closing: list[Writer] = []
        self._saving = Task(self, session.warn)
        self._exporting = ProcessTask(self, session.warn)
        self._exporting.progressed.connect(
            lambda stage, done: session.said.emit(f"Export: {stage}… {done:.0%}")
        )
        self._export_path: Path | None = None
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
        run = Run(pipeline.source, self._session.model, self._draw)
        self._writers[kind] = pipeline.record(self._claimed(kind, path).open(run))
        self._watch.start()
        self._session.said.emit(f"Recording to {path}")
        self.changed.emit()

    def snapshot(self) -> None:
        """Save the frame on screen, with its overlays."""
        result = self._player.result
        if result and (
            path := self._session.ask_save(self._parent, "Save a snapshot", "snapshot.png")
        ):
            with self._session.reporting():
                self._guard().claim([path])
                self._saving.run(
                    lambda: write_image(path, self._draw(result)),
                    lambda _: self._session.wrote(f"Wrote {path}"),
                )

    def export(self, kind: str) -> None:
        """Track every frame of the open file in the background, as `facefit track` does."""
        with self._session.reporting():
            require(
                self._player.kind not in (None, SourceKind.CAMERA),
                "A camera has no end to export to. Record it instead.",
            )
            require(not self._exporting.running, "An export is running already.")
            session, spec = self._session, self._player.spec
            suggestion = f"{Path(spec.text).stem}-tracked{kind}"
            if path := session.ask_save(self._parent, "Export every frame to", suggestion):
                chosen = session.preferences
                export = Export(
                    spec,
                    session.model,
                    chosen.tracking,
                    (self._claimed(kind, path),),
                    OverlayDrawing(chosen.layers, chosen.opacity),
                    box=self._player.box,
                    corrections=self._player.corrections,
                )
                self._export_path = path
                self._exporting.start(run_export, export, self._exported)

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
            if self._exporting.running
            else []
        )
        self._exporting.finish()
        for writer in self._closing:
            writer.wait()
        return [*(writer.summary for writer in self._closing), *unfinished]

    def _guard(self) -> OverwriteGuard:
        """Spares what is being read or written. The user has agreed to replace anything else."""
        busy = [Path(writer.sink.name) for writer in (*self._writers.values(), *self._closing)]
        source, exported = self._player.source, self._exporting.running and self._export_path
        others = self._player.spec.path, self._session.model_path, exported or None
        pictures = source.paths if source else ()
        return OverwriteGuard([*busy, *filter(None, (*others, *pictures))], force=True)

    def _claimed(self, kind: str, path: Path) -> Output:
        output = CsvOutput(path) if kind == CSV else VideoOutput(path)
        output.claim(self._guard())
        require(
            kind != CSV or path.exists() or not sidecar_path(path).exists(),
            f"{sidecar_path(path)} would be replaced; choose another name",
        )
        return output

    def _draw(self, result: Result) -> Image:  # on a writer's thread
        chosen = self._session.preferences
        return annotated(result, chosen.layers, chosen.opacity)

    def _exported(self, report: ExportReport) -> None:
        self._session.wrote(". ".join(report.lines))
        if report.problems:
            self._session.warn(". ".join(report.problems), Topic.FILES)

    def _stop(self, kind: str) -> None:
        self._closing.append(self._writers.pop(kind))
        self._closing[-1].close()

    def _check(self) -> None:
        for kind in [kind for kind, writer in self._writers.items() if writer.finished]:
            self._stop(kind)
            self.changed.emit()
        for writer in [writer for writer in self._closing if writer.finished]:
            self._closing.remove(writer)
            if writer.error:
                self._session.warn(writer.summary, Topic.FILES)
            else:
                self._session.said.emit(writer.summary)
        if not self._writers and not self._closing:
            self._watch.stop()
