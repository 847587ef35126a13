"""The last seconds of confidence, residual, head pose, eyes and mouth."""

from collections import deque

import numpy as np
from PySide6.QtWidgets import QWidget

from ....core.tracking.result import Result
from ...drawing.chart import Chart, Series
from ..controls import card, chart_view, row
from ..session import Session

SECONDS = 8.0
_PLOTS = (
    ("Fit", ("confidence", "residual"), (0.0, 1.0)),
    ("Head (°)", ("yaw", "pitch", "roll"), (-50.0, 50.0)),
    ("Open", ("left eye", "right eye", "mouth"), (0.0, 0.6)),
)


class RollingPlots(QWidget):
    """Plots the first face. Each `redraw` updates one plot, to spread the cost over frames."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._rows: deque[list[float]] = deque(maxlen=2000)
        self._views = [chart_view(session) for _ in _PLOTS]
        self._cards = [card(view, margin=4) for view in self._views]
        self._turn = self._n_stale = 0
        self.setLayout(row(*((plot, 1) for plot in self._cards)))
        self.setFixedHeight(138)

    def clear(self) -> None:
        """Begin again."""
        self._rows.clear()

    def add(self, result: Result) -> None:
        """Take a frame's measures."""
        values = [result.attempt.confidence if result.attempt else 0.0]
        if result.faces:
            face = result.faces[0]
            values.append(result.syntheses[0].residual)
            if face.head is not None:
                values += [
                    *face.head[:3],
                    face.eye_left or 0.0,
                    face.eye_right or 0.0,
                    face.mouth_open or 0.0,
                ]
        self._rows.append([result.frame.taken_at, *values, *[np.nan] * (8 - len(values))])
        while result.frame.taken_at - self._rows[0][0] > SECONDS:
            self._rows.popleft()
        self._n_stale = len(_PLOTS)
        for plot in self._cards[1:]:
            plot.setVisible(result.settings.model.mean_shape_3d is not None)

    def redraw(self) -> None:
        """Update the next plot."""
        if not self._rows or not self._n_stale:
            return
        self._n_stale -= 1
        self._turn = turn = (self._turn + 1) % len(_PLOTS)
        (title, names, y_range), table = _PLOTS[turn], np.array(self._rows)
        first = 1 + sum(len(earlier[1]) for earlier in _PLOTS[:turn])
        series = [
            Series(name, table[:, 0] - table[-1, 0], table[:, first + k])
            for k, name in enumerate(names)
        ]
        self._views[turn].show_chart(Chart(title, series, x_range=(-SECONDS, 0.0), y_range=y_range))
