"""\"Learn my face\": a personal texture model from a few seconds of confident tracking."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from ....core.model.model import Model
from ....core.statistics.synthesis import Synthesis
from ....core.tracking.result import Result
from ....core.training.personal import personalise
from ..session import Session
from ..tasks import Task
from .player import Player

N_FRAMES = 120
PERIOD = 0.06
"""Seconds between the frames that are used, so that they differ."""
CONFIDENT = 0.9


class FaceLearner(QObject):
    """Collects the first face's textures, then swaps in the new model. It writes no file."""

    changed = Signal()

    def __init__(self, session: Session, player: Player, may_discard: Callable[[], bool]) -> None:
        super().__init__(player)
        self._session, self._may_discard = session, may_discard
        self._seen: list[Synthesis] | None = None
        self._time, self._id = 0.0, -1
        self._task = Task(self, session.warn)
        player.advanced.connect(self._collect)
        player.opened.connect(self.cancel)
        session.model_changed.connect(self.cancel)

    @property
    def progress(self) -> float | None:
        """The share collected, or `None` while not learning."""
        return None if self._seen is None else len(self._seen) / N_FRAMES

    def toggle(self) -> None:
        """Begin or cancel."""
        self._seen = [] if self._seen is None and self._may_discard() else None
        self.changed.emit()

    def cancel(self) -> None:
        """Forget what was collected."""
        self._seen = None
        self._task.cancel()
        self.changed.emit()

    def _collect(self, result: Result) -> None:
        if (seen := self._seen) is None or not result.faces:
            return
        face, timestamp = result.faces[0], result.frame.timestamp
        if face.id != self._id:
            self._id = face.id
            seen.clear()
        if face.confidence >= CONFIDENT and abs(timestamp - self._time) >= PERIOD:
            self._time = timestamp
            seen.append(replace(result.syntheses[0]))  # without the pictures that it has cached
        if len(seen) == N_FRAMES:
            self._seen = None
            self._task.run(lambda: personalise(result.model, seen), self._use)
            self.changed.emit()

    def _use(self, model: Model) -> None:
        self._session.set_model(model, self._session.model_path, saved=False)
        self._session.said.emit(
            "Learned your face. It is kept only in memory, unless you choose Model > Save model as."
        )
