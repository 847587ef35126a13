"""A widget that shows a sketch, with zoom, pan and a pointer in the image's coordinates."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.geometry.box import Box
from ...core.support.arrays import Image, Points
from ..drawing.sketch import Sketch, Viewport, bounds_of
from .session import Session

MAX_ZOOM = 40.0
CLICK_SLOP = 4
PRESENTING_WEIGHT = 2.0
ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Canvas(QWidget):
    """Draws with `draw`, so that the box `home` fills it. With no `home`, it shows `hint`.

    If `zoomable`, the wheel and the keys +, - and 0 zoom, and the right button or Ctrl with the
    arrows pans. Subclasses take the left button through `pressed`, `dragged` and `released`.
    """

    def __init__(
        self,
        session: Session,
        draw: Callable[[Sketch], None],
        *,
        zoomable: bool = False,
        hint: str = "",
    ) -> None:
        super().__init__()
        self.session, self.hint, self.mirrored = session, hint, False
        self._draw, self._zoomable = draw, zoomable
        self.background: Callable[[], str] = lambda: session.theme.stage
        self.home: Box | None = None
        self._shown: Box | None = None
        self._press = self._last = QPointF()
        self._is_click = False
        self.setMouseTracking(True)
        self.setMinimumSize(60, 60)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if zoomable else Qt.FocusPolicy.NoFocus)

    def set_home(self, home: Box | None) -> None:
        """Show a box whole. Zoom and pan are kept while it stays the same."""
        if home != self.home:
            self.home = self._shown = home
        self.update()

    @property
    def viewport(self) -> Viewport:
        """The mapping in use."""
        surface = Box(0, 0, max(self.width(), 1), max(self.height(), 1))
        return Viewport(self._shown or surface, surface, mirrored=self.mirrored)

    def nearest(self, points: Points, at: Points, reach: float = 12) -> int | None:
        """Which of `points` lies within `reach` screen pixels of `at`, if any."""
        distances = np.linalg.norm(points - at, axis=1) * self.viewport.zoom
        return int(distances.argmin()) if len(points) and distances.min() <= reach else None

    def pressed(self, at: Points) -> None:
        """The left button went down."""

    def dragged(self, at: Points) -> None:
        """The pointer moved with the left button down."""

    def released(self, at: Points, *, click: bool) -> None:
        """The left button came up; `click` if it had not moved."""

    def hovered(self, at: Points) -> None:
        """The pointer moved with no button down."""

    def nudged(self, direction: Points, *, shift: bool) -> None:
        """An arrow key was pressed."""

    def paintEvent(self, _: QPaintEvent) -> None:
        theme = self.session.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.background()))
            if self.home is None:
                painter.setPen(QColor(theme.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(12, 0, -12, 0), flags, self.hint)
            else:
                weight = max(1.0, min(self.width(), self.height()) / 720)
                boost = PRESENTING_WEIGHT if self.session.presenting else 1.0
                self._draw(Sketch(painter, self.viewport, boost * weight))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press = self._last = event.position()
        self._is_click = True
        if self.home and event.button() == Qt.MouseButton.LeftButton:
            self.pressed(self._at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, before, self._last = self._at(event.position()), self._at(self._last), event.position()
        self._is_click &= (event.position() - self._press).manhattanLength() < CLICK_SLOP
        if not self.home:
            return
        if not event.buttons():
            self.hovered(at)
        elif not event.buttons() & Qt.MouseButton.LeftButton:
            self._look(1.0, at, before - at)
        elif not self._is_click:
            self.dragged(at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.home and event.button() == Qt.MouseButton.LeftButton:
            self.released(self._at(event.position()), click=self._is_click)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._look(1.2 ** (event.angleDelta().y() / 120), self._at(event.position()), np.zeros(2))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        centre, modifiers = self._at(QPointF(self.rect().center())), event.modifiers()
        arrow = np.array(ARROWS.get(Qt.Key(event.key()), (0, 0)), float)
        if self.home and arrow.any() and modifiers & Qt.KeyboardModifier.ControlModifier:
            self._look(1.0, centre, 40 * arrow / self.viewport.gains)
        elif self.home and arrow.any():
            self.nudged(arrow, shift=bool(modifiers & Qt.KeyboardModifier.ShiftModifier))
        elif event.text() in ("+", "=", "-"):
            self._look(0.8 if event.text() == "-" else 1.25, centre, np.zeros(2))
        elif event.text() == "0":
            self._shown = self.home
            self.update()
        else:
            super().keyPressEvent(event)

    def _at(self, position: QPointF) -> Points:
        return self.viewport.to_image(np.array([position.x(), position.y()]))

    def _look(self, zoom: float, about: Points, shift: Points) -> None:
        if self._zoomable and self.home and (shown := self._shown):
            width = min(max(shown.width / zoom, self.home.width / MAX_ZOOM), self.home.width * 4)
            ratio = width / shown.width
            x, y = (about + (shown[:2] - about) * ratio + shift).tolist()
            self._shown = Box(x, y, width, shown.height * ratio)
            self.update()


class PictureView(Canvas):
    """Shows one picture, whole."""

    def __init__(self, session: Session, *, smooth: bool = True) -> None:
        super().__init__(
            session, lambda sketch: sketch.picture(self._picture, smooth=smooth), hint="–"
        )

    def show_picture(self, picture: Image | None) -> None:
        """Replace the picture."""
        if picture is not None:
            self._picture = picture
        self.set_home(None if picture is None else bounds_of(picture).grown(2))
