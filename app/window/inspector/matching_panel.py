"""The loop of Eq. 5-7, round by round."""

import numpy as np

from ....core.fitting.trace import ProfileEvidence
from ....core.geometry.pose import Pose
from ....core.statistics.shape import matching_rounds
from ....core.support.arrays import Array
from ...drawing.colours import ORANGE
from ...drawing.sketch import Sketch
from ...drawing.steps import around, draw_shape
from ..canvas import Canvas
from ..controls import Slider, column, label, note
from .state import InspectorPanel, InspectorState


class MatchingPanel(InspectorPanel):
    """Matches the shape model to the proposed points, or else to the annotation or the fit."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self._words, self._stage = note(), label()
        self._view = Canvas(self.session, self._paint, zoomable=True)
        self._slider = Slider(
            "Pose, then shape", "Each notch finds the best pose, or the best shape", (0, 1, 1)
        )
        self._slider.moved.connect(self._show_round)
        self.setLayout(column(self._words, (self._view, 1), self._stage, self._slider))

    def refresh(self) -> None:
        inspection = self.state.inspection
        step, shape = inspection.steps[self.state.index], inspection.model.shape
        self._target, name = step.fit.points, "this step's points"
        if isinstance(step.evidence, ProfileEvidence):
            self._target, name = step.evidence.proposed, "the points that the profiles propose"
        elif inspection.scene.truth is not None:
            self._target, name = inspection.scene.truth, "the annotation"
        self._words.setText(
            f"The shape model (blue) is matched to {name} (orange), by turns in pose and in shape. "
            "Drag the slider to watch it close in."
        )
        params = np.zeros(shape.n_modes)
        self._stages: list[tuple[str, Pose, Array]] = [
            ("The mean shape, at the start", inspection.scene.start, params)
        ]
        for number, (pose, found) in enumerate(matching_rounds(shape, self._target), 1):
            self._stages += [
                (f"Round {number}, the best pose for this shape (Eq. 5)", pose, params),
                (f"Round {number}, the best shape for this pose (Eq. 6–7)", pose, found),
            ]
            params = found
        self._slider.set_range(0, len(self._stages) - 1)
        self._view.set_home(around(self._target, 0.25))
        self._show_round()

    def _show_round(self) -> None:
        words, pose, params = self._stages[int(self._slider.value)]
        self._points = pose.apply(self.state.inspection.model.shape.instance(params))
        self._scheme = self.state.inspection.model.scheme
        distance = np.linalg.norm(self._points - self._target, axis=1).mean()
        self._stage.setText(f"{words} · {distance:.2f} px apart")
        self._view.update()

    def _paint(self, sketch: Sketch) -> None:
        sketch.lines(np.stack([self._points, self._target], 1), ORANGE, 1, halo=False)
        sketch.dots(self._target, ORANGE, 2.6)
        draw_shape(sketch, self._scheme, self._points)
