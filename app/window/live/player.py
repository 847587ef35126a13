"""The window's end of the live pipeline."""

import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from ....core.geometry.box import Box
from ....core.inspection.history import History
from ....core.media.camera import Camera, CameraMode
from ....core.media.demo import Demo
from ....core.media.opening import DEMO, camera_number, open_source
from ....core.media.playback import Playback
from ....core.media.sources import Source, SourceKind
from ....core.pipeline.runner import Pipeline
from ....core.support.errors import FacefitError
from ....core.tracking.result import Result, Settings
from ....core.tracking.tracker import Tracker
from ..session import Session
from ..tasks import Task


class Player(QObject):
    """Runs one source at a time. A result that has not been shown yet is replaced, not queued."""

    opened = Signal()
    advanced = Signal()
    """`Session.result` is new."""
    _arrived = Signal()
    _ended = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.pipeline: Pipeline | None = None
        self.spec = ""
        self.history = History()
        self._retired: list[Pipeline] = []
        self._newest: tuple[Source, Result] | None = None
        self._lock = threading.Lock()
        self._opening = Task(self, self._failed)
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._report, Qt.ConnectionType.QueuedConnection)
        session.preferences_changed.connect(self._configure)
        session.model_changed.connect(self._use_model)

    @property
    def source(self) -> Source | None:
        """What is playing."""
        return self.pipeline.source if self.pipeline else None

    @property
    def kind(self) -> SourceKind | None:
        """The kind of source that is playing."""
        return self.source.kind if self.source else None

    @property
    def path(self) -> Path | None:
        """The file or folder that is playing."""
        return Path(self.spec) if self.kind in (SourceKind.VIDEO, SourceKind.PICTURES) else None

    def settings(self) -> Settings:
        """How the preferences say to track."""
        chosen = self._session.preferences
        return Settings(
            self._session.model,
            chosen.method,
            chosen.max_faces,
            chosen.smoothing,
            chosen.field_of_view,
            chosen.min_size,
            synthesize=True,
        )

    def open(self, spec: str, box: Box | None = None) -> None:
        """Switch to a source. If it cannot be opened, the old one plays on."""
        chosen, model = self._session.preferences, self._session.model
        mode = CameraMode(*chosen.camera_size, chosen.camera_rate)
        if (index := camera_number(spec)) is not None:
            Camera.ask_permission(index)
        self._opening.run(
            lambda: open_source(spec, model, mode, patient=True),
            lambda source: self._play(spec, source, box),
        )

    def command(self, action: Callable[[Tracker], None]) -> None:
        """Have the tracker do something before its next frame."""
        if self.pipeline is not None:
            self.pipeline.command(action)

    def close(self) -> None:
        """End every thread, and finish every file."""
        self._opening.finish()
        self._retire()
        for pipeline in self._retired:
            pipeline.wait()

    def _play(self, spec: str, source: Source, box: Box | None) -> None:
        self._retire()
        if isinstance(source, Demo) and self._session.model.detector is not None:
            box = box or Box.around(source.truth(0)[0])  # its detector has not seen this backdrop
        source = source if source.kind == SourceKind.CAMERA else Playback(source)
        source.notify = self._session.said.emit
        history = self.history = History()

        def deliver(result: Result) -> None:  # on the tracking thread
            with self._lock:
                waiting, self._newest = self._newest, (source, result)
            if waiting is None:
                self._arrived.emit()
            history.add(result)

        self.spec, self._session.result = spec, None
        self.pipeline = Pipeline(
            source, self.settings(), live=True, on_result=deliver, on_end=self._ended.emit
        )
        if box is not None:
            self.command(lambda tracker: tracker.start_from(box))
        self.pipeline.start()
        self.opened.emit()

    def _retire(self) -> None:
        self._retired = [pipeline for pipeline in self._retired if not pipeline.wait(0)]
        if self.pipeline is not None:
            self.pipeline.stop()
            self._retired.append(self.pipeline)
            self.pipeline = None

    def _take(self) -> None:
        with self._lock:
            newest, self._newest = self._newest, None
        if newest and newest[0] is self.source and newest[1].settings.model is self._session.model:
            self._session.result = newest[1]
            self.advanced.emit()

    def _configure(self) -> None:
        if self.pipeline is not None:
            self.pipeline.configure(self.settings())

    def _use_model(self) -> None:
        self._configure()
        if self.kind == SourceKind.DEMO:
            self.open(DEMO)

    def _failed(self, message: str) -> None:
        self._session.warned.emit(message)
        if self.pipeline is None:
            self.open(DEMO)

    def _report(self) -> None:
        if self.pipeline is not None and (error := self.pipeline.error) is not None:
            self._retire()
            self._failed(str(error))
            if not isinstance(error, FacefitError):
                raise error
