"""A finished picture beside the one being annotated, which shows where the point in hand goes."""

from ....core.geometry.pose import Pose
from ....core.geometry.pyramid import shrunk_region
from ....core.media.images import read_image
from ....core.support.arrays import Image, placed
from ...drawing.landmarks import draw_landmarks
from ...drawing.sketch import Sketch
from ...drawing.steps import around
from ..canvas import Canvas
from ..session import Session
from ..tasks import Task
from .document import Marks, Page
from .marking_view import MarkingView

SIDE = 600


class ReferenceView(Canvas):
    """Marks the point that is selected in `marking`, or that is to be placed next."""

    def __init__(self, session: Session, marking: MarkingView) -> None:
        super().__init__(
            session, self._paint, zoomable=True, hint="The first finished picture appears here."
        )
        self._marking, self._task = marking, Task(self, session.warn)
        self.page: Page | None = None
        self.setAccessibleName("The reference picture")
        self.setMinimumHeight(150)
        marking.selection_changed.connect(self.update)

    def show_page(self, page: Page | None) -> None:
        """Show a finished page, as it now stands."""
        self.page = page
        self._task.cancel()
        self.set_home(None)
        if page is not None:
            marks = page.marks if page.states else None
            self._task.run(lambda: _cut(page, marks), self._show)

    def _show(self, cut: tuple[Image, Pose, Marks]) -> None:
        self._picture, self._pose, self._marks = cut
        self.set_home(around(self._marks.points, 0.12))

    def _paint(self, sketch: Sketch) -> None:
        marking = self._marking
        point = len(marking.marks.points) if marking.placing else marking.selected
        sketch.picture(self._picture, self._pose)
        draw_landmarks(sketch, marking.scheme, self._marks.labelled, point, small=True)


def _cut(page: Page, marks: Marks | None) -> tuple[Image, Pose, Marks]:
    image = read_image(page.image)
    marks = marks or Marks.given(page.original.points(image) if page.original else Marks().points)
    box = around(placed(marks.labelled), 0.4)
    picture, onto = shrunk_region(image, box, SIDE / box.width)
    return picture, onto.inverse(), marks
