"""The picture with the step on show, and the start that can be dragged."""

import numpy as np

from ....core.geometry.pose import Pose
from ....core.support.arrays import Points
from ...drawing.colours import GREEN, ORANGE, PINK, SKY
from ...drawing.sketch import Sketch
from ...drawing.steps import around, caption, draw_scene, draw_shape, draw_step
from ..canvas import Canvas
from .state import InspectorState

HANDLE = 0.68 - 0.45j
"""Where the handle that turns and scales the start lies, in the model's frame."""
KEY_STEP = 0.03


class FitView(Canvas):
    """Drag to move the start, drag its handle to turn and scale it, click to pick a landmark."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state.session, self._paint, zoomable=True)
        self._state = state
        self._grip: tuple[Pose, complex, bool] = (Pose(), 0j, False)
        self.setAccessibleName("The fit")
        self.setToolTip(
            "Drag the start, or its handle. Arrows move it; with Shift they turn and scale it."
        )
        state.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state = self._state
        self.set_home(around(state.original_start.apply(state.inspection.model.shape.mean), 0.4))

    def _handle(self) -> Points:
        return self._state.inspection.scene.start.apply(np.array([[HANDLE.real, HANDLE.imag]]))

    def _paint(self, sketch: Sketch) -> None:
        state, inspection = self._state, self._state.inspection
        scene, scheme = inspection.scene, inspection.model.scheme
        draw_scene(sketch, scene, scheme)
        draw_shape(sketch, scheme, inspection.steps[0].fit.points, PINK, faint=True)
        draw_step(sketch, inspection, state.index, state.picked)
        sketch.dots(self._handle(), PINK, 6)
        sketch.badge(sketch.badge(10, 10, scene.title), 10, caption(inspection, state.index))
        keys = {"Start": PINK, "Fit": SKY, "Evidence": ORANGE} | (
            {} if scene.truth is None else {"Truth": GREEN}
        )
        x = 10.0
        for name, colour in keys.items():
            x = sketch.badge(x, self.height() - 32 * sketch.weight, f"● {name}", colour)

    def pressed(self, at: Points) -> None:
        on_handle = self.nearest(self._handle(), at) is not None
        self._grip = self._state.inspection.scene.start, complex(*at), on_handle

    def dragged(self, at: Points) -> None:
        start, origin, on_handle = self._grip
        if on_handle:
            self._state.move_start(Pose.of((complex(*at) - start.shift) / HANDLE, start.shift))
        else:
            self._state.move_start(Pose.of(start.factor, start.shift + complex(*at) - origin))

    def released(self, at: Points, *, click: bool) -> None:
        if click:
            state = self._state
            state.pick(self.nearest(state.inspection.steps[state.index].fit.points, at, 20))

    def nudged(self, direction: Points, *, shift: bool) -> None:
        start, (x, y) = self._state.inspection.scene.start, (KEY_STEP * direction).tolist()
        moved = Pose(start.x + x * start.scale, start.y + y * start.scale, start.scale, start.angle)
        self._state.move_start(start.after(Pose(scale=1 - y, angle=-2 * x)) if shift else moved)
