"""Predicted against true displacement: how far one step can be trusted."""

from ....core.fitting.methods import Method
from ....core.inspection.probes import NO_GOAL, POSE_NAMES, goal, response
from ...drawing.chart import Chart, Series
from ..charts import chart_view
from ..controls import STRETCH, Choice, column, label, note, row
from .state import InspectorPanel, InspectorState

N_MODES = 10
_WORDS = (
    "One parameter is moved off the right answer, and each level says how far off it takes it to "
    "be. On the dashed diagonal, it is exactly right."
)
_WHY: dict[str, str] = {
    Method.AAM_CLASSIC: (
        "The classic AAM is linear, so it is right only for about two of a level's pixels. That is "
        "why it needs a pyramid."
    ),
    Method.ASM_CLASSIC: (
        "A landmark looks only across its contour, and only two pixels far. So one step finds "
        "under half of a shift, and the classic ASM takes many."
    ),
}


class ResponsePanel(InspectorPanel):
    """Plots predicted against true displacement, with one curve for each level."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self.view = chart_view(self.session)
        self._parameter = Choice(
            "The parameter to displace",
            {name: k for k, name in enumerate(POSE_NAMES)},
            lambda _: self.refresh(),
        )
        self._parameter.show_value(2)
        self._words = note()
        self.setLayout(
            column(self._words, row(label("Parameter"), self._parameter, STRETCH), (self.view, 1))
        )

    def refresh(self) -> None:
        inspection = self.state.inspection
        self._words.setText(f"{_WORDS} {_WHY.get(inspection.method, '')}")
        modes = [f"Shape mode {k + 1}" for k in range(min(N_MODES, inspection.model.shape.n_modes))]
        self._parameter.set_options({name: k for k, name in enumerate([*POSE_NAMES, *modes])})
        parameter, sizes = self._parameter.value, inspection.model.fitter(inspection.method).sizes
        if (target := goal(inspection)) is None:
            self.view.show_chart(Chart(NO_GOAL))
            return
        series = [
            Series(f"{size} px", *response(inspection, target, level, parameter))
            for level, size in enumerate(sizes)
        ]
        unit = (
            "σ"
            if parameter >= len(POSE_NAMES)
            else ("share", "radians", "object sizes", "object sizes")[parameter]
        )
        ideal = Series("ideal", series[0].x, series[0].x, "guide")
        self.view.show_chart(
            Chart("Predicted displacement", [*series, ideal], f"True displacement ({unit})")
        )
