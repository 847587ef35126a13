"""The Explore workspace, put together."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from ....core.geometry.box import Box
from ....core.tracking.result import Result
from ...drawing.chart import Chart, Series
from ...drawing.modes import REACH, draw_instance
from ...drawing.overlay import SYNTHETIC
from ...drawing.sketch import Sketch
from ...drawing.steps import draw_shape
from ..canvas import Canvas
from ..charts import chart_view
from ..controls import (
    STRETCH,
    Choice,
    button,
    card,
    check,
    column,
    flexible,
    holder,
    label,
    row,
)
from ..session import Session
from .classes_panel import ClassesPanel
from .grid_panel import GridPanel
from .modes_panel import ModesPanel
from .state import ExplorerState

SIZE = 360
_CUTS = {"All modes": 1.0, "99% of the variance": 0.99, "95% of the variance": 0.95}


class ExplorerWorkspace(QWidget):
    """Sliders, the face that they make, and the grid, the variance or the class plots."""

    worn = Signal()

    def __init__(
        self,
        session: Session,
        live_result: Callable[[], Result | None],
        annotated: Callable[[], Path | None],
    ) -> None:
        super().__init__()
        self._session, self._live_result = session, live_result
        self.state = state = ExplorerState(session)
        self.view = Canvas(session, self._paint, zoomable=True)
        self.view.set_home(Box(0, 0, 0, 0).grown(REACH * SIZE))
        self.modes, self.classes = ModesPanel(session, state), ClassesPanel(session, annotated)
        self._outline = check(
            "Landmarks", "Draw the shape over the texture", lambda _: self.view.update(), "L"
        )
        self._variance, self._kept = chart_view(session), flexible(label(name="note"))
        self._charted: object = None
        cut = Choice(
            "Keep only the modes that hold this much of the model's variance",
            _CUTS,
            lambda share: state.choose(state.part, share),
        )
        actions = row(
            button("Mean", "Set every mode to zero", state.reset, "M"),
            button("Random", "Draw one at random from the combined model", state.randomise, "R"),
            button(
                "Tracked",
                "Take the parameters of what is tracked in the Live workspace",
                self._take,
                "T",
            ),
            button(
                "Wear it",
                "Have what is tracked in Live move this one",
                self._wear,
                "W",
                primary=True,
            ),
            STRETCH,
            self._outline,
            spacing=6,
        )
        self.tabs = QTabWidget()
        pages = {
            "Modes": column(GridPanel(session, state)),
            "Variance": column((self._variance, 1), self._kept),
            "Classes": column(self.classes),
        }
        for name, page in pages.items():
            self.tabs.addTab(holder(column(page, margin=4)), name)
        self.setLayout(
            row(
                card(self.modes, cut, width=310),
                (column((self.view, 1), actions), 4),
                (card(self.tabs, margin=6), 5),
            )
        )
        self.setFocusProxy(self.view)
        state.changed.connect(self._refresh)
        self._annotated = annotated
        session.model_changed.connect(self._open_specimens)
        self._open_specimens()
        self._refresh()

    def open_folder(self, folder: Path) -> None:
        """Plot a labelled folder's classes."""
        self.classes.open_folder(folder)
        self.tabs.setCurrentIndex(self.tabs.count() - 1)

    def _open_specimens(self) -> None:
        if self._session.specimens or self._annotated():
            self.tabs.setCurrentIndex(self.tabs.count() - 1)

    def _take(self) -> None:
        if (result := self._live_result()) and result.rendering.syntheses:
            self.state.take(result.rendering.syntheses[0])
        else:
            self._session.said.emit(
                f"No {self._session.noun} is being tracked in the Live workspace."
            )

    def _paint(self, sketch: Sketch) -> None:
        model, mask = self._session.model, self.state.mask()
        draw_instance(sketch, model, *mask, SIZE)
        if self._outline.isChecked():
            draw_shape(sketch, model.scheme, SIZE * model.shape.instance(mask.shape))
        sketch.badge(10, 10, SYNTHETIC)

    def _wear(self) -> None:
        self._session.change_effect(other=self.state.mask())
        self.worn.emit()

    def _refresh(self) -> None:
        state, pca = self.state, self.state.pca(self.state.part)
        self.view.update()
        if (pca, state.n_kept) != self._charted:
            self._charted = pca, state.n_kept
            shares = 100 * np.cumsum(pca.variances) / pca.variances.sum()
            modes = np.arange(1, pca.n_modes + 1)
            each = Series("each mode", modes, np.diff(shares, prepend=0), "bars")
            curve = Series("all up to it", modes, shares, "steps")
            self._variance.show_chart(
                Chart(
                    f"{state.part} variance held (%)",
                    [each, curve],
                    "Modes",
                    y_range=(0, 100),
                    cursor=state.n_kept,
                )
            )
            of_training = pca.variances[: state.n_kept].sum() / pca.total_variance
            self._kept.setText(
                f"{state.n_kept} of {pca.n_modes} modes: {of_training:.0%} of the training set's"
            )
