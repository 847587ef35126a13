"""Training in another process, while the window stays live."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from ..controls import Choice, button, column, flexible, label, row
from ..session import Session
from ..tasks import Command

_EFFORTS = {"Full training": 1.0, "Quick trial": 0.25}


class TrainingPanel(QWidget):
    """Runs `facefit train` on the open folder."""

    trained = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.folder: Path | None = None
        self._target = Path()
        self.command = Command(self)
        self._run = button(
            "Train…",
            "Train a model on the finished pictures, or cancel that",
            self._toggle,
            "Ctrl+T",
            primary=True,
        )
        self._effort = Choice("How long to train", _EFFORTS, lambda _: None)
        self._bar, self._stage = QProgressBar(textVisible=False), flexible(label(name="note"))
        self.log = QPlainTextEdit(
            readOnly=True, placeholderText="Fifteen finished pictures are enough to begin with."
        )
        self.log.setTabChangesFocus(True)
        self.setLayout(
            column(
                row((self._effort, 1), self._run), self._bar, self._stage, (self.log, 1), spacing=6
            )
        )
        self.command.progressed.connect(self._progress)
        self.command.spoke.connect(self.log.appendPlainText)
        self.command.ended.connect(self._ended)

    def train(self, target: Path, effort: float) -> None:
        """Begin. The user has agreed to replace `target`."""
        self._target = target
        self.log.clear()
        self._progress("Starting", 0)
        self._run.setText("Cancel")
        self.command.run(
            ["train", "--force", f"--out={target}", f"--effort={effort}", "--", self.folder]
        )

    def _toggle(self) -> None:
        if self.command.running:
            self.command.cancel()
        elif self.folder is None:
            self._session.said.emit("Open a folder of pictures first.")
        elif target := self._session.ask_save(
            self, "Save the new model as", f"{self.folder.name}.npz"
        ):
            self.train(target, self._effort.value)

    def _progress(self, stage: str, done: int) -> None:
        self._bar.setValue(done)
        self._stage.setText(stage)

    def _ended(self, succeeded: bool, line: str) -> None:
        self._run.setText("Train…")
        self._progress("Done" if succeeded else "No model was written", 100 * succeeded)
        if succeeded:
            self.trained.emit(self._target)
        else:
            self._session.warned.emit(f"Training: {line}")
