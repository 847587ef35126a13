"""The folder's pictures, with a thumbnail for each that has been scrolled to."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListWidget

from ....core.geometry.box import Box
from ....core.geometry.pyramid import shrunk_region
from ....core.media.images import read_image
from ....core.support.arrays import Image
from ....core.support.errors import FacefitError
from ...drawing.sketch import icon_of
from ..session import Session
from ..tasks import Task
from .document import Page

SIDE = 48


class PictureList(QListWidget):
    """A row for each page."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._pages: Sequence[Page] = ()
        self._task, self._drawn = Task(self, session.warn), set[int]()
        blank = QPixmap(SIDE, SIDE)
        blank.fill(Qt.GlobalColor.transparent)
        self._blank = QIcon(blank)
        self.setIconSize(QSize(SIDE, SIDE))
        self.setUniformItemSizes(True)
        self.setAccessibleName("Pictures")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.verticalScrollBar().valueChanged.connect(self._draw_visible)

    def show_pages(self, pages: Sequence[Page]) -> None:
        """Replace the rows, and select none."""
        self._pages, self._drawn = pages, set()
        with QSignalBlocker(self):
            self.clear()
            self.addItems([page.title for page in pages])
            for row in range(len(pages)):
                self.item(row).setIcon(self._blank)
        self._draw_visible()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw_visible()

    def _draw_visible(self) -> None:
        first = self.verticalScrollBar().value()
        rows = range(first, min(first + self.height() // SIDE + 1, self.count()))
        wanted = {row: self._pages[row].image for row in rows if row not in self._drawn}
        self._task.stream(lambda: _thumbnails(wanted), self._show)

    def _show(self, thumbnail: tuple[int, Image]) -> None:
        self._drawn.add(thumbnail[0])
        self.item(thumbnail[0]).setIcon(icon_of(thumbnail[1]))


def _thumbnails(paths: dict[int, Path]) -> Iterator[tuple[int, Image]]:
    for row, path in paths.items():
        with suppress(FacefitError):  # it is named when it is opened
            image = read_image(path)
            side = min(height := len(image), width := image.shape[1])
            square = Box((width - side) / 2, (height - side) / 2, side - 1, side - 1)
            yield row, shrunk_region(image, square, 2 * SIDE / side)[0]
