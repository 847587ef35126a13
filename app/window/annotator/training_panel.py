"""Training in another process, while the window stays live."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from ....core.training.job import TrainingJob, run_training
from ..controls import Choice, button, column, flexible, label, row
from ..session import Session, Topic
from ..tasks import ProcessTask

_EFFORTS = {"Full training": 1.0, "Quick trial": 0.25}


class TrainingPanel(QWidget):
    """Trains a model on the open folder."""

    trained = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.folder: Path | None = None
        self.task = ProcessTask(self, self._failed)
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
        self.task.progressed.connect(self._progress)
        self.task.spoke.connect(self.log.appendPlainText)
        self.task.ended.connect(lambda: self._run.setText("Train…"))

    def train(self, folder: Path, target: Path, effort: float) -> None:
        """Begin. The user has agreed to replace `target`."""
        self.log.clear()
        self._session.outdated.emit(Topic.MODEL)
        self._progress("Starting", 0)
        self._run.setText("Cancel")
        job = TrainingJob((folder,), target, effort=effort, force=True)
        self.task.start(run_training, job, lambda _: self._succeeded(target))

    def _toggle(self) -> None:
        if self.task.running:
            self.task.cancel()
            self._progress("Cancelled", 0)
        elif self.folder is None:
            self._session.said.emit("Open a folder of pictures first.")
        elif target := self._session.ask_save(
            self, "Save the new model as", f"{self.folder.name}.npz"
        ):
            self.train(self.folder, target, self._effort.value)

    def _progress(self, stage: str, done: float) -> None:
        self._bar.setValue(round(100 * done))
        self._stage.setText(stage)

    def _succeeded(self, target: Path) -> None:
        self._progress("Done", 1)
        self.trained.emit(target)

    def _failed(self, reason: str) -> None:
        self._progress("No model was written", 0)
        self._session.warn(f"Training: {reason}", Topic.MODEL)
