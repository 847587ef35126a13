"""The frame, its overlays, and the tracker's state."""

import time
from collections import deque

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor

from ....core.fitting.methods import Method
from ....core.geometry.box import Box
from ....core.support.arrays import Points
from ....core.tracking.guidance import AtPoint, InBox, NextToTheRight
from ....core.tracking.result import Result
from ....core.tracking.tracker import State
from ...drawing.colours import ORANGE, SKY, WHITE, YELLOW
from ...drawing.overlay import SYNTHETIC
from ...drawing.sketch import Sketch
from ...names import METHOD_NAMES
from ...overlays import View
from ..controls import shortcut
from ..session import Session
from .learning import FaceLearner
from .pinned_points import PinnedPoints
from .player import Player
from .recorder import CSV, VIDEO, Recorder
from .review import Review
from .sending import Sending
from .stage_view import StageView

_STATE_COLOURS = {State.TRACKING: SKY, State.LOST: ORANGE, State.SEARCHING: WHITE}
MIN_BOX = 12
WIPE_STEP = 0.02


class VideoView(StageView):
    """A click chooses a face. A drag draws a box to start from, or moves the wipe.

    In a video, a face's points can be dragged instead.
    """

    dragging_changed = Signal()

    def __init__(
        self,
        session: Session,
        player: Player,
        recorder: Recorder,
        learner: FaceLearner,
        sending: Sending,
        review: Review,
    ) -> None:
        super().__init__(session, player, zoomable=True)
        self._recorder, self._learner, self._sending = recorder, learner, sending
        self._review, self._pins = review, PinnedPoints(session, player, review)
        self.is_dragging_points = False
        self._band: list[Points] = []
        self.painted: deque[tuple[float, float, float]] = deque(maxlen=120)
        """For recent frames: when each was painted, how long that took, and its age by then."""
        self._last_frame: object = None
        self.setAccessibleName("Video")
        shortcut(self, "N", lambda: player.request(NextToTheRight()), "Track the next face")
        shortcut(self, "G", self._start_in_the_middle, "Start on what fills two thirds of the view")
        for signal in (recorder.changed, learner.changed, sending.changed, review.changed):
            signal.connect(self.refresh)
        for signal in (player.opened, session.model_changed):
            signal.connect(lambda: self.drag_points(False))

    def drag_points(self, wanted: bool) -> None:
        """Pause and show points that can be dragged, or go back to drawing boxes."""
        self.is_dragging_points = wanted
        self._pins.grab(None)
        if wanted and (result := self.player.result):
            self.player.seek(result.frame.index, pause=True)
        self.dragging_changed.emit()
        self.update()

    def paint(self, sketch: Sketch) -> None:
        if (result := self.player.result) is None:
            return
        began = time.perf_counter()
        if self.is_dragging_points:  # the model's face would hide what the points must lie on
            sketch.picture(result.frame.image)
            self._pins.draw(sketch)
        else:
            super().paint(sketch)
        if len(self._band) == 2:
            sketch.outline(Box.around(np.array(self._band)).corners, YELLOW, dashed=True)
        sketch.badges(10, self._badges(result))
        if (progress := self._learner.progress) is not None:
            self._draw_guide(sketch, self._learner.instruction, progress)
        if result.frame is not self._last_frame:
            self._last_frame, now = result.frame, time.perf_counter()
            self.painted.append((now, now - began, now - result.frame.taken_at))

    def _badges(self, result: Result) -> dict[str, str]:
        if self.session.presenting:
            badges = {METHOD_NAMES[Method(result.settings.method)]: WHITE}
        else:
            confidences = "  ".join(f"{face.confidence:.2f}" for face in result.faces[:4])
            state = f"● {result.state.capitalize()}  {confidences}".strip()
            badges = (
                {"Excluded": WHITE} if result.is_excluded else {state: _STATE_COLOURS[result.state]}
            )
            if (tracks := self._review.tracks) and not tracks.covers(result.frame.index):
                badges["Preview: the timeline has not got here yet"] = WHITE
            elif any(face.corrected for face in result.faces):
                badges["Corrected"] = YELLOW
            if result.frame.synthetic or result.rendering.has_effect:
                badges[SYNTHETIC] = WHITE
        if self._recorder.is_recording(CSV) or self._recorder.is_recording(VIDEO):
            badges["● Recording"] = ORANGE
        return badges | {f"● Sending to {to}": ORANGE for to in self._sending.targets.values()}

    def _draw_guide(self, sketch: Sketch, words: str, progress: float) -> None:
        """Large enough to read while turning one's head."""
        large = Sketch(
            sketch.painter, sketch.viewport, min(1.8 * sketch.weight, self.width() / 360)
        )
        large.label(self.viewport.to_image(np.array([self.width() / 2, self.height() - 16])), words)
        bar = QRectF(0, self.height() - 6, progress * self.width(), 6)
        sketch.painter.fillRect(bar, QColor(SKY))

    def pressed(self, at: Points) -> None:
        points = self._pins.points if self.is_dragging_points else None
        self._pins.grab(None if points is None else self.nearest(points, at))
        self._band = [at]

    def dragged(self, at: Points) -> None:
        if self._pins.grabbed is not None:
            self._pins.move(at)
            self.update()
        elif self.view == View.WIPE:
            self._band = []
            self.player.move_wipe(self.viewport.to_surface(at)[0] / self.width())
        else:
            self._band[1:] = [at]
            self.update()

    def nudged(self, direction: Points, *, shift: bool) -> None:
        self.player.move_wipe(self.player.wipe + WIPE_STEP * direction[0])

    def released(self, at: Points, *, click: bool) -> None:
        box, self._band = Box.around(np.array([*self._band, at])), []
        if self._pins.grabbed is not None:
            self._pins.release()
        elif click and not self.is_dragging_points:
            self.player.request(AtPoint(*at))
        elif not click and min(box.width, box.height) >= MIN_BOX:
            self.player.request(InBox(box))
        self.update()

    def _start_in_the_middle(self) -> None:
        centre = self.viewport.to_image(np.array([self.width(), self.height()]) / 2).tolist()
        reach = min(self.width(), self.height()) / self.viewport.zoom / 3
        box = Box(centre[0], centre[1], 0, 0).grown(max(reach, MIN_BOX))
        self.player.request(InBox(box))
