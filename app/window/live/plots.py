"""The fit's quality, and every measure that has a plot: of the last seconds, or of a video."""

from collections import deque

import numpy as np
from PySide6.QtWidgets import QWidget

from ....core.measures import MEASURES, measures_of
from ....core.measures.measure import FIT, Plot
from ....core.tables.timeline import extremes
from ....core.tables.tracks import Tracks, curves_of
from ....core.tracking.result import Result
from ...drawing.chart import Chart, Series
from ..charts import chart_view
from ..controls import card, row
from ..session import Session

SECONDS = 8.0


class Plots(QWidget):
    """Plots the first face. Each redraw updates one plot, to spread the cost over frames."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: deque[tuple[float, dict[tuple[Plot, str], float]]] = deque(maxlen=2000)
        plots = dict.fromkeys([FIT, *(measure.plot for measure in MEASURES if measure.plot)])
        self.views = {plot: chart_view(session) for plot in plots}
        self._cards = {plot: card(view, margin=4) for plot, view in self.views.items()}
        self.setLayout(row(*((plot, 1) for plot in self._cards.values())))
        self.setFixedHeight(146)
        session.model_changed.connect(self.clear)
        self.clear()

    def clear(self) -> None:
        """Begin again, with the plots that the model supports."""
        self._rows.clear()
        self._measures = [m for m in measures_of(self._session.model) if m.plot]
        supported = {FIT, *(measure.plot for measure in self._measures)}
        self._turns = deque(plot for plot in self.views if plot in supported)
        self._curves: dict[tuple[Plot, str], None] = {}
        self._drawn: dict[Plot, object] = {}
        for plot, frame in self._cards.items():
            frame.setHidden(plot not in supported)

    def add(self, result: Result) -> None:
        """Take a frame's measures."""
        values = curves_of(result, self._measures)
        if result.rendering.syntheses:
            values[FIT, "residual"] = result.rendering.syntheses[0].residual
        self._curves.update(dict.fromkeys(values))
        self._rows.append((result.frame.taken_at, values))
        while result.frame.taken_at - self._rows[0][0] > SECONDS:
            self._rows.popleft()

    def redraw(self) -> None:
        """Show the last seconds."""
        if self._rows and (plot := self._next(self._rows[-1])):
            times = np.array([time for time, _ in self._rows]) - self._rows[-1][0]
            series = [
                Series(key[1], times, [values.get(key, np.nan) for _, values in self._rows])
                for key in self._curves
                if key[0] == plot
            ]
            chart = Chart(plot.title, series, "", (-SECONDS, 0.0), plot.y_range, narrow=True)
            self.views[plot].show_chart(chart)

    def redraw_span(
        self, tracks: Tracks, span: tuple[float, float], index: int, rate: float
    ) -> None:
        """Show some frames of a video, and mark one. No peak is lost, however many they are."""
        if plot := self._next((tracks, tracks.n_frames, span, index)):
            edges = np.unique(np.linspace(*span, self.views[plot].width()).astype(int))
            times, columns = edges[:-1].repeat(2) / rate, tracks.columns
            series = [
                Series(key[1], times, np.ravel(extremes(columns, columns[key], edges), "F"))
                for key in columns.names
                if isinstance(key, tuple) and key[0] == plot
            ]
            seconds = span[0] / rate, span[1] / rate
            chart = Chart(plot.title, series, "", seconds, plot.y_range, index / rate, narrow=True)
            self.views[plot].show_chart(chart)

    def _next(self, state: object) -> Plot | None:
        """The plot that has waited longest, unless it shows this state already."""
        plot = self._turns[0]
        self._turns.rotate(-1)
        before, self._drawn[plot] = self._drawn.get(plot), state
        return None if before == state else plot
