"""The timeline under the picture: seeking, zooming, and selecting a stretch."""

import math

from PySide6.QtCore import QLineF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from ....core.tracking.result import Result
from ...drawing.timeline import AXIS_TOP, HEIGHT, Lanes
from ..canvas import ARROWS
from ..session import Session
from .player import Player
from .review import Review

MIN_FRAMES = 30
STALE_OPACITY = 0.35


class TimelineView(QWidget):
    """The left button seeks, or selects with Shift. The wheel zooms, and the right button pans."""

    changed = Signal()
    """Emitted when the span on show or the selection changes."""

    def __init__(self, session: Session, player: Player, review: Review) -> None:
        super().__init__()
        self._session, self._player, self._review = session, player, review
        self.selection: tuple[int, int] | None = None
        """The indices of the first and the last frame that are selected."""
        self._zoomed: tuple[float, float] | None = None
        self._lanes_picture: QPixmap | None = None
        self._grabbed = 0.0
        self._playhead = 0
        self.setFixedHeight(HEIGHT)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Timeline")
        self.setToolTip(
            "Red: lost or unsure. Orange: covered. Pink, under Blinks: a long closure. "
            "A line: a cut. Yellow: a correction.\n"
            "The wheel zooms, and dragging with Shift selects."
        )
        for signal in (review.changed, review.progressed, session.theme_changed, self.changed):
            signal.connect(self._redraw)
        player.opened.connect(self._forget)
        player.advanced.connect(self._follow)

    @property
    def n_frames(self) -> int:
        """How long the video is, as far as is known."""
        review, source = self._review, self._player.source
        n_done = review.tracks.n_frames if review.tracks else 0
        return max(n_done, 1, 0 if review.is_whole or not source else source.n_frames or 0)

    @property
    def span(self) -> tuple[float, float]:
        """The frames on show: the first, and the one after the last."""
        return self._zoomed or (0, self.n_frames)

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Show `factor` times fewer frames. One frame, by default the one on show, stays put."""
        (first, end), about = self.span, self._playhead if about is None else about
        length = max((end - first) / factor, MIN_FRAMES)
        self._look(about - (about - first) * length / (end - first), length)

    def select(self, one: float, other: float) -> None:
        """Select the frames between two, in either order."""
        first, last = sorted(min(int(index), self.n_frames - 1) for index in (one, other))
        self.selection = first, last
        self.changed.emit()

    def deselect(self) -> None:
        """Select nothing."""
        self.selection = None
        self.changed.emit()

    def paintEvent(self, _: QPaintEvent) -> None:
        lanes, theme = self._lanes, self._session.theme
        if (
            self._lanes_picture is None
            or self._lanes_picture.deviceIndependentSize().toSize() != self.size()
        ):
            self._lanes_picture = self._drawn(lanes)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._lanes_picture)
            if self.selection:
                tint = QColor(theme.text)
                painter.setPen(QPen(tint, 1, Qt.PenStyle.DashLine))
                tint.setAlpha(50)
                painter.setBrush(tint)
                painter.drawRect(lanes.stretch(*self.selection))
            x = lanes.x_of(self._playhead + 0.5)
            for colour, width in ((theme.panel, 4), (theme.text, 2)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawLine(QLineF(x, 0, x, AXIS_TOP + 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = self._lanes.index_at(event.position().x())
        if event.button() == Qt.MouseButton.LeftButton:
            self.deselect()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index, (first, end) = self._lanes.index_at(event.position().x()), self.span
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._look(first + self._grabbed - index, end - first)
            return
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.select(self._grabbed, index)
        self._player.seek(int(min(index, end - 1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := ARROWS.get(Qt.Key(event.key()), (0, 0))[0]:
            first, end = self.span
            self._player.seek(self._playhead + way * math.ceil((end - first) / 50))
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.4 ** (event.angleDelta().y() / 120), self._lanes.index_at(event.position().x()))

    @property
    def _lanes(self) -> Lanes:
        return Lanes(*self.span, self.width())

    def _drawn(self, lanes: Lanes) -> QPixmap:
        review, theme, source = self._review, self._session.theme, self._player.source
        picture = QPixmap(self.size() * self.devicePixelRatio())
        picture.setDevicePixelRatio(self.devicePixelRatio())
        picture.fill(QColor(theme.panel))
        if review.tracks is None or source is None:
            return picture
        with QPainter(picture) as painter:
            lanes.draw_frame(painter, theme, source.rate)
            if review.earlier:
                painter.setOpacity(STALE_OPACITY)
                lanes.draw_timeline(painter, theme, review.earlier.columns, review.tracks.n_frames)
                painter.setOpacity(1)
            lanes.draw_timeline(painter, theme, review.tracks.columns)
            lanes.draw_corrections(painter, theme, review.corrections)
        return picture

    def _look(self, first: float, length: float) -> None:
        first = min(max(first, 0), self.n_frames - length)
        self._zoomed = (first, first + length) if length < self.n_frames else None
        self.changed.emit()

    def _follow(self, result: Result) -> None:
        """Turn the page when the frame on show leaves it."""
        (first, end), before, self._playhead = self.span, self._playhead, result.frame.index
        if self._zoomed and before != self._playhead and not first - 1 < self._playhead < end:
            self._look(self._playhead - 0.1 * (end - first), end - first)
        if round(self._lanes.x_of(before + 0.5)) != round(self._lanes.x_of(self._playhead + 0.5)):
            self.update()

    def _forget(self) -> None:
        self._zoomed, self._playhead = None, 0
        self.deselect()

    def _redraw(self) -> None:
        self._lanes_picture = None
        self.update()
