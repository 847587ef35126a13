"""The fit's measures against the step, and the parameters of the step on show."""

import numpy as np

from ...drawing.chart import Chart, Series
from ..charts import chart_view
from ..controls import column, note, row
from .state import InspectorPanel, InspectorState

_TITLES = {
    "residual": "Residual",
    "step_size": "Step size (px)",
    "confidence": "Confidence",
    "error": "True error (%)",
}


class PlotsPanel(InspectorPanel):
    """Plots of a fit's residual, step size, confidence, error and parameters, step by step."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self._views = {name: chart_view(self.session) for name in _TITLES}
        self._params = chart_view(self.session)
        a, b, c, d = self._views.values()
        words = note(
            "The fit, step by step. The residual is what the model cannot explain of the picture "
            "under it. Orange dots are steps that were tried and refused."
        )
        self.setLayout(column(words, (row(a, b), 1), (row(c, d), 1), (self._params, 1), spacing=2))

    def refresh(self) -> None:
        inspection, index = self.state.inspection, self.state.index
        accepted = np.array([step.accepted for step in inspection.steps])
        steps = np.arange(len(accepted))
        for name, view in self._views.items():
            view.setVisible(name in inspection.measures)
            if (values := inspection.measures.get(name)) is None:
                continue
            series = [
                Series("taken", steps[accepted], values[accepted], "steps"),
                Series("refused", steps[~accepted], values[~accepted], "dots"),
            ]
            series = series[: 1 if accepted.all() else 2]
            y_range = (0.0, 1.0) if name == "confidence" else None
            view.show_chart(Chart(_TITLES[name], series, "Step", y_range=y_range, cursor=index))
        sigmas = inspection.steps[index].fit.params / inspection.model.shape.spreads
        bars = Series("b", np.arange(len(sigmas)) + 1, sigmas, "bars")
        self._params.show_chart(
            Chart(
                "Shape parameters at this step, in standard deviations",
                [bars],
                "Mode",
                y_range=(-3.0, 3.0),
            )
        )
