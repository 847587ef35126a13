"""The picture being annotated: its points can be placed, dragged and nudged."""

from dataclasses import replace
from enum import StrEnum

import numpy as np
from PySide6.QtCore import Signal

from ....core.geometry.box import Box
from ....core.geometry.pyramid import shrunk_region
from ....core.model.scheme import Scheme
from ....core.support.arrays import Image, Points
from ....core.support.limits import MAX_POINTS
from ...drawing.colours import PINK, SKY, WHITE, YELLOW
from ...drawing.landmarks import draw_landmarks, title_of
from ...drawing.sketch import Sketch, bounds_of
from ..canvas import Canvas
from ..session import Session
from .assistant import Assistant
from .document import Marks

MIN_BOX = 8
MAX_SHOWN_SIDE = 2400


class Link(StrEnum):
    """What two clicks in turn make or break."""

    NONE = ""
    CONTOUR = "join or part them"
    MIRROR = "make or break a mirror pair"


class MarkingView(Canvas):
    """Reports changes through `edited`, and holds only a drag in progress."""

    edited = Signal(object)
    boxed = Signal(object)
    linked = Signal(int, int)
    """Two points were clicked in turn, while `linking`."""
    selection_changed = Signal()

    def __init__(self, session: Session, assistant: Assistant) -> None:
        hint = (
            "Open a folder of pictures to annotate them.\nYour own annotation files are never "
            "changed."
        )
        super().__init__(session, self._paint, zoomable=True, hint=hint)
        self.setAccessibleName("The picture")
        self.marks = self._before = Marks()
        self._assistant = assistant
        self.scheme: Scheme | None = None
        self.linking = Link.NONE
        self._selected: int | None = None
        self._cursor = np.zeros(2)
        self._band: list[Points] = []
        self._keyed = False
        self.is_held = False
        """Whether a point is being dragged."""

    @property
    def selected(self) -> int | None:
        """The point that the keys act on."""
        return self._selected

    @selected.setter
    def selected(self, point: int | None) -> None:
        self._selected = point
        self.selection_changed.emit()

    def show_picture(self, image: Image | None) -> None:
        """Begin on another picture."""
        self.marks, self.is_held = Marks(), False
        self.selected = None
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
        self.marks = self._assistant.with_hidden_placed(marks) if marks.finished else marks
        if self.selected is not None and self.selected >= len(marks.points):
            self.selected = None
        self.update()

    @property
    def placing(self) -> bool:
        """Whether a click adds a point."""
        marks, wanted = self.marks, self.scheme and self.scheme.n_points
        by_hand = len(marks.pinned | marks.hidden) == len(marks.points)
        return by_hand and not marks.finished and len(marks.points) < (wanted or MAX_POINTS)

    def place(self, at: Points | None = None, *, hidden: bool = False) -> None:
        """Add the next point, by default at the keyboard's cursor."""
        if self.home and self.placing:
            marks, new = self.marks, {len(self.marks.points)}
            points = np.vstack([marks.points, self._cursor if at is None else at])
            self.selected = None
            marks = (
                replace(marks, hidden=marks.hidden | new)
                if hidden
                else replace(marks, pinned=marks.pinned | new)
            )
            self.edited.emit(replace(marks, points=points))

    def toggle_hidden(self) -> None:
        """Mark the selected point as hidden, or as seen. While placing, pass over the next one."""
        if self.selected is None:
            self.place(hidden=True)
        else:
            marks, point = self.marks, {self.selected}
            hidden = marks.hidden ^ point
            self.edited.emit(replace(marks, hidden=hidden, pinned=(marks.pinned | point) - hidden))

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
        before = self.selected
        self.selected = self.nearest(self.marks.points, at, 6 if self.placing else 12)
        self._band = [at] if self.selected is None else []
        if self.linking and before is not None and self.selected not in (before, None):
            self.linked.emit(before, self.selected)
        self.update()

    def dragged(self, at: Points) -> None:
        if self.selected is not None and self.selected < len(self._before.points):
            self.is_held = True
            self.marks = self._assistant.pin(self._before, self.selected, at)
        elif self._band:
            self._band[1:] = [at]
        self.update()

    def released(self, at: Points, *, click: bool) -> None:
        band, self._band, self.is_held = self._band, [], False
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
        if self.selected is not None:
            self.edited.emit(
                self._assistant.pin(
                    self.marks, self.selected, self.marks.points[self.selected] + move
                )
            )
        else:
            self._cursor, self._keyed = self._cursor + move, True
        self.update()

    def _paint(self, sketch: Sketch) -> None:
        marks, scheme = self.marks, self.scheme
        sketch.picture(self._picture, self._picture_pose)
        if self.linking == Link.MIRROR and scheme and len(marks.points) == scheme.n_points:
            sketch.contours(marks.points, scheme.mirror_pairs, PINK, dashed=True)
        draw_landmarks(
            sketch, scheme, marks.points, self.selected, pinned=marks.pinned, hidden=marks.hidden
        )
        if self._keyed and self.placing:
            sketch.dots(self._cursor, YELLOW, 6, hollow=True)
        if len(self._band) == 2:
            sketch.outline(Box.around(np.array(self._band)).corners, YELLOW, dashed=True)
        state = "Finished" if marks.finished else "Not finished"
        if self.placing:
            state = f"Click point {title_of(scheme, len(marks.points))}"
        badges = {state: SKY if marks.finished else WHITE}
        sketch.badges(
            10, badges | ({f"Click two points to {self.linking}": YELLOW} if self.linking else {})
        )
