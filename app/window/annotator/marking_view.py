"""The picture being annotated: its points can be placed, dragged and nudged."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal

from ....core.geometry.box import Box
from ....core.geometry.pyramid import shrunk_region
from ....core.support.arrays import Image, Points
from ....core.support.limits import MAX_POINTS
from ...drawing.colours import ORANGE, SKY, WHITE, YELLOW
from ...drawing.sketch import Sketch, bounds_of
from ..canvas import Canvas
from ..session import Session
from .assistant import Assistant
from .document import Marks

MIN_BOX = 8
MAX_SHOWN_SIDE = 2400


class MarkingView(Canvas):
    """Reports changes through `edited`, and holds only a drag in progress."""

    edited = Signal(object)
    boxed = Signal(object)

    def __init__(self, session: Session) -> None:
        hint = (
            "Open a folder of pictures to annotate them.\nYour own annotation files are never "
            "changed."
        )
        super().__init__(session, self._paint, zoomable=True, hint=hint)
        self.setAccessibleName("The picture")
        self.marks = self._before = Marks()
        self.assistant: Assistant | None = None
        self.selected: int | None = None
        self._cursor = np.zeros(2)
        self._band: list[Points] = []
        self._keyed = False

    def show_picture(self, image: Image | None) -> None:
        """Begin on another picture."""
        self.selected, self.marks = None, Marks()
        self.set_home(None)
        if image is not None:
            whole = bounds_of(image)
            self._picture, to_picture = shrunk_region(
                image, whole.grown(1), MAX_SHOWN_SIDE / max(image.shape)
            )
            self._picture_pose, self._cursor = to_picture.inverse(), np.array(whole.centre)
            self.set_home(whole)

    def show_marks(self, marks: Marks) -> None:
        """Show another state."""
        self.marks = marks
        if self.selected is not None and self.selected >= len(marks.points):
            self.selected = None
        self.update()

    @property
    def placing(self) -> bool:
        """Whether a click adds a point."""
        marks, wanted = self.marks, self.assistant and self.assistant.n_points
        by_hand = len(marks.pinned) == len(marks.points)
        return by_hand and not marks.finished and len(marks.points) < (wanted or MAX_POINTS)

    def place(self, at: Points | None = None) -> None:
        """Add the next point, by default at the keyboard's cursor."""
        if self.home and self.placing:
            points = np.vstack([self.marks.points, self._cursor if at is None else at])
            self.selected = None
            self.edited.emit(replace(Marks.given(points), finished=False))

    def select_on(self, step: int) -> None:
        """Select the next or the previous point."""
        if count := len(self.marks.points):
            self.selected = 0 if self.selected is None else (self.selected + step) % count
            self.update()

    def unpin(self) -> None:
        """Let the selected point follow the others again."""
        if self.selected in self.marks.pinned:
            self.edited.emit(replace(self.marks, pinned=self.marks.pinned - {self.selected}))

    def pressed(self, at: Points) -> None:
        self._before, self._keyed = self.marks, False
        self.selected = self.nearest(self.marks.points, at, 6 if self.placing else 12)
        self._band = [at] if self.selected is None else []
        self.update()

    def dragged(self, at: Points) -> None:
        if (
            self.selected is not None
            and self.assistant
            and self.selected < len(self._before.points)
        ):
            self.marks = self.assistant.pin(self._before, self.selected, at)
        elif self._band:
            self._band[1:] = [at]
        self.update()

    def released(self, at: Points, *, click: bool) -> None:
        band, self._band = self._band, []
        box = Box.around(np.array([*band, at]))
        if band and click:
            self.place(at)
        elif band and min(box.width, box.height) >= MIN_BOX:
            self.boxed.emit(box)
        elif not band and not click:
            self.edited.emit(self.marks)
        self.update()

    def nudged(self, direction: Points, *, shift: bool) -> None:
        move = direction * (12 if shift else 1.5) / self.viewport.zoom
        if self.selected is not None and self.assistant:
            self.edited.emit(
                self.assistant.pin(
                    self.marks, self.selected, self.marks.points[self.selected] + move
                )
            )
        else:
            self._cursor, self._keyed = self._cursor + move, True
        self.update()

    def _paint(self, sketch: Sketch) -> None:
        points, scheme = self.marks.points, self.session.model.scheme
        sketch.picture(self._picture, self._picture_pose)
        sketch.contours(
            points,
            scheme.contours if len(points) == scheme.n_points else [range(len(points))],
            SKY,
            1.1,
        )
        sketch.dots(points, WHITE, 2.4)
        sketch.dots(points[sorted(self.marks.pinned)], ORANGE, 3.4)
        if self.selected is not None:
            sketch.dots(points[self.selected], YELLOW, 8, hollow=True)
            sketch.label(points[self.selected] - (0, 6 / sketch.viewport.zoom), str(self.selected))
        if self._keyed and self.placing:
            sketch.dots(self._cursor, YELLOW, 6, hollow=True)
        if len(self._band) == 2:
            sketch.outline(Box.around(np.array(self._band)).corners, YELLOW, dashed=True)
        state = (
            "Finished"
            if self.marks.finished
            else f"Click point {len(points)}"
            if self.placing
            else "Not finished"
        )
        sketch.badge(
            10, 10, f"{state} · {len(points)} points", SKY if self.marks.finished else WHITE
        )
