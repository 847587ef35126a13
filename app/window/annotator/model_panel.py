"""Training on the open folder in another process, judging the model, and exporting the shapes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from ....core.datasets.annotations import read_dataset
from ....core.datasets.conversion import SUFFIXES, convert
from ....core.datasets.dataset import Dataset, summarise
from ....core.datasets.scheme_file import find_scheme
from ....core.training.evaluation import Evaluation, evaluate
from ....core.training.job import Trained, TrainingJob, run_training
from ..controls import Choice, button, column, flexible, label, row
from ..session import Session, Topic
from ..tasks import ProcessTask, Task
from .errors_dialog import ErrorsDialog

_EFFORTS = {"Full training": 1.0, "Quick trial": 0.25}
_EXPORTS = {
    "TPS": "tps",
    "COCO": "coco",
    "Procrustes CSV": "procrustes",
    "CSV": "csv",
    "dlib XML": "xml",
}


class ModelPanel(QWidget):
    """Trains a model on the pictures in `folder`, and shows its errors."""

    trained = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.folder: Path | None = None
        self.task, self._reading = ProcessTask(self, self._failed), Task(self, session.warn)
        self._exporting = Task(self, session.warn)
        self._held_out: tuple[Path, Path, Trained] | None = None
        self.errors = ErrorsDialog(self, session)
        self._run = button(
            "Train…",
            "Train a model on the finished pictures, or cancel that",
            self._toggle,
            "Ctrl+T",
        )
        self._effort = Choice("How long to train", _EFFORTS, lambda _: None)
        self.format = Choice("The format to export", _EXPORTS, lambda _: None)
        export = button(
            "Export…", "Write the finished shapes for other programs", self._export, "E"
        )
        judge = button(
            "How good is the model?",
            "Show the errors of the model in use on this folder",
            self._judge,
            "G",
        )
        for action in (self._run, export):
            action.setFixedWidth(76)
        self._bar, self._stage = QProgressBar(textVisible=False), flexible(label(name="note"))
        self.log = QPlainTextEdit(readOnly=True)
        self.log.setTabChangesFocus(True)
        self.log.setFixedHeight(64)
        self.log.textChanged.connect(lambda: self.log.setVisible(bool(self.log.toPlainText())))
        for part in (self._bar, self._stage, self.log):
            part.hide()
        training = row((self._effort, 1), self._run, spacing=5)
        exporting = row((self.format, 1), export, spacing=5)
        self.setLayout(
            column(training, self._bar, self._stage, self.log, judge, exporting, spacing=5)
        )
        self.task.progressed.connect(self._progress)
        self.task.spoke.connect(self.log.appendPlainText)
        self.task.ended.connect(self._ended)

    def train(self, folder: Path, target: Path, effort: float) -> None:
        """Begin. The user has agreed to replace `target`."""
        self.log.clear()
        self._session.outdated.emit(Topic.MODEL)
        job = TrainingJob((folder,), target, effort=effort, force=True)
        self.task.start(run_training, job, partial(self._succeeded, folder, target))
        self._progress("Starting", 0)
        self._run.setText("Cancel")

    def _toggle(self) -> None:
        if self.task.running:
            self.task.cancel()
        elif (folder := self._open_folder()) and (
            target := self._session.ask_save(self, "Save the new model as", f"{folder.name}.npz")
        ):
            self.train(folder, target, self._effort.value)

    def _judge(self) -> None:
        """The trial fits of the last training, if it made this model, or else fits made now."""
        session, folder = self._session, self._open_folder()
        if self._held_out and self._held_out[:2] == (folder, session.model_path):
            self._show_trial(self._held_out[2])
        elif folder:
            model, methods = session.model, [session.preferences.method]
            session.said.emit("Fitting the finished pictures…")
            self._reading.run(
                lambda: evaluate(
                    model, read_dataset([folder]), methods, progress=lambda _: Task.check()
                ),
                self._show_fits,
            )

    def _show_fits(self, evaluation: Evaluation) -> None:
        self._session.said.emit("")
        words = evaluation.training_note() or "The model was not trained on any of these pictures."
        self.errors.show_evaluation(evaluation, words)

    def _show_trial(self, trained: Trained) -> None:
        if trained.evaluation:
            self.errors.show_evaluation(trained.evaluation, f"Measured on {trained.held_out}.")

    def _export(self) -> None:
        session, to = self._session, self.format.value
        if (folder := self._open_folder()) is None:
            return
        if out := session.ask_save(self, "Export the shapes", f"{folder.name}-{to}{SUFFIXES[to]}"):

            def done(written: Dataset) -> None:
                summary = summarise(len(written.annotations), written.problems)
                session.wrote(f"{summary}; wrote {out}" if written.annotations else summary)

            self._exporting.run(
                lambda: convert(
                    read_dataset([folder]), to, out, scheme_file=find_scheme([folder]), force=True
                ),
                done,
            )

    def _open_folder(self) -> Path | None:
        if self.folder is None:
            self._session.said.emit("Open a folder of pictures first.")
        return self.folder

    def _progress(self, stage: str, done: float) -> None:
        self._bar.setValue(round(100 * done))
        self._stage.setText(stage)
        self._bar.show()
        self._stage.show()

    def _ended(self) -> None:
        self._run.setText("Train…")
        self._bar.hide()
        self._stage.hide()

    def _succeeded(self, folder: Path, target: Path, trained: Trained) -> None:
        self._held_out = folder, target, trained
        self._session.update(specimens=(str(target), str(folder)))
        self.trained.emit(target)
        if self.isVisible():
            self._show_trial(trained)

    def _failed(self, reason: str) -> None:
        self._session.warn(f"Training wrote no model: {reason}", Topic.MODEL)
