"""The window's end of the live pipeline."""

import threading
from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from ....core.geometry.box import Box
from ....core.inspection.history import History
from ....core.media.capture import CameraMode
from ....core.media.demo import Demo
from ....core.media.opening import DEMO, SourceSpec
from ....core.media.playback import Playback
from ....core.media.sources import Source, SourceKind
from ....core.pipeline.runner import Pipeline
from ....core.pipeline.stage import Stage
from ....core.review.corrections import NO_CORRECTIONS, Corrections
from ....core.support.errors import FacefitError
from ....core.tables.tracks import Tracks
from ....core.tracking.guidance import Choice, InBox
from ....core.tracking.result import Result
from ..session import Session, Topic
from ..tasks import Task


class Player(QObject):
    """Runs one source at a time, and owns the result on show.

    A result that has not been shown yet is replaced, not queued.
    """

    opened = Signal()
    advanced = Signal(object)
    """Emitted with each new `result`."""
    wiped = Signal()
    chose = Signal(object, object)
    """Emitted with a `Choice` of the user's, and the `Subject` that came of it."""
    took_neutral = Signal(int)
    """Emitted with the index of a frame that the user took as neutral."""
    _arrived = Signal()
    _ended = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.pipeline: Pipeline | None = None
        self.spec = SourceSpec(DEMO)
        self.box: Box | None = None
        """What the source's first frame starts from."""
        self.history = History()
        self.wipe = 0.5
        """Where the wipe stands, as a share of a view's width."""
        self._result: Result | None = None
        self._corrections: Corrections | None = NO_CORRECTIONS
        self._choice: Choice | None = None
        self._excuse = ""
        self._running: dict[Pipeline, ExitStack] = {}
        self._newest: tuple[Source, Result] | None = None
        self._lock = threading.Lock()
        self._opening = Task(self, self._failed)
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._report, Qt.ConnectionType.QueuedConnection)
        session.preferences_changed.connect(self._configure)
        session.model_changed.connect(self._use_model)
        session.effect_changed.connect(self._use_effect)

    @property
    def result(self) -> Result | None:
        """The frame on show. It is always of the model in use."""
        result = self._result
        return result if result and result.model is self._session.model else None

    @property
    def source(self) -> Source | None:
        """What is playing."""
        return self.pipeline.source if self.pipeline else None

    @property
    def kind(self) -> SourceKind | None:
        """The kind of source that is playing."""
        return self.source.kind if self.source else None

    @property
    def corrections(self) -> Corrections:
        """What an export must honour. Of anything but a video, that is only the last choice."""
        if self._corrections is None:
            raise FacefitError("The video's corrections are still being read.")
        subject = self._result.chosen if self._result and not self.spec.is_video else None
        return Corrections(subject) if subject else self._corrections

    def use_tracks(self, tracks: Tracks | None, corrections: Corrections | None) -> None:
        """Play back the frames that `tracks` cover. The corrections are `None` until known."""
        self._corrections = corrections
        if self.pipeline is not None:
            self.pipeline.call(Stage.use_tracks, tracks, corrections or NO_CORRECTIONS)

    def open(self, text: str, box: Box | None = None, rate: float | None = None) -> None:
        """Switch to a source. If it cannot be opened, the old one plays on."""
        chosen, model = self._session.preferences, self._session.model
        spec = SourceSpec(text, CameraMode(*chosen.camera_size, rate or chosen.camera_rate), rate)
        spec.ask_permission()
        self._opening.run(
            lambda: spec.open(model, patient=True), lambda source: self._play(spec, source, box)
        )

    def fall_back(self, reason: str) -> None:
        """Play the demo, and say why for as long as it plays."""
        self._excuse = reason
        self.open(DEMO)

    def seek(self, index: int, *, pause: bool = False) -> None:
        """Go to a frame of a file."""
        if isinstance(playback := self.source, Playback):
            playback.paused |= pause
            playback.seek(index)

    def request(self, choice: Choice) -> None:
        """Have the tracker follow what the user chose."""
        if self.pipeline is not None:
            self._choice = choice
            self.pipeline.call(Stage.choose, choice)

    def set_neutral(self) -> None:
        """Take the present face and pose as neutral."""
        if self.pipeline is not None and self._result is not None:
            self.pipeline.call(Stage.set_neutral)
            self._session.said.emit("This face and pose are now neutral")
            self.took_neutral.emit(self._result.frame.index)

    def move_wipe(self, share: float) -> None:
        """Move the wipe in every view."""
        self.wipe = min(max(share, 0.0), 1.0)
        self.wiped.emit()

    def close(self) -> None:
        """End every thread, and finish every file."""
        self._opening.finish()
        self._retire()
        for stack in self._running.values():
            stack.close()

    def _play(self, spec: SourceSpec, source: Source, box: Box | None) -> None:
        self._retire()
        session = self._session
        if isinstance(source, Demo) and session.model.detector is not None:
            box = box or Box.around(source.truth(0)[0])  # its detector has not seen this backdrop
        source = source if source.kind == SourceKind.CAMERA else Playback(source)
        source.notify = session.said.emit
        source.on_problem = partial(session.warn, topic=Topic.SOURCE)
        session.outdated.emit(Topic.SOURCE)
        if self._excuse and spec.text == DEMO:
            session.warn(self._excuse, Topic.SOURCE)
        self._excuse = ""
        history = self.history = History()

        def deliver(result: Result) -> None:  # on the tracking thread
            history.add(result)  # first, so that Inspect finds every frame that has been shown
            with self._lock:
                waiting, self._newest = self._newest, (source, result)
            if waiting is None:
                self._arrived.emit()

        self.spec, self.box, self._result = spec, box, None
        self._corrections, self._choice = NO_CORRECTIONS, None
        stage = Stage(
            session.model,
            session.preferences.tracking,
            stills=source.kind == SourceKind.PICTURES,
            is_paused=lambda: source.paused,
            synthesize=True,
        )
        self.pipeline = Pipeline(
            source, stage, live=True, on_result=deliver, on_end=self._ended.emit
        )
        self._use_effect()
        if box is not None:
            stage.choose(InBox(box))
        self._running[self.pipeline] = stack = ExitStack()
        stack.enter_context(self.pipeline)
        self.opened.emit()

    def _retire(self) -> None:
        """Stop the pipeline without waiting for it, and clear away those that have ended."""
        for ended in [pipeline for pipeline in self._running if pipeline.wait(0)]:
            self._running.pop(ended).close()
        if self.pipeline is not None:
            self.pipeline.stop()
            self.pipeline = None

    def _take(self) -> None:
        with self._lock:
            newest, self._newest = self._newest, None
        if newest and newest[0] is self.source and newest[1].model is self._session.model:
            before, self._result = self._result and self._result.chosen, newest[1]
            self.advanced.emit(self._result)
            if self._choice and (chosen := self._result.chosen) and chosen is not before:
                self.chose.emit(self._choice, chosen)

    def _configure(self) -> None:
        if self.pipeline is not None:
            self.pipeline.call(
                Stage.configure, self._session.model, self._session.preferences.tracking
            )

    def _use_effect(self) -> None:
        if self.pipeline is not None:
            self.pipeline.call(Stage.use_effect, self._session.effect)

    def _use_model(self) -> None:
        self._configure()
        if self.kind == SourceKind.DEMO:
            self.open(DEMO)

    def _failed(self, message: str) -> None:
        if self.pipeline is None:
            self.fall_back(message)
        else:
            self._session.warn(message)

    def _report(self) -> None:
        if self.pipeline is not None and (error := self.pipeline.error) is not None:
            self._retire()
            self._failed(str(error))
            if not isinstance(error, FacefitError):
                raise error
