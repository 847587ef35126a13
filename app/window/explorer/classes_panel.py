"""PCA and LDA of labelled pictures, side by side."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ....core.media.demo import synthetic_people
from ....core.support.arrays import Array
from ....core.training.classes import Labelled, class_parameters, labelled_pictures, scatter
from ...drawing.chart import Chart, Series, mark_of
from ..charts import chart_view
from ..controls import button, column, flexible, label, row
from ..session import Session, Topic
from ..tasks import Task

MAX_CLASSES = 30


class Legend(QListWidget):
    """The classes' names, each with its mark. Both plots share it."""

    def __init__(self) -> None:
        super().__init__()
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(52)

    def show_names(self, names: Sequence[str]) -> None:
        """Replace the names, which are in the order of the plots' series."""
        self.clear()
        for index, name in enumerate(names):
            glyph, colour = mark_of(index)
            item = QListWidgetItem(f"{glyph} {name}", self)
            item.setForeground(QColor(colour))


class ClassesPanel(QWidget):
    """Shows the user's own specimens if it knows of any, and otherwise synthetic ones."""

    def __init__(self, session: Session, annotated: Callable[[], Path | None]) -> None:
        """`annotated` gives the folder that is open in Annotate, if it has shapes enough."""
        super().__init__()
        self._session, self._annotated = session, annotated
        self.views = chart_view(session), chart_view(session)
        self.caption = flexible(label(name="note"))
        self._task = Task(self, self._failed)
        choose = button(
            "Open labelled folder…",
            "Plot annotated pictures, labelled by subfolder or by the start of their name",
            self._ask,
            "O",
        )
        self.legend = Legend()
        self.setLayout(
            column((column(*self.views, spacing=0), 1), self.legend, row((self.caption, 1), choose))
        )
        self._is_stale = True
        session.model_changed.connect(self._outdate)

    def showEvent(self, _: QShowEvent) -> None:
        if self._is_stale:
            self._show_default()

    def _outdate(self) -> None:
        self._is_stale = True
        if self.isVisible():
            self._show_default()

    def open_folder(self, folder: Path) -> None:
        """Plot a folder's pictures."""
        self._session.outdated.emit(Topic.ACTION)
        self._load(folder.name, lambda: labelled_pictures(folder))

    def _ask(self) -> None:
        if folder := self._session.ask_folder(self, "Plot a labelled folder"):
            self.open_folder(folder)

    def _show_default(self) -> None:
        model, is_face = self._session.model, self._session.noun == "face"
        if folder := self._session.specimens or self._annotated():
            self.open_folder(folder)
        else:
            self._load(
                f"Synthetic {'people' if is_face else 'objects'}", lambda: synthetic_people(model)
            )

    def _load(self, name: str, pictures: Callable[[], Iterable[Labelled]]) -> None:
        model, self._is_stale = self._session.model, False

        def work() -> tuple[Array, ...]:
            labels, params = class_parameters(model, self._task.unless_cancelled(pictures()))
            return labels, *scatter(labels, params)

        self.caption.setText("Reading…")
        self._task.run(work, lambda found: self._show(name, *found))

    def _failed(self, message: str) -> None:
        self.caption.setText("")
        self._session.warn(message)

    def _show(self, name: str, labels: Array, *planes: Array) -> None:
        classes = np.unique(labels).tolist()
        for view, title, plane in zip(
            self.views, ("PCA: most variance", "LDA: best separation"), planes, strict=True
        ):
            series = [
                Series(key, plane[labels == key, 0], plane[labels == key, 1], "dots")
                for key in classes[:MAX_CLASSES]
            ]
            view.show_chart(Chart(title, series, legend=False))
        self.views[1].setVisible(len(classes) > 1)
        self.legend.show_names(classes[:MAX_CLASSES])
        shown = f" ({MAX_CLASSES} shown)" if len(classes) > MAX_CLASSES else ""
        kinds = f" in {len(classes)} classes{shown}" * (len(classes) > 1)
        self.caption.setText(f"{name}: {len(labels)} {self._session.noun}s{kinds}")
