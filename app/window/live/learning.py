"""\"Learn my face\": guiding the user through some seconds of movement, and learning from them."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from ....core.model.model import Model
from ....core.tracking.result import Result
from ....core.training.personal import Trial, personalise, try_out
from ....core.training.samples import Sample
from ..session import Session
from ..tasks import Task
from .player import Player

PROMPTS = (
    ("Turn your head slowly, left and right", 50),
    ("Look up and down", 25),
    ("Talk, and smile", 35),
    ("Blink, and look around", 20),
    ("Now just move as you like", 20),
)
"""Each with its number of frames. The last one's are not learned from: they test the result."""
PERIOD = 0.075
"""Seconds between the frames that are used, so that they differ."""
CONFIDENT = 0.9


class FaceLearner(QObject):
    """Collects crops of the first face, then swaps in the new model. It writes no file."""

    changed = Signal()
    learned = Signal(object, object, object)
    """Emitted with the test frames, and the `Trial` of the old model and of the new one on them."""

    def __init__(self, session: Session, player: Player, may_discard: Callable[[], bool]) -> None:
        super().__init__(player)
        self._session, self._may_discard = session, may_discard
        self._seen: list[Sample] | None = None
        self._time, self._id, self._trained = 0.0, -1, 0.0
        self._task = Task(self, session.warn)
        self._task.ended.connect(self.changed)
        player.advanced.connect(self._collect)
        player.opened.connect(self._stop_collecting)
        session.model_changed.connect(self.cancel)

    @property
    def progress(self) -> float | None:
        """The share collected and then the share trained, or `None` while not learning."""
        if self._task.running:
            return self._trained
        return None if self._seen is None else len(self._seen) / sum(n for _, n in PROMPTS)

    @property
    def instruction(self) -> str:
        """What the user should do now."""
        count = len(self._seen or ())
        for words, n_frames in PROMPTS if self._seen is not None else ():
            if (count := count - n_frames) < 0:
                return words
        return "Learning your face…"

    def toggle(self) -> None:
        """Begin to learn the face, or cancel learning that has begun."""
        if self.progress is not None:
            self.cancel()
        elif self._may_discard():
            self._seen = []
        self.changed.emit()

    def cancel(self) -> None:
        """Forget what was collected."""
        self._task.cancel()
        self._stop_collecting()

    def _stop_collecting(self) -> None:
        self._seen = None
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
            seen.append(Sample.cut("", result.frame.image, face.points))
        if self.progress == 1:
            self._seen, self._trained, n_tests = None, 0.0, PROMPTS[-1][1]
            self._task.run(
                lambda: self._learn(result.model, seen[:-n_tests], seen[-n_tests:]), self._use
            )

    def _learn(
        self, model: Model, seen: Sequence[Sample], tests: Sequence[Sample]
    ) -> tuple[Model, Sequence[Sample], Trial, Trial]:
        """Train the personal model, and try both models out. This runs on the task's thread."""

        def tick(done: float) -> None:
            self._task.check()
            self._trained = done

        personal = personalise(model, seen, tick)
        return personal, tests, try_out(model, tests), try_out(personal, tests)

    def _use(self, outcome: tuple[Model, Sequence[Sample], Trial, Trial]) -> None:
        self._session.set_model(outcome[0], self._session.model_path, saved=False)
        self.learned.emit(*outcome[1:])
