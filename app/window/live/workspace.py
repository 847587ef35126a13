"""The Live workspace, put together."""

import time
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.tracking.result import Result, Timings
from ....core.training.personal import Trial
from ....core.training.samples import Sample
from ..controls import collapse, column, holder, row
from ..session import Session
from ..textures import TextureViews
from .face_panel import FacePanel
from .learned_dialog import LearnedDialog
from .learning import FaceLearner
from .panel import Panel
from .player import Player
from .recorder import Recorder
from .review import Review
from .review_bar import ReviewBar
from .sending import Sending, SendingControls
from .stage_view import OutputWindow
from .transport import Transport
from .video_view import VideoView
lazy from .plots import Plots

TICK_MILLISECONDS = 70
TIMING_SECONDS = 0.5


class LiveWorkspace(QWidget):
    """The video, with its settings beside it, and plots below it if wanted."""

    inspection_wanted = Signal()
    timed = Signal(str)

    def __init__(self, session: Session, may_discard_model: Callable[[], bool]) -> None:
        super().__init__()
        self._session = session
        self.player = Player(session, self)
        self.recorder = Recorder(session, self.player, self)
        self.learner = FaceLearner(session, self.player, may_discard_model)
        self.sending = Sending(session, self.player)
        self.review = Review(session, self.player)
        self.video = VideoView(
            session, self.player, self.recorder, self.learner, self.sending, self.review
        )
        self.review_bar = ReviewBar(session, self.player, self.review, self.video)
        self.face_panel = FacePanel(session, self.player)
        self.sending_controls = SendingControls(session, self.sending)
        self._transport = Transport(self.player)
        self._textures = TextureViews(session, brief=True)
        self._plots: Plots | None = None
        self.panel = Panel(
            session,
            self.recorder,
            self.learner,
            self._textures,
            self.sending_controls,
            self.player.set_neutral,
            self.inspection_wanted.emit,
        )
        self._strips = column(self._transport, self.review_bar)
        self._below = holder(self._strips)
        self.output = OutputWindow(session, self.player)
        self._layouts = [row((self.video, 1), self.face_panel)]
        self._layouts.append(column((self._layouts[-1], 1), self._below))
        self._layouts.append(row((self._layouts[-1], 1), self.panel))
        self.setLayout(self._layouts[-1])
        self.setFocusProxy(self.video)

        self._stages: list[Timings] = []
        self._timed_at = 0.0
        self._timer = QTimer(self, interval=TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.player.advanced.connect(self._advance)
        self.player.opened.connect(lambda: self._stages.clear())
        self.review.changed.connect(lambda: self._transport.show_slider(not self.review.is_active))
        self.learner.learned.connect(self._show_learned)
        for signal in (
            session.preferences_changed,
            session.presenting_changed,
            session.model_changed,
        ):
            signal.connect(self._arrange)
        self._arrange()

    def _arrange(self) -> None:
        if self._session.preferences.plots and self._plots is None:
            self._plots = Plots(self._session)
            self._strips.addWidget(self._plots)
            self.player.opened.connect(self._plots.clear)
        if self._plots:
            self._plots.setVisible(self._session.preferences.plots)
        self.face_panel.setVisible(
            self._session.preferences.face_panel and self._session.model.is_face68
        )
        for part in (self._below, self.panel):
            collapse(part, self._session.presenting)
        for layout in self._layouts:
            layout.setSpacing(0 if self._session.presenting else 8)

    def _show_learned(self, frames: Sequence[Sample], before: Trial, after: Trial) -> None:
        LearnedDialog(self, self._session, frames, before, after).show()

    def shut_down(self) -> list[str]:
        """End every thread, and say what became of the recordings."""
        self._timer.stop()
        self.output.close()
        self.sending.stop_all()
        summaries = self.recorder.close()
        self.review.close()
        self.player.close()
        return summaries

    def _advance(self, result: Result) -> None:
        if self._plots and self._plots.isVisible() and not self.review.is_active:
            self._plots.add(result)
        self._stages.append(result.milliseconds)

    def _tick(self) -> None:
        """What need not keep up with the frames."""
        if self.isVisible():
            self._transport.refresh()
        tracks, source, result = self.review.tracks, self.player.source, self.player.result
        if self._plots and self._plots.isVisible():
            if tracks and source and result:
                span = self.review_bar.timeline.span
                self._plots.redraw_span(tracks, span, result.frame.index, source.rate)
            else:
                self._plots.redraw()
        if self._textures.isVisible() and result:
            self._textures.show_pictures(
                result.rendering.syntheses[0].pictures if result.rendering.syntheses else None
            )
        now = time.perf_counter()
        if self._stages and now - self._timed_at > TIMING_SECONDS:
            stages = dict(zip(Timings._fields, np.median(self._stages, axis=0), strict=True))
            painted = np.array([entry for entry in self.video.painted if now - entry[0] < 2])
            rate = "–"
            if len(painted) > 1:
                rate = f"{(len(painted) - 1) / np.ptp(painted[:, 0]):.0f}"
                stages["paint"] = 1000 * np.median(painted[:, 1])
            times = " · ".join(f"{name} {ms:.1f}" for name, ms in stages.items())
            self.timed.emit(f"{rate} fps" + f"   {times} ms" * self._session.preferences.plots)
            self._stages, self._timed_at = [], now
