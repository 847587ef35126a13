"""The picture and the model together, in one of the views."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPen

from ....core.geometry.box import Box
from ....core.media.sources import SourceKind
from ....core.statistics.portrait import Portrait
from ....core.tracking.result import Result
from ...drawing.colours import BACKDROP, HALO, WHITE
from ...drawing.overlay import draw_marks, draw_model, draw_overlays
from ...drawing.sketch import Sketch, Viewport, bounds_of
from ...overlays import View
from ..canvas import Canvas
from ..session import Session
from .player import Player

MARGIN = 0.3
"""The room that a close view leaves around the faces, in their own size."""
EASE_SECONDS = 0.6


class StageView(Canvas):
    """Shows the player's frames, and nothing of the window's own.

    Beside the picture or alone, the model is framed closely, and the framing follows the faces.
    """

    def __init__(self, session: Session, player: Player, *, zoomable: bool = False) -> None:
        super().__init__(session, self.paint, zoomable=zoomable, hint="Waiting for a picture…")
        self.player, self.background = player, lambda: BACKDROP
        self._framing: Box | None = None
        self._framed_at = 0.0
        for signal in (player.advanced, player.opened, player.wiped, session.preferences_changed):
            signal.connect(self.refresh)

    @property
    def view(self) -> View:
        """The view in use."""
        return View(self.session.preferences.view)

    @property
    def viewport(self) -> Viewport:
        """The mapping of the picture, which may have only a half of the widget."""
        if self.view in (View.OVERLAY, View.WIPE) or self._framing is None:
            return super().viewport
        width = self.width() / (2 if self.view == View.BESIDE else 1)
        return Viewport(self._framing, Box(0, 0, width, self.height()), mirrored=self.mirrored)

    @property
    def divide(self) -> float:
        """Where the picture ends and the model's backdrop begins, in the widget's pixels."""
        shares = {View.OVERLAY: 1, View.BESIDE: 0.5, View.WIPE: self.player.wipe, View.MODEL: 0}
        return self.width() * shares[self.view]

    def refresh(self) -> None:
        """Show the newest frame."""
        result = self.player.result
        self.mirrored = self.session.preferences.mirror and self.player.kind == SourceKind.CAMERA
        self._framing = self._eased_framing(result) if result else None
        self.set_home(bounds_of(result.frame.image) if result else None)

    def paint(self, sketch: Sketch) -> None:
        """Draw the view."""
        if (result := self.player.result) is None:
            return
        chosen, painter, divide = self.session.preferences, sketch.painter, round(self.divide)
        if self.view == View.OVERLAY:
            sketch.picture(result.frame.image)
            draw_overlays(sketch, result, chosen.layers, chosen.opacity)
            return
        if divide:
            painter.setClipRect(0, 0, divide, self.height())
            sketch.picture(result.frame.image)
            draw_marks(sketch, result, chosen.layers)
        stage = Box(divide, 0, self.width() - divide, self.height())
        painter.setClipRect(QRectF(*stage))
        painter.fillRect(QRectF(*stage), QColor(BACKDROP))
        viewport = sketch.viewport
        if self.view != View.WIPE and (shown := self._framing):
            if isinstance(self.session.effect.other, Portrait) and result.rendering.patches:
                photo = result.rendering.patches[0]
                shown = Box.around(photo.pose.apply(bounds_of(photo.pixels).corners))
            viewport = Viewport(shown, stage, mirrored=self.mirrored)
        draw_model(Sketch(painter, viewport), result)
        painter.setClipping(False)
        if self.view == View.WIPE:
            self._draw_wipe(sketch, divide)

    def _draw_wipe(self, sketch: Sketch, x: int) -> None:
        painter, radius = sketch.painter, 14 * sketch.weight
        painter.setPen(QPen(QColor(WHITE), 1.5 * sketch.weight))
        painter.drawLine(x, 0, x, self.height())
        painter.setBrush(QColor(HALO))
        grip = QRectF(x - radius, 0.88 * self.height() - radius, 2 * radius, 2 * radius)
        painter.drawEllipse(grip)
        painter.drawText(grip, Qt.AlignmentFlag.AlignCenter, "‹ ›")

    def _eased_framing(self, result: Result) -> Box:
        wanted = bounds_of(result.frame.image)
        if result.faces:
            box = Box.around(np.vstack([face.points for face in result.faces]))
            size = max(np.ptp(face.points, axis=0).max() for face in result.faces)
            wanted = Box(*box.centre, 0, 0).grown(max(box.width, box.height) / 2 + MARGIN * size)
        seconds, self._framed_at = result.frame.taken_at - self._framed_at, result.frame.taken_at
        source = self.player.source
        if self._framing is None or (source and source.paused):
            return wanted
        share = 1 - np.exp(-max(seconds, 0) / EASE_SECONDS)
        return Box(*np.add(self._framing, share * np.subtract(wanted, self._framing)).tolist())


class OutputWindow(StageView):
    """A window of its own with the view alone, for OBS or a second screen to capture."""

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(session, player)
        self.setWindowTitle("facefit output")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.resize(1280, 720)
