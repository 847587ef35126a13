"""The frame, its overlays, and the tracker's state."""

import time
from collections import deque

import numpy as np

from ....core.geometry.box import Box
from ....core.media.sources import SourceKind
from ....core.support.arrays import Points
from ....core.tracking.choice import AtPoint, InBox, NextToTheRight
from ....core.tracking.tracker import State
from ...drawing.colours import ORANGE, SKY, WHITE, YELLOW
from ...drawing.overlay import SYNTHETIC, draw_overlays
from ...drawing.sketch import Sketch, bounds_of
from ..canvas import Canvas
from ..controls import shortcut
from ..session import Session
from .learning import FaceLearner
from .player import Player
from .recorder import CSV, VIDEO, Recorder

_STATE_COLOURS = {State.TRACKING: SKY, State.LOST: ORANGE, State.SEARCHING: WHITE}
MIN_BOX = 12


class VideoView(Canvas):
    """A click chooses a face. A drag draws a box to start from."""

    def __init__(
        self, session: Session, player: Player, recorder: Recorder, learner: FaceLearner
    ) -> None:
        super().__init__(session, self._paint, zoomable=True, hint="Waiting for a picture…")
        self._player, self._recorder, self._learner = player, recorder, learner
        self._band: list[Points] = []
        self.painted: deque[tuple[float, float, float]] = deque(maxlen=120)
        """For recent frames: when each was painted, how long that took, and its age by then."""
        self._last_frame: object = None
        self.setAccessibleName("Video")
        shortcut(self, "N", lambda: player.request(NextToTheRight()), "Track the next face")
        shortcut(self, "G", self._start_in_the_middle, "Start on what fills two thirds of the view")
        for signal in (
            player.advanced,
            player.opened,
            session.preferences_changed,
            recorder.changed,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        result = self._player.result
        self.mirrored = self.session.preferences.mirror and self._player.kind == SourceKind.CAMERA
        self.set_home(bounds_of(result.frame.image) if result else None)

    def _paint(self, sketch: Sketch) -> None:
        if (result := self._player.result) is None:
            return
        began, chosen = time.perf_counter(), self.session.preferences
        sketch.picture(result.frame.image)
        draw_overlays(sketch, result, chosen.layers, chosen.opacity)
        if len(self._band) == 2:
            sketch.outline(Box.around(np.array(self._band)).corners, YELLOW, dashed=True)

        confidences = "  ".join(f"{face.confidence:.2f}" for face in result.faces[:4])
        badges = {
            f"● {result.state.capitalize()}  {confidences}".strip(): _STATE_COLOURS[result.state]
        }
        if result.frame.synthetic:
            badges[SYNTHETIC] = YELLOW
        if self._recorder.is_recording(CSV) or self._recorder.is_recording(VIDEO):
            badges["● Recording"] = ORANGE
        x = 10.0
        for text, colour in badges.items():
            x = sketch.badge(x, 10, text, colour)
        if (progress := self._learner.progress) is not None:
            sketch.badge(
                10,
                self.height() - 32 * sketch.weight,
                f"Learning {progress:.0%} · turn your head, talk, smile and blink",
            )
        if result.frame is not self._last_frame:
            self._last_frame, now = result.frame, time.perf_counter()
            self.painted.append((now, now - began, now - result.frame.taken_at))

    def pressed(self, at: Points) -> None:
        self._band = [at]

    def dragged(self, at: Points) -> None:
        self._band[1:] = [at]
        self.update()

    def released(self, at: Points, *, click: bool) -> None:
        box, self._band = Box.around(np.array([*self._band, at])), []
        if click:
            self._player.request(AtPoint(*at))
        elif min(box.width, box.height) >= MIN_BOX:
            self._player.request(InBox(box))
        self.update()

    def _start_in_the_middle(self) -> None:
        centre = self.viewport.to_image(np.array([self.width(), self.height()]) / 2).tolist()
        reach = min(self.width(), self.height()) / self.viewport.zoom / 3
        box = Box(centre[0], centre[1], 0, 0).grown(max(reach, MIN_BOX))
        self._player.request(InBox(box))
