"""A whole video in a few lanes: how well it was tracked, who was there, and what happened."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from ...core.measures.visibility import COVERED
from ...core.review.corrections import Corrections
from ...core.support.arrays import Array
from ...core.tables.columns import Columns
from ...core.tables.events import Kind, find_events
from ...core.tables.timeline import extremes
from ...core.tracking.states import SURE
from .colours import GREEN, ORANGE, PINK, SKY, VERMILION, YELLOW, Theme

LABEL_WIDTH = 74
LANES = {"Confidence": (2, 18), "Covered": (22, 18), "Faces": (43, 12), "Blinks": (58, 10)}
"""Each lane's top and height, in pixels."""
AXIS_TOP, HEIGHT = 70, 85
FULLY_COVERED = 0.6
_ID_COLOURS = (SKY, PINK, GREEN, YELLOW)
_TICK_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, math.inf)
_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, *(60 * minutes for minutes in _TICK_MINUTES))


def clock(seconds: float) -> str:
    """`m:ss.t`, or `h:mm:ss.t` from an hour on."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


class Lanes:
    """Draws the frames from `first` up to `end` across a surface of this `width`."""

    def __init__(self, first: float, end: float, width: int) -> None:
        self._first, self._end, self._width = first, end, max(width - LABEL_WIDTH, 1)

    def x_of(self, index: float) -> float:
        """Where a frame begins."""
        share = (index - self._first) / (self._end - self._first)
        return LABEL_WIDTH + self._width * min(max(share, 0), 1)

    def index_at(self, x: float) -> float:
        """The inverse of `x_of`."""
        share = min(max((x - LABEL_WIDTH) / self._width, 0), 1)
        return self._first + share * (self._end - self._first)

    def stretch(self, first: int, last: int) -> QRectF:
        """What some frames take up, across all the lanes."""
        return QRectF(self.x_of(first), 0, self.x_of(last + 1) - self.x_of(first), AXIS_TOP)

    def draw_frame(self, painter: QPainter, theme: Theme, rate: float) -> None:
        """The lanes' names and grounds, and the time."""
        font = painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        painter.setPen(QColor(theme.muted))
        for name, (top, height) in LANES.items():
            painter.drawText(
                QRectF(0, top - 2, LABEL_WIDTH, height + 4), Qt.AlignmentFlag.AlignVCenter, name
            )
            painter.fillRect(LABEL_WIDTH, top, self._width, height, QColor(theme.control))
        first, end = self._first / rate, self._end / rate
        step = next(s for s in _TICK_SECONDS if s > (end - first) * 70 / self._width)
        for tick in range(math.ceil(first / step), math.ceil(end / step)):
            x, text = self.x_of(tick * step * rate), clock(tick * step)
            painter.drawLine(QLineF(x, AXIS_TOP, x, AXIS_TOP + 4))
            text = text if step < 1 else text[:-2]
            if x + 3 + painter.fontMetrics().horizontalAdvance(text) < LABEL_WIDTH + self._width:
                painter.drawText(round(x) + 3, HEIGHT - 4, text)

    def draw_timeline(
        self, painter: QPainter, theme: Theme, columns: Columns, start: int = 0
    ) -> None:
        """What is known from the frame `start` on. Each column of pixels shows its worst frame."""
        edges = np.linspace(self._first, self._end, self._width + 1).astype(int)
        shown = edges[:-1] >= start
        confidence = extremes(columns, columns["confidence"], edges)[0]
        covered = extremes(columns, columns["covered"], edges)[1]
        for name, heights, is_bad, colours in (
            ("Confidence", confidence, confidence < SURE, (GREEN, VERMILION)),
            ("Covered", covered / FULLY_COVERED, covered >= COVERED, (theme.muted, ORANGE)),
        ):
            for colour, chosen in zip(colours, (~is_bad, is_bad), strict=True):
                self._bars(painter, LANES[name], np.where(chosen & shown, heights, 0), colour)
        n_lanes = min(int(columns["slot"].max(initial=0)) + 1, len(_ID_COLOURS))
        lanes = [
            extremes(columns, np.where(columns["slot"] == lane, columns["face_id"], np.nan), edges)[
                1
            ]
            for lane in range(n_lanes)
        ]
        lanes, (top, height) = [ids for ids in lanes if np.isfinite(ids).any()], LANES["Faces"]
        for lane, ids in enumerate(lanes):
            band = top + lane * height / len(lanes), height / len(lanes)
            for number, colour in enumerate(_ID_COLOURS):
                self._bars(painter, band, shown & (ids % len(_ID_COLOURS) == number), colour)
        events = [
            e
            for e in find_events(columns)
            if e.last_frame > max(self._first, start) and e.first_frame <= self._end
        ]
        for kind, colour, band in (
            (Kind.CLOSURE, PINK, LANES["Blinks"]),
            (Kind.BLINK, theme.accent, LANES["Blinks"]),
            (
                Kind.LOSS,
                VERMILION,
                (top + height - 3, 3) if len(lanes) > 1 else (2, top + height - 2),
            ),
            (Kind.CUT, theme.text, (0, AXIS_TOP)),
        ):
            spans = [
                (e.first_frame - 1, e.first_frame - 0.999 if kind == Kind.CUT else e.last_frame)
                for e in events
                if e.event == kind
            ]
            self._bars(painter, band, self._touched(spans), colour)

    def draw_corrections(self, painter: QPainter, theme: Theme, corrections: Corrections) -> None:
        """Hatch what is excluded, and mark the frames that the user had a hand in."""
        veil = QColor(theme.panel)
        veil.setAlpha(200)
        for stretch in corrections.exclusions:
            painter.fillRect(self.stretch(*stretch), veil)
            painter.fillRect(
                self.stretch(*stretch), QBrush(QColor(theme.muted), Qt.BrushStyle.BDiagPattern)
            )
        places = [
            place.index for place in filter(None, (corrections.subject, *corrections.restarts))
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.text), 1))
        painter.setBrush(QColor(YELLOW))
        for index in places if corrections.neutral is None else [*places, corrections.neutral]:
            if self._first <= index < self._end:
                painter.drawEllipse(
                    QRectF(self.x_of(index + 0.5) - 4.5, LANES["Faces"][0] + 1.5, 9, 9)
                )

    def _touched(self, spans: Sequence[tuple[float, float]]) -> Array:
        """For each column of pixels, whether any of the spans of frames reaches into it."""
        columns = (
            (np.reshape(spans, (-1, 2)) - self._first) * self._width / (self._end - self._first)
        )
        begins, ends = (
            np.bincount(side.clip(0, self._width).astype(int), minlength=self._width + 1)
            for side in (np.floor(columns[:, 0]), np.ceil(columns[:, 1]))
        )
        return np.cumsum(begins - ends)[:-1] > 0

    def _bars(
        self, painter: QPainter, band: tuple[float, float], shares: Array, colour: str
    ) -> None:
        """A bar in each column of pixels, as high as its share of the band."""
        (top, height), columns = band, np.flatnonzero(shares > 0)
        rises = np.ceil(height * np.minimum(shares[columns], 1))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        pairs = zip(columns.tolist(), rises.tolist(), strict=True)
        painter.drawRects(
            [QRectF(LABEL_WIDTH + x, top + height - rise, 1, rise) for x, rise in pairs]
        )
