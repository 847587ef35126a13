"""The Annotate workspace, put together."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ....core.datasets.dataset import Annotation
from ....core.geometry.box import Box
from ....core.media.images import read_image
from ....core.support.arrays import Image
from ....core.support.errors import require
from ....core.tracking.result import Result
from ..controls import button, card, grid, label, note, row, shortcut
from ..session import Session, Topic
from ..tasks import Task
from .assistant import Assistant
from .document import Document, Marks, Page
from .marking_view import MarkingView
from .model_panel import ModelPanel
from .picture_list import PictureList
from .reference_view import ReferenceView
from .scheme_panel import SchemePanel

_HELP = (
    "Drag a point to pin it, and the others follow. Drag a box around an object to fit it there."
)


class AnnotatorWorkspace(QWidget):
    """The list of pictures, the picture, and the tools."""

    def __init__(self, session: Session, live_result: Callable[[], Result | None]) -> None:
        super().__init__()
        self._session, self._live_result = session, live_result
        self.document: Document | None = None
        self.page: Page | None = None
        self._image: Image | None = None
        self._opening, self._task = Task(self, session.warn), Task(self, session.warn)
        self.assistant, self.list = Assistant(session, self), PictureList(session)
        self.view, self.training = MarkingView(session, self.assistant), ModelPanel(session)
        self.reference = ReferenceView(session, self.view)
        self.scheme_panel = SchemePanel(self.view, self._change_scheme)
        self.status = note()
        self._tools = (
            button("Propose", "Have the model propose points", self.propose, "P"),
            button(
                "Clear", "Remove the points, to place them anew", lambda: self._edit(Marks()), "C"
            ),
            button(
                "Hidden",
                "Mark the selected point, or the next, as hidden",
                self.view.toggle_hidden,
                "H",
            ),
            button("Undo", "Undo", lambda: self._travel(-1), "Ctrl+Z"),
            button("Redo", "Redo", lambda: self._travel(1), "Ctrl+Shift+Z"),
            button(
                "Reference",
                "Show this picture as the reference",
                lambda: self.reference.show_page(self.page),
                "R",
            ),
            button(
                "Finish, and go on",
                "Accept these points, and open the picture that the model has most to learn from",
                self.finish,
                "Return",
                primary=True,
            ),
        )
        pictures = card(
            button("Open folder…", "Annotate a folder of pictures", self._ask, "O"),
            (self.list, 1),
            self.status,
            button(
                "Add the live frame",
                "Save the Live workspace's frame into this folder",
                self.add_frame,
                "A",
            ),
            width=220,
        )
        tools = card(
            (self.reference, 1),
            note(_HELP),
            grid(*self._tools[:-1], n_columns=3),
            label("SCHEME", "heading"),
            self.scheme_panel,
            label("MODEL", "heading"),
            self.training,
            self._tools[-1],
            width=290,
            spacing=6,
        )
        self.setLayout(row(pictures, (self.view, 1), tools))
        for key, action, meaning in (
            ("]", lambda: self.view.select_on(1), "Select the next point; the arrows move it"),
            ("[", lambda: self.view.select_on(-1), "Select the previous point"),
            ("U", self.view.unpin, "Unpin the selected point"),
            ("N", self.view.place, "Place the next point at the cursor that the arrows move"),
            (".", lambda: self._turn(1), "Open the next picture"),
            (",", lambda: self._turn(-1), "Open the previous picture"),
        ):
            shortcut(self.view, key, action, meaning)
        self.setFocusProxy(self.view)
        self.list.currentRowChanged.connect(self._open_page)
        self.view.edited.connect(self._edit)
        self.view.boxed.connect(self.propose)
        self.training.errors.picked.connect(self._open_annotation)
        self.assistant.changed.connect(self._use_model)
        session.model_changed.connect(self._use_model)
        self._refresh()

    def open_folder(self, folder: Path) -> None:
        """Annotate a folder, once it has been listed."""
        self._session.outdated.emit(Topic.ACTION)
        self._opening.run(lambda: Document.read(folder), self._show_document)

    def propose(self, box: Box | None = None, *, quietly: bool = False) -> None:
        """Replace the points with a proposal. A quiet one is not saved until it is touched."""
        image, page, assistant = self._image, self.page, self.assistant
        if image is None or page is None:
            return

        def use(marks: Marks | None) -> None:
            if marks and not quietly:
                self._edit(marks)
            elif marks and len(page.states) == 1 and not self.view.is_held:
                page.states[0] = marks
                self._refresh()
            elif not quietly:
                self._session.said.emit(
                    "Nothing was found. Drag a box around the object, or click its points."
                )

        self._task.run(lambda: assistant.propose(image, box), use)

    def finish(self) -> None:
        """Accept the points, and go on to the picture that the assistant suggests."""
        if self.page is None or self.document is None:
            return
        with self._session.reporting():
            count, wanted = len(self.page.marks.points), self.document.n_points
            require(
                count == wanted or (not wanted and count >= 3),
                f"A shape needs {wanted or 'at least 3'} points, and this one has {count}.",
            )
            require(count - len(self.page.marks.hidden) >= 3, "At least three points must be seen.")
            if not self.page.marks.finished:
                self.page.change(replace(self.page.marks, finished=True))
            self._session.outdated.emit(Topic.ACTION)
            self._refresh()
            self.assistant.learn()
            if suggested := self.assistant.suggest(self.page):
                self.list.setCurrentRow(self.document.pages.index(suggested))
            else:
                self._turn(1)

    def add_frame(self) -> None:
        """Add the frame on screen, with the tracked points as its proposal."""
        result = self._live_result()
        if self.document is None or result is None:
            self._session.said.emit(
                "Open a folder here, and a source in the Live workspace, first."
            )
            return
        with self._session.reporting():
            page = self.document.add_picture(result.frame.image)
            if result.faces and self.document.n_points in (None, len(result.faces[0].points)):
                page.states = [Marks(result.faces[0].points)]
            self.list.show_pages(self.document.pages)
            self.list.setCurrentRow(self.list.count() - 1)

    def _use_model(self) -> None:
        self._refresh()
        page = self.page
        if page and len(page.states) == 1 and not (page.marks.pinned or page.marks.hidden):
            self.propose(quietly=True)

    def _ask(self) -> None:
        if folder := self._session.ask_folder(self, "Annotate a folder"):
            self.open_folder(folder)

    def _show_document(self, document: Document) -> None:
        self.document, self.training.folder = document, document.folder
        self.training.log.setPlainText("\n".join(map(str, document.problems[:100])))
        self.list.show_pages(document.pages)
        self._open_page(-1)
        self.reference.show_page(None)
        self.assistant.open(document)
        self.list.setCurrentRow(0)

    def _open_annotation(self, annotation: Annotation) -> None:
        for index, page in enumerate(self.document.pages if self.document else ()):
            if (page.image, page.ordinal) == (annotation.image, annotation.ordinal):
                self.list.setCurrentRow(index)

    def _change_scheme(self, **changes: object) -> None:
        if self.document is not None:
            with self._session.reporting():
                self.document.change_scheme(**changes)
            self._refresh()

    def _turn(self, step: int) -> None:
        if 0 <= self.list.currentRow() + step < self.list.count():
            self.list.setCurrentRow(self.list.currentRow() + step)

    def _open_page(self, index: int) -> None:
        self.page = self._image = None
        self.view.show_picture(None)
        self._refresh()
        if self.document is not None and index >= 0:
            self.view.hint, page = "", self.document.pages[index]
            self._task.run(
                lambda: read_image(page.image), lambda image: self._show_page(page, image)
            )

    def _show_page(self, page: Page, image: Image) -> None:
        with self._session.reporting():
            page.open(image)
            self.page, self._image = page, image
            self.view.show_picture(image)
            self._refresh()
            if len(page.states) == 1 and not len(page.marks.points):
                self.propose(quietly=True)

    def _edit(self, marks: Marks) -> None:
        if self.page is not None:
            with self._session.reporting():
                self.page.change(marks)
            self._refresh()

    def _travel(self, steps: int) -> None:
        if self.page is not None:
            with self._session.reporting():
                self.page.travel(steps)
            self._refresh()

    def _refresh(self) -> None:
        page, document = self.page, self.document
        undo, redo = (
            page is not None and 0 <= page.position + k < len(page.states) for k in (-1, 1)
        )
        usable = True, True, True, undo, redo, page is not None and page.finished, True
        for tool, enabled in zip(self._tools, usable, strict=True):
            tool.setEnabled(page is not None and enabled)
        if document:
            with self._session.reporting():
                document.find_scheme(self._session.model.scheme)
            finished = [other for other in document.pages if other.finished]
            if self.reference.page not in finished and (finished or self.reference.page):
                self.reference.show_page(finished[0] if finished else None)
            self.status.setText(
                f"{len(finished)} of {len(document.pages)} finished. {self.assistant.state}"
            )
            known = self._session.model.scheme
            marks = page.marks if page else Marks()
            is_proposed = len(marks.pinned) < len(marks.points) == known.n_points
            self.view.scheme = document.scheme or (known if is_proposed else None)
        if page and not self.view.is_held:
            self.view.show_marks(page.marks)
            self.list.currentItem().setText(page.title)
        self.scheme_panel.refresh()
        self.reference.update()
