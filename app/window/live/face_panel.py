"""The first face's 3D head from the side, and its expression as bars."""

import re
from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ....core.geometry.box import Box
from ....core.measures import measures_of
from ...drawing.head import draw_side_view
from ...drawing.sketch import Sketch
from ..canvas import Canvas
from ..controls import card, label, row
from ..session import Session
from .player import Player

SIDE_VIEW = Box(-95, -172, 315, 315)
"""The part of space that the side view shows, in millimetres from the head's middle."""
NAME_WIDTH, ROW_HEIGHT = 116, 17


class FacePanel(QWidget):
    """Follows the player while it is on show."""

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self._session, self._player = session, player
        self.side = Canvas(session, self._draw_side, hint="No face")
        self.side.background = lambda: session.theme.panel
        self.side.setToolTip("The 3D head from the side. The camera is to the left")
        self.bars = Bars(session)
        parts = label("FROM THE SIDE", "heading"), (self.side, 1), label("EXPRESSION", "heading")
        self.setLayout(row(card(*parts, self.bars, width=226, spacing=4)))
        player.advanced.connect(self._refresh)

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        result = self._player.result
        face = result.faces[0] if result and result.faces else None
        self.side.set_home(SIDE_VIEW if face and face.head else None)
        values = face.measures.of(measures_of(self._session.model)) if face else []
        self.bars.show_amounts({k: v for m, value in values for k, v in m.bars(value).items()})

    def _draw_side(self, sketch: Sketch) -> None:
        if (result := self._player.result) and result.faces:
            draw_side_view(sketch, result.model, result.faces[0], self._session.theme.accent)


class Bars(QWidget):
    """A row for each amount. A left one and its right one share a row, and grow from its middle."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.amounts: dict[str, float] = {}
        self.setAccessibleName("Expression")

    def show_amounts(self, amounts: Mapping[str, float]) -> None:
        """With none, the rows stay and are empty."""
        self.amounts = dict(amounts) or dict.fromkeys(self.amounts, 0.0)
        self.setFixedHeight(ROW_HEIGHT * (len(self._rows()) + 1))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        theme, width = self._session.theme, self.width() - NAME_WIDTH
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.muted))
            sides = QRectF(NAME_WIDTH, 0, width, ROW_HEIGHT)
            if self.amounts:
                painter.drawText(sides, Qt.AlignmentFlag.AlignLeft, "left")
                painter.drawText(sides, Qt.AlignmentFlag.AlignRight, "right")
            for index, (name, amounts) in enumerate(self._rows().items(), 1):
                top = index * ROW_HEIGHT
                painter.setPen(QColor(theme.text if max(amounts) > 0.25 else theme.muted))
                painter.drawText(
                    QRectF(0, top, NAME_WIDTH, ROW_HEIGHT), Qt.AlignmentFlag.AlignVCenter, name
                )
                painter.setPen(Qt.PenStyle.NoPen)
                left, right = amounts[0] * width / 2, amounts[-1] * width / 2
                for colour, x, length in (
                    (theme.control, 0, width),
                    (theme.accent, width / 2 - left, left + right),
                ):
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(NAME_WIDTH + x, top + 5, length, 8), 3, 3)

    def _rows(self) -> dict[str, list[float]]:
        rows: dict[str, list[float]] = {}
        for name, amount in self.amounts.items():
            rows.setdefault(re.sub("(Left|Right)$", "", name), []).append(amount)
        return {"mouth to a side" if name == "mouth" else name: rows[name] for name in sorted(rows)}
