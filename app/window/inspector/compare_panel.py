"""All four methods from the same start."""

from dataclasses import replace
from functools import partial

from ....core.fitting.methods import Method
from ....core.inspection.traced_fit import Inspection
from ...drawing.sketch import Sketch
from ...drawing.steps import around, draw_scene, draw_shape
from ...names import METHOD_NAMES
from ..canvas import Canvas
from ..controls import column, note, row
from .state import InspectorPanel, InspectorState


class ComparePanel(InspectorPanel):
    """Each method's final fit, with its default options."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self._views = [Canvas(self.session, partial(self._paint, method)) for method in Method]
        self.inspections: dict[Method, Inspection] = {}
        a, b, c, d = self._views
        self.setLayout(
            column(
                note("Each method from the same start. Drag the start to see which ones recover."),
                (row(a, b), 1),
                (row(c, d), 1),
            )
        )

    def refresh(self) -> None:
        inspection = self.state.inspection
        self.inspections = {
            m: replace(inspection, method=m, options=inspection.options.unlimited()) for m in Method
        }
        for view in self._views:
            view.set_home(around(self.state.original_start.apply(inspection.model.shape.mean), 0.3))

    def _paint(self, method: Method, sketch: Sketch) -> None:
        inspection = self.inspections[method]
        model, fit = inspection.model, inspection.fit
        draw_scene(sketch, inspection.scene, model.scheme)
        draw_shape(sketch, model.scheme, fit.points)
        sketch.badge(6, 6, f"{METHOD_NAMES[method]} · {len(inspection.steps) - 1} steps")
        error = inspection.error(fit.points)
        words = f"confidence {model.assess(method, inspection.pyramid, fit).confidence:.2f}"
        sketch.badge(
            6,
            self._views[0].height() - 28,
            words if error is None else f"error {error:.1f} · {words}",
        )
