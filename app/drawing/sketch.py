"""Drawing in an image's coordinates, with marks whose thickness does not depend on the zoom."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen, QPixmap, QTransform

from ...core.geometry.box import Box
from ...core.geometry.pose import Pose, as_complex, as_points
from ...core.geometry.pyramid import to_colour
from ...core.support.arrays import Array, Image, Points
from .colours import HALO, WHITE

_IDENTITY = Pose()


class Viewport:
    """Maps an image's coordinates to a surface's."""

    def __init__(self, shown: Box, surface: Box, *, mirrored: bool = False) -> None:
        """Fit the box `shown` into `surface`, centred."""
        self.zoom = min(surface.width / shown.width, surface.height / shown.height)
        self.gains = np.array([-self.zoom if mirrored else self.zoom, self.zoom])
        self.offset = np.subtract(surface.centre, self.gains * shown.centre)

    def to_surface(self, points: Points) -> Points:
        """Where image points are drawn."""
        return np.asarray(points * self.gains + self.offset)

    def to_image(self, points: Points) -> Points:
        """The inverse of `to_surface`."""
        return np.asarray((points - self.offset) / self.gains)


def bounds_of(image: Image) -> Box:
    """The box that an image's pixels cover."""
    return Box(-0.5, -0.5, image.shape[1], image.shape[0])


def _borrowed(pixels: Image, layout: QImage.Format) -> QImage:
    """A QImage over an array's own memory. The array must outlive it."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], layout)


def icon_of(picture: Image) -> QIcon:
    """A grey or BGR picture, which keeps its colours when its row is selected."""
    pixels, icon = np.ascontiguousarray(to_colour(picture)), QIcon()
    pixmap = QPixmap.fromImage(_borrowed(pixels, QImage.Format.Format_BGR888))
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
        icon.addPixmap(pixmap, mode)
    return icon


class Sketch:
    """A painter and a viewport. `weight` scales every mark, for surfaces with many pixels."""

    def __init__(self, painter: QPainter, viewport: Viewport, weight: float = 1.0) -> None:
        self.painter, self.viewport, self.weight = painter, viewport, weight
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def picture(
        self, image: Image, pose: Pose = _IDENTITY, opacity: float = 1.0, *, smooth: bool = True
    ) -> None:
        """Draw a grey, BGR or BGRA picture, whose pixels `pose` takes to the image's."""
        layout = QImage.Format.Format_ARGB32
        if image.ndim == 2 or image.shape[2] == 3:
            image = cv2.cvtColor(
                image, cv2.COLOR_GRAY2BGRA if image.ndim == 2 else cv2.COLOR_BGR2BGRA
            )
            layout = QImage.Format.Format_RGB32
        pixels = np.ascontiguousarray(image)
        origin, right, down = self.viewport.to_surface(
            pose.apply(np.array([(0, 0), (1, 0), (0, 1)]) - 0.5)
        )
        painter = self.painter
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.setTransform(QTransform(*(right - origin), *(down - origin), *origin), True)
        painter.setOpacity(opacity)
        painter.drawImage(0, 0, _borrowed(pixels, layout))
        painter.restore()

    def lines(
        self,
        segments: Array,
        colour: str,
        width: float = 1.4,
        *,
        halo: bool = True,
        dashed: bool = False,
    ) -> None:
        """Draw `(n, 2, 2)` segments, but for those with an end that is NaN."""
        ends = segments.reshape(-1, 2, 2)
        ends = ends[~np.isnan(ends).any((1, 2))]
        lines = [QLineF(*line) for line in self._placed(ends).reshape(-1, 4).tolist()]
        thick = width * self.weight > 2.5 and not dashed  # round ends cost more
        for ink, extra in (
            ((HALO, 0.8 if dashed else 1.6), (colour, 0.0)) if halo else ((colour, 0.0),)
        ):
            pen = QPen(QColor(ink), (width + extra) * self.weight)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap if thick else Qt.PenCapStyle.FlatCap)
            if dashed:
                pen.setDashPattern([4 / (width + extra), 2.5 / (width + extra)])
            self.painter.setPen(pen)
            self.painter.drawLines(lines)

    def contours(
        self,
        points: Points,
        contours: Sequence[Sequence[int]],
        colour: str,
        width: float = 1.4,
        *,
        dashed: bool = False,
    ) -> None:
        """Draw lines through points."""
        pairs = [pair for contour in contours for pair in pairwise(contour)]
        self.lines(points[np.array(pairs, int).reshape(-1, 2)], colour, width, dashed=dashed)

    def outline(
        self, corners: Points, colour: str, width: float = 1.2, *, dashed: bool = False
    ) -> None:
        """Draw a closed polygon."""
        self.contours(corners, [[*range(len(corners)), 0]], colour, width, dashed=dashed)

    def dots(
        self, points: Points, colour: str, radius: float = 2.0, *, hollow: bool = False
    ) -> None:
        """Draw discs with a dark rim, or rings."""
        radius *= self.weight
        painter = self.painter
        painter.setPen(
            QPen(QColor(colour), 1.6 * self.weight) if hollow else QPen(QColor(HALO), self.weight)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(colour))
        for x, y in self._placed(points).reshape(-1, 2).tolist():
            painter.drawEllipse(QPointF(x, y), radius, radius)

    def arrows(self, starts: Points, ends: Points, colour: str, width: float = 1.3) -> None:
        """Draw arrows, but for those that would be too short to see."""
        moves = as_complex(ends - starts)
        lengths = np.abs(moves) * self.viewport.zoom / self.weight
        long = lengths > 3
        starts = starts[long]
        ends = ends[long]
        back = -moves[long] * (5 / lengths[long]).clip(0, 0.6)
        tails = [starts, *(ends + as_points(back * np.exp(turn)) for turn in (0.5j, -0.5j))]
        self.lines(np.array([np.stack([tail, ends], 1) for tail in tails]), colour, width)

    def label(self, at: Points, text: str, colour: str = WHITE) -> None:
        """Write on a dark plate, centred above an image point."""
        x, y = self._placed(at).tolist()
        width, height = self._plate_size(text)
        left = max(min(x - width / 2, self.painter.window().width() - width), 0)
        self.badge(left, max(y - height - 4 * self.weight, 0), text, colour)

    def badge(self, x: float, y: float, text: str, colour: str = WHITE) -> float:
        """Write on a dark plate at a place on the surface. Returns where the next one can go."""
        painter, plate = self.painter, QRectF(x, y, *self._plate_size(text))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(12, 14, 18, 205))
        painter.drawRoundedRect(plate, 5 * self.weight, 5 * self.weight)
        painter.setPen(QColor(colour))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)
        return plate.right() + 6 * self.weight

    def badges(self, y: float, texts: Mapping[str, str]) -> None:
        """Write several things in a row, each in its colour. A negative `y` is from the bottom."""
        x, y = 10.0, y if y >= 0 else self.painter.window().height() + y - 22 * self.weight
        for text, colour in texts.items():
            x = self.badge(x, y, text, colour)

    def _plate_size(self, text: str) -> tuple[float, float]:
        font = self.painter.font()
        font.setPixelSize(round(12 * self.weight))
        self.painter.setFont(font)
        width = self.painter.fontMetrics().horizontalAdvance(text)
        return width + 16 * self.weight, 22 * self.weight

    def _placed(self, points: Points) -> Points:
        return np.nan_to_num(self.viewport.to_surface(points)).clip(-3e4, 3e4)


@contextmanager
def painting(surface: Image) -> Iterator[QPainter]:
    """A painter on a BGRA array. Any thread may use one."""
    target = _borrowed(surface, QImage.Format.Format_RGB32)
    painter = QPainter(target)
    try:
        yield painter
    finally:
        painter.end()


def blank(width: int, height: int, colour: str) -> Image:
    """A BGRA array of one colour."""
    ink = QColor(colour)
    return np.full((height, width, 4), (ink.blue(), ink.green(), ink.red(), 255), np.uint8)
