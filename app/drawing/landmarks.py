"""Landmarks as an annotator needs them: large, numbered, and with their contours."""

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from ...core.model.scheme import Scheme
from ...core.support.arrays import Points
from .colours import HALO, ORANGE, SKY, WHITE, YELLOW
from .sketch import Sketch

RADIUS, NUMBER_OFFSET, NUMBER_ROOM = 4.0, 13.0, 15.0
"""Screen pixels. A number is left out where another stands within `NUMBER_ROOM`."""


def title_of(scheme: Scheme | None, point: int) -> str:
    """A point's number, and its name if it has one."""
    return f"{point} {scheme.name_of(point)[:40] if scheme else ''}".strip()


def draw_landmarks(
    sketch: Sketch,
    scheme: Scheme | None,
    points: Points,
    selected: int | None,
    *,
    pinned: Collection[int] = (),
    hidden: Collection[int] = (),
    small: bool = False,
) -> None:
    """Without a scheme, or with only some of its points, they are joined in order."""
    count, radius = len(points), RADIUS / (2.2 if small else 1)
    contours = scheme.contours if scheme else [range(count)]
    sketch.contours(points, [[k for k in contour if k < count] for contour in contours], SKY, 1.1)
    sketch.dots(points[sorted(set(range(count)) - {*pinned, *hidden})], WHITE, radius)
    sketch.dots(points[sorted(pinned)], ORANGE, radius)
    sketch.dots(points[sorted(hidden)], WHITE, radius, hollow=True)
    if count and not small:
        _draw_numbers(sketch, points, selected)
    if selected is not None and selected < count:
        sketch.dots(points[selected], YELLOW, radius + 4, hollow=True)
        words = title_of(scheme, selected) + " · hidden" * (selected in hidden)
        sketch.label(points[selected] - (0, 6 / sketch.viewport.zoom), words, YELLOW)


def _draw_numbers(sketch: Sketch, points: Points, selected: int | None) -> None:
    """Each but the selected one stands beside its point, across the line through its neighbours."""
    places = sketch.viewport.to_surface(points).clip(-3e4, 3e4)
    along = np.roll(places, -1, axis=0) - np.roll(places, 1, axis=0) + 1e-6
    across = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True)
    outward = 1 if np.sum(across * (places - places.mean(0))) >= 0 else -1
    painter, font, taken = sketch.painter, sketch.painter.font(), np.empty((0, 2))
    font.setPixelSize(round(11 * sketch.weight))
    font.setBold(True)
    painter.save()
    painter.setFont(font)
    for number, place in enumerate(places + outward * NUMBER_OFFSET * sketch.weight * across):
        room = np.abs(taken - place).max(1).min(initial=np.inf)
        if number != selected and room >= NUMBER_ROOM * sketch.weight:
            taken, box = np.vstack([taken, place]), QRectF(0, 0, 40, 20)
            for colour, (x, y) in (
                (HALO, (-1, 0)),
                (HALO, (0, -1)),
                (HALO, (1, 1)),
                (WHITE, (0, 0)),
            ):
                box.moveCenter(QPointF(place[0] + x, place[1] + y))
                painter.setPen(QColor(colour))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(number))
    painter.restore()
