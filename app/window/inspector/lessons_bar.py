"""The lessons, and what to watch in the one on show."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ....core.inspection.lessons import LESSONS, Lesson
from ....core.inspection.traced_fit import Inspection
from ..controls import button, label, row
from ..tasks import Task
from .state import InspectorState


class LessonsBar(QWidget):
    """A lesson is set up on the picture as it was opened, so one does not spoil the next."""

    began = Signal(object)
    """Emitted with the `Lesson` that begins, or with `None` when another picture is opened."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__()
        self._state, self._task = state, Task(self, state.session.warn)
        self._buttons = {
            lesson: button(
                lesson.title, lesson.watch, partial(self.begin, lesson), str(key), checkable=True
            )
            for key, lesson in enumerate(LESSONS, 1)
        }
        self._current: Lesson | None = None
        self.setLayout(row(label("Lessons", "note"), *self._buttons.values(), spacing=5))
        state.loaded.connect(self._task.cancel)
        state.loaded.connect(lambda: self._mark(None))
        self._task.ended.connect(self._check)

    def begin(self, lesson: Lesson) -> None:
        """Set a lesson up, in the background."""
        opened = self._state.opened
        self._task.run(lambda: lesson.on(opened), partial(self._show, lesson))

    def _show(self, lesson: Lesson, inspection: Inspection) -> None:
        self._state.show(inspection)
        self._mark(lesson)

    def _mark(self, lesson: Lesson | None) -> None:
        self._current = lesson
        self._check()
        self.began.emit(lesson)

    def _check(self) -> None:
        for lesson, choice in self._buttons.items():
            choice.setChecked(lesson is self._current)
