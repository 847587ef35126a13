"""Opening and saving the model in use, so that a learned face is never lost unasked."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from ...core.model.model import Model
from ...core.model.model_file import load_model, save_model
from ...core.support.errors import FacefitError
from .session import Session
from .tasks import Task

_BUTTON = QMessageBox.StandardButton


class ModelFiles(QObject):
    """The model's way to and from disk."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._loading, self._saving = Task(self, session.warn), Task(self, session.warn)

    def use(self, path: Path | None) -> None:
        """Load a model in the background, and use it everywhere."""

        def use(model: Model) -> None:
            if self.may_discard():
                self._session.set_model(model, path)
                self._window.setWindowTitle(f"{path.name} – facefit" if path else "facefit")
                self._session.said.emit(f"Now using the model {model.card.name}")

        self._loading.run(lambda: load_model(path), use)

    def ask_and_save(self) -> None:
        """Write the model in use, in the background."""
        model = self._session.model
        if path := self._ask_path():
            self._saving.run(lambda: save_model(model, path), lambda _: self._saved(model, path))

    def may_discard(self) -> bool:
        """Whether the model in use may go. If it exists only in memory, the user is asked."""
        if (model := self._session.unsaved) is None:
            return True
        answer = QMessageBox.question(
            self._window,
            "Your learned face",
            "The face that facefit learned is only in memory. Do you want to save it first?",
            _BUTTON.Save | _BUTTON.Discard | _BUTTON.Cancel,
            _BUTTON.Save,
        )
        if answer != _BUTTON.Save or (path := self._ask_path()) is None:
            return answer == _BUTTON.Discard
        try:
            save_model(model, path)
        except FacefitError as error:
            self._session.warn(str(error))
            return False
        self._saved(model, path)
        return True

    def _ask_path(self) -> Path | None:
        return self._session.ask_save(self._window, "Save the model", "model.npz")

    def _saved(self, model: Model, path: Path) -> None:
        if self._session.unsaved is model:
            self._session.unsaved = None
        self._session.wrote(f"Wrote {path}")
