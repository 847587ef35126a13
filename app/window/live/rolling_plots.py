"""The last seconds of the fit's quality, and of every measure that has a plot."""

from collections import deque

import numpy as np
from PySide6.QtWidgets import QWidget

from ....core.measures import MEASURES, measures_of
from ....core.measures.measure import FIT, Plot
from ....core.tracking.result import Result
from ...drawing.chart import Chart, Series
from ..controls import card, chart_view, row
from ..session import Session

SECONDS = 8.0


class RollingPlots(QWidget):
    """Plots the first face. Each `redraw` updates one plot, to spread the cost over frames."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: deque[tuple[float, dict[Plot, dict[str, float]]]] = deque(maxlen=2000)
        plots = dict.fromkeys([FIT, *(measure.plot for measure in MEASURES if measure.plot)])
        self.views = {plot: chart_view(session) for plot in plots}
        self._cards = {plot: card(view, margin=4) for plot, view in self.views.items()}
        self._stale: list[Plot] = []
        self.setLayout(row(*((plot, 1) for plot in self._cards.values())))
        self.setFixedHeight(146)
        session.model_changed.connect(self.clear)
        self.clear()

    def clear(self) -> None:
        """Begin again, with the plots that the model supports."""
        self._rows.clear()
        self._measures = [m for m in measures_of(self._session.model) if m.plot]
        supported = {FIT, *(measure.plot for measure in self._measures)}
        self._names: dict[Plot, dict[str, None]] = {p: {} for p in self.views if p in supported}
        self._stale = list(self._names)
        for plot, frame in self._cards.items():
            frame.setHidden(plot not in supported)

    def add(self, result: Result) -> None:
        """Take a frame's measures."""
        values: dict[Plot, dict[str, float]] = {plot: {} for plot in self._names}
        values[FIT]["confidence"] = result.attempt.confidence if result.attempt else 0.0
        if result.faces:
            values[FIT]["residual"] = result.syntheses[0].residual
            for measure, value in result.faces[0].measures.of(self._measures):
                values[measure.plot or FIT].update(measure.curves(value))
        for plot, curves in values.items():
            self._names[plot].update(dict.fromkeys(curves))
        self._rows.append((result.frame.taken_at, values))
        while result.frame.taken_at - self._rows[0][0] > SECONDS:
            self._rows.popleft()
        self._stale += [plot for plot in self._names if plot not in self._stale]

    def redraw(self) -> None:
        """Update the plot that has waited longest."""
        if not self._rows or not self._stale:
            return
        plot = self._stale.pop(0)
        times = np.array([time for time, _ in self._rows]) - self._rows[-1][0]
        series = [
            Series(name, times, [values[plot].get(name, np.nan) for _, values in self._rows])
            for name in self._names[plot]
        ]
        chart = Chart(
            plot.title, series, x_range=(-SECONDS, 0.0), y_range=plot.y_range, narrow=True
        )
        self.views[plot].show_chart(chart)
