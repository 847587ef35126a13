"""The Inspect workspace, put together."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from ....core.inspection.history import PastFit
from ....core.inspection.lessons import Lesson
from ....core.support.files import OverwriteGuard
from ....core.tracking.result import Result
from ...drawing.trace_export import export_trace, trace_paths
from ..controls import (
    STRETCH,
    Slider,
    button,
    card,
    check,
    collapse,
    column,
    holder,
    label,
    row,
    shortcut,
)
from ..session import PICTURES, Session, Topic
from ..tasks import Task
from .basin_panel import BasinPanel
from .compare_panel import ComparePanel
from .evidence_panel import EvidencePanel
from .fit_view import FitView
from .lessons_bar import LessonsBar
from .matching_panel import MatchingPanel
from .options_bar import OptionsBar
from .plots_panel import PlotsPanel
from .response_panel import ResponsePanel
from .scenes import demo_inspection, live_inspection, past_inspection, picture_inspection
from .state import InspectorState
from .verdict_bar import VerdictBar
from .warp_panel import WarpPanel

STEP_MILLISECONDS = 600
PLAY_MILLISECONDS, FASTEST_MILLISECONDS = 7000, 340
"""A fit of many steps is played faster, so as to take about this long."""
_PANELS = {
    "Evidence": EvidencePanel,
    "Plots": PlotsPanel,
    "Matching": MatchingPanel,
    "Warp": WarpPanel,
    "Prediction": ResponsePanel,
    "Compare": ComparePanel,
    "Basin": BasinPanel,
}


class InspectorWorkspace(QWidget):
    """The fit on the left, and one view of it on the right."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.state = state = InspectorState(
            session, demo_inspection(session.model, session.preferences.method)
        )
        self._past_fits: Sequence[PastFit] = ()
        self._loading = Task(self, session.warn)
        self._saving = Task(self, session.warn)
        self.view, self.tabs = FitView(state), QTabWidget()
        for name, panel in _PANELS.items():
            self.tabs.addTab(holder(column(panel(state), margin=4)), name)

        self._timer = QTimer(self)
        self._timer.timeout.connect(self._play_on)
        self._play = button("Play", "Play the fit slowly", self._toggle_play, "K", checkable=True)
        self._step = Slider("Step", "Scrub through the fit", (0, 1, 1))
        self._step.moved.connect(lambda index: state.go_to(int(index)))
        self.history = Slider(
            "Frames ago", "Go back through the last five seconds of tracking", (0, 0, 1)
        )
        self.history.moved.connect(self._recall)
        self._loss = button(
            "Last loss", "Go to the frame in which the face was last lost", self._recall_loss, "L"
        )
        self._past = holder(row((self.history, 1), self._loss))
        self._past.hide()
        self.lessons = LessonsBar(state)
        stepping = row(
            self._play,
            button("‹", "One step back", lambda: state.go_to(state.index - 1), ","),
            button("›", "One step on", lambda: state.go_to(state.index + 1), "."),
            (self._step, 1),
            check(
                "Model",
                "Draw the synthesized face at each step",
                self.view.show_model,
                "M",
                on=True,
            ),
            button(
                "Reset start",
                "Put the start back",
                lambda: state.move_start(state.original_start),
                "R",
            ),
            spacing=6,
        )
        top = row(
            self.lessons,
            STRETCH,
            button("Open picture…", "Inspect a picture", self._ask_picture, "O"),
            button("Export…", "Write a strip, an animation and the numbers", self._ask_export, "E"),
            spacing=6,
        )
        self._watch, self.verdict = label(wrap=True), VerdictBar(state)
        self._watch.hide()
        self._chrome = (
            holder(top),
            holder(column(stepping, self._past)),
            holder(column(card(OptionsBar(state)), (card(self.tabs, margin=6), 1))),
        )
        above, below, beside = self._chrome
        fit = column(self._watch, (self.view, 1), self.verdict, below)
        self.setLayout(column(above, (row((fit, 1), (beside, 1)), 1)))
        self.lessons.began.connect(self._teach)
        session.presenting_changed.connect(self._arrange)
        self._arrange()
        shortcut(self.view, "]", lambda: self._pick_on(1), "Pick the next landmark")
        shortcut(self.view, "[", lambda: self._pick_on(-1), "Pick the previous landmark")
        shortcut(
            self.view,
            "T",
            lambda: self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % len(_PANELS)),
            "Show the next tab",
        )
        self.setFocusProxy(self.view)
        state.changed.connect(self._refresh)
        session.model_changed.connect(self._use_model)
        self._refresh()

    def freeze(self, result: Result, past_fits: Sequence[PastFit]) -> None:
        """Inspect a live frame, with the frames that led up to it."""
        self._remember(past_fits)
        if result.attempt is None and past_fits:
            self._recall(0)
        else:
            self.state.load(live_inspection(result))

    def open_picture(self, path: Path) -> None:
        """Inspect a picture, once it has been read and searched."""
        self._session.outdated.emit(Topic.ACTION)
        model, method = self._session.model, self.state.inspection.method
        detector = self._session.detector
        self._remember(())
        self._loading.run(
            lambda: picture_inspection(model, method, detector, path), self.state.load
        )

    def export(self, folder: Path) -> None:
        """Write the fit's files under a name that is not taken."""
        inspection = self.state.inspection
        stems = (f"{inspection.method}-{number}" for number in range(1, 10**6))
        stem = next(
            stem for stem in stems if not any(path.exists() for path in trace_paths(folder, stem))
        )
        with self._session.reporting():
            OverwriteGuard((), force=False).claim(trace_paths(folder, stem))
            self._saving.run(
                lambda: export_trace(inspection, folder, stem),
                lambda _: self._session.wrote(f"Wrote {stem}-* to {folder}"),
            )

    def hideEvent(self, _: QHideEvent) -> None:
        self._play.setChecked(False)
        self._timer.stop()

    def _remember(self, past_fits: Sequence[PastFit]) -> None:
        self._loading.cancel()
        self._past_fits = past_fits[::-1]
        self.history.set_range(0, max(len(past_fits) - 1, 0))
        self.history.show_value(0)
        self._past.setVisible(len(past_fits) > 1)
        self._loss.setEnabled(self._last_loss() is not None)

    def _last_loss(self) -> int | None:
        pairs = enumerate(pairwise(self._past_fits))
        return next((ago for ago, (now, before) in pairs if before.held and not now.held), None)

    def _recall(self, ago: float) -> None:
        if self._past_fits:
            self.state.load(past_inspection(self._past_fits[int(ago)]))

    def _recall_loss(self) -> None:
        self.history.show_value(self._last_loss() or 0)
        self._recall(self.history.value)

    def _use_model(self) -> None:
        self._remember(())
        self.state.load(demo_inspection(self._session.model, self.state.inspection.method))

    def _ask_picture(self) -> None:
        if path := self._session.ask_open(self, "Inspect a picture", PICTURES):
            self.open_picture(path)

    def _ask_export(self) -> None:
        if folder := self._session.ask_folder(self, "Export the fit to"):
            self.export(folder)

    def _pick_on(self, step: int) -> None:
        picked = self.state.picked
        self.state.pick(
            0 if picked is None else (picked + step) % self.state.inspection.model.shape.n_points
        )

    def _toggle_play(self) -> None:
        self._timer.stop()
        if self._play.isChecked():
            if self.state.index >= self.state.inspection.last:
                self.state.go_to(0)
            each = PLAY_MILLISECONDS // len(self._taken_steps())
            self._timer.start(min(max(each, FASTEST_MILLISECONDS), STEP_MILLISECONDS))

    def _play_on(self) -> None:
        """Steps that were refused are passed over, since the fit never went there."""
        later = [index for index in self._taken_steps() if index > self.state.index]
        if later:
            self.state.go_to(later[0])
        if len(later) < 2:
            self._play.setChecked(False)
            self._timer.stop()

    def _taken_steps(self) -> list[int]:
        return [index for index, step in enumerate(self.state.inspection.steps) if step.accepted]

    def _teach(self, lesson: Lesson | None) -> None:
        self._watch.setVisible(lesson is not None)
        self._play.setChecked(lesson is not None and self.isVisible())
        if lesson is not None:
            self._watch.setText(lesson.watch)
            self.tabs.setCurrentIndex(
                [*_PANELS].index("Compare" if lesson.compares else "Evidence")
            )
        self._toggle_play()

    def _arrange(self) -> None:
        for part in self._chrome:
            collapse(part, self._session.presenting)
        self._watch.setStyleSheet(f"font-size: {22 if self._session.presenting else 13}px")

    def _refresh(self) -> None:
        self._step.set_range(0, len(self.state.inspection.steps) - 1)
        self._step.show_value(self.state.index)
