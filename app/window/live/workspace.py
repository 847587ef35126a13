"""The Live workspace, put together."""

import time
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.tracking.result import Result, Timings
from ..controls import card, column, holder, row
from ..session import Session
from ..textures import TextureViews
from .learning import FaceLearner
from .panel import Panel
from .player import Player
from .recorder import Recorder
from .rolling_plots import RollingPlots
from .transport import Transport
from .video_view import VideoView

TICK_MILLISECONDS = 70
TIMING_SECONDS = 0.5


class LiveWorkspace(QWidget):
    """The video, with the textures beside it, plots below it, and the settings."""

    inspection_wanted = Signal()
    timed = Signal(str)

    def __init__(self, session: Session, may_discard_model: Callable[[], bool]) -> None:
        super().__init__()
        self.player = Player(session, self)
        self.recorder = Recorder(session, self.player, self)
        self.learner = FaceLearner(session, self.player, may_discard_model)
        self.video = VideoView(session, self.player, self.recorder, self.learner)
        self._transport = Transport(self.player)
        self._textures = TextureViews(session, vertical=True)
        self._plots = RollingPlots(session)
        self._panel = Panel(session, self.recorder, self.learner, self.inspection_wanted.emit)
        self._beside = card(self._textures, width=150, margin=8)
        self._below = holder(column(self._transport, self._plots))
        self.setLayout(
            row((column((row((self.video, 1), self._beside), 1), self._below), 1), self._panel)
        )
        self.setFocusProxy(self.video)

        self._stages: list[Timings] = []
        self._timed_at = 0.0
        self._timer = QTimer(self, interval=TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.player.advanced.connect(self._advance)
        self.player.opened.connect(self._plots.clear)
        self.player.opened.connect(lambda: self._stages.clear())

    def present(self, alone: bool) -> None:
        """Leave only the video and the textures, for an audience. The panel's keys still work."""
        self._below.setMaximumHeight(0 if alone else 1000)
        self._panel.setMaximumWidth(0 if alone else 1000)
        self._beside.setFixedWidth(280 if alone else 150)

    def shut_down(self) -> list[str]:
        """End every thread, and say what became of the recordings."""
        self._timer.stop()
        summaries = self.recorder.close()
        self.player.close()
        return summaries

    def _advance(self, result: Result) -> None:
        self._plots.add(result)
        self._stages.append(result.milliseconds)
        self._textures.show_pictures(result.syntheses[0].pictures if result.syntheses else None)

    def _tick(self) -> None:
        """What need not keep up with the frames."""
        if self.isVisible():
            self._transport.refresh()
            self._plots.redraw()
        now = time.perf_counter()
        if self._stages and now - self._timed_at > TIMING_SECONDS:
            stages = dict(zip(Timings._fields, np.median(self._stages, axis=0), strict=True))
            painted = np.array([entry for entry in self.video.painted if now - entry[0] < 2])
            rate = "–"
            if len(painted) > 1:
                rate = f"{(len(painted) - 1) / np.ptp(painted[:, 0]):.0f}"
                stages["paint"] = 1000 * np.median(painted[:, 1])
            self.timed.emit(
                f"{rate} fps   "
                + " · ".join(f"{name} {ms:.1f}" for name, ms in stages.items())
                + " ms"
            )
            self._stages, self._timed_at = [], now
