"""Tracking a folder of videos, with a table from which any of them opens for review."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QMessageBox,
    QProgressBar,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.media.opening import SourceSpec
from ...core.pipeline.export import Export, ExportReport
from ...core.pipeline.study import Study
from ...core.support.errors import require
from ...core.support.files import FileExists, OverwriteGuard
from ...core.support.monitor import Monitor
from ...core.tables.summary import Summary
from ..drawing.timeline import clock
from .controls import button, column, flexible, label, row
from .session import Session
from .tasks import Task

_HEADINGS = (
    "Video",
    "Face",
    "Length",
    "Tracked",
    "Covered",
    "Blinks/min",
    "Yaw",
    "Pitch",
    "Roll",
    "Problem",
)


class StudyDialog(QDialog):
    """Tracks a folder of videos. Closing the dialog keeps its rows, and tracking goes on."""

    _progressed = Signal(int)
    _reported = Signal(object, object)

    def __init__(self, parent: QWidget, session: Session, play: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._session, self._play = session, play
        self.task = Task(self, session.warn)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setWordWrap(True)
        self.table.setHeaderLabels(_HEADINGS)
        self.table.itemActivated.connect(self._review)
        self._bar, self.status = QProgressBar(textVisible=False), flexible(label(name="note"))
        self._stop = button(
            "Stop", "Stop tracking. What was written stays readable", self.task.cancel
        )
        another = button("Another folder…", "Track another folder of videos", self.ask)
        review = button(
            "Review",
            "Open the selected video",
            lambda: self._review(self.table.currentItem()),
            primary=True,
        )
        self.setLayout(
            column(
                (self.table, 1),
                self._bar,
                row((self.status, 1), self._stop, another, review),
                margin=12,
            )
        )
        self.setWindowTitle("A folder of videos")
        self.resize(1100, 420)
        self._progressed.connect(self._bar.setValue)
        self._reported.connect(self._add)
        self.task.ended.connect(self._ended)

    def open_or_ask(self) -> None:
        """Show the last study, or ask for one."""
        if self.task.running or self.table.topLevelItemCount():
            self.show()
        else:
            self.ask()

    def ask(self, folder: Path | None = None) -> None:
        """Ask which folder to track, unless it is given, and where the results go."""
        session = self._session
        with session.reporting():
            require(not self.task.running, "A folder of videos is being tracked already.")
            if not (folder := folder or session.ask_folder(self, "Track a folder of videos")):
                return
            source = SourceSpec(str(folder))
            require(source.videos(), f"{folder}: no videos in or below this folder")
            if out := session.ask_folder(self, "Write the results into"):
                self._start(
                    Export(source, session.model, session.preferences.tracking),
                    out,
                )

    def _start(self, like: Export, out: Path) -> None:
        def plan(*, force: bool) -> Study:
            guard = OverwriteGuard(filter(None, [self._session.model_path]), force=force)
            return Study.plan([like.source.text], out, like, guard).with_saved_corrections()

        try:
            study = plan(force=False)
        except FileExists:
            answer = QMessageBox.question(
                self, "Replace?", "That folder has results for these videos. Replace them?"
            )
            if answer != QMessageBox.StandardButton.Yes:
                return
            study = plan(force=True)

        def work() -> None:
            progress = lambda _, done: self._progressed.emit(round(100 * done))  # noqa: E731
            study.run(Monitor(progress, cancelled=Task.cancellation()), self._reported.emit)

        self.table.clear()
        self._stop.setEnabled(True)
        self.status.setText(f"Tracking {len(study.exports)} videos…")
        self.task.run(
            work,
            lambda _: self.status.setText(
                f"Wrote {study.summary}. Double-click a row to review it."
            ),
        )
        self.show()

    def _ended(self) -> None:
        self._stop.setEnabled(False)
        if self.status.text().startswith("Tracking"):
            self.status.setText("Stopped before the end.")

    def _add(self, export: Export, report: ExportReport) -> None:
        for summary in report.summaries:
            problem = summary.problem.replace(f"{export.source.text}: ", "")
            item = QTreeWidgetItem(self.table, _cells(summary._replace(problem=problem)))
            item.setData(0, Qt.ItemDataRole.UserRole, export.source.text)
        for index in range(len(_HEADINGS) - 1):
            self.table.resizeColumnToContents(index)

    def _review(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self._play(item.data(0, Qt.ItemDataRole.UserRole))
            self.hide()


def _cells(summary: Summary) -> list[str]:
    def shown(form: Callable[..., str], *values: float | None) -> str:
        return "–" if None in values else form(*values)

    video, face, duration, tracked, covered, _, blink_rate, *ranges, problem = summary
    return [
        video,
        shown(str, face),
        shown(clock, duration),
        shown("{:.0%}".format, tracked),
        shown("{:.0%}".format, covered),
        shown("{:.1f}".format, blink_rate),
        *(
            shown("{:z.0f}° to {:z.0f}°".format, *ranges[k : k + 2])
            for k in range(0, len(ranges), 2)
        ),
        problem,
    ]
