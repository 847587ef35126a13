"""The picture with the step on show, and the start that can be dragged."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QVariantAnimation

from ....core.fitting.methods import Method
from ....core.geometry.pose import Pose
from ....core.inspection.traced_fit import Inspection
from ....core.support.arrays import Points
from ...drawing.colours import GREEN, ORANGE, PINK, SKY, WHITE
from ...drawing.sketch import Sketch
from ...drawing.steps import around, caption, draw_likeness, draw_shape, draw_step
from ...names import METHOD_NAMES
from ..canvas import Canvas
from .state import InspectorState

HANDLE = 0.58 + 0.58j
"""Where the handle that turns and scales the start lies, in the model's frame."""
_FRAME = HANDLE.real * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
KEY_STEP = 0.03
SLIDE_MILLISECONDS = 320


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
        self.shows_model = True
        self._shown_step: tuple[Inspection, int] = state.inspection, state.index
        self._slid_from = state.inspection.fit.points
        self._slide = QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=SLIDE_MILLISECONDS
        )
        self._slide.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._slide.valueChanged.connect(self.update)
        self._slide.finished.connect(self.update)
        state.changed.connect(self._refresh)
        self._refresh()

    def show_model(self, shown: bool) -> None:
        """Draw the synthesized object at each step, or only its outline."""
        self.shows_model = shown
        self.update()

    def _refresh(self) -> None:
        state, (inspection, index) = self._state, self._shown_step
        self._shown_step = state.inspection, state.index
        self._slide.stop()
        if inspection is state.inspection and index != state.index:
            self._slid_from = inspection.steps[index].fit.points
            self._slide.start()
        self.set_home(around(state.original_start.apply(state.inspection.model.shape.mean), 0.4))

    def _handle(self) -> Points:
        return self._state.inspection.scene.start.apply(np.array([[HANDLE.real, HANDLE.imag]]))

    def _paint(self, sketch: Sketch) -> None:
        state, inspection = self._state, self._state.inspection
        scene, scheme = inspection.scene, inspection.model.scheme
        points = inspection.steps[state.index].fit.points
        if sliding := self._slide.state() == QVariantAnimation.State.Running:
            points = self._slid_from + self._slide.currentValue() * (points - self._slid_from)
        sketch.picture(scene.picture, scene.picture_pose)
        if self.shows_model:
            draw_likeness(sketch, inspection, points)
        if scene.truth is not None and not self.shows_model:
            draw_shape(sketch, scheme, scene.truth, GREEN, faint=True)
        self._draw_start(sketch)
        if sliding:
            draw_shape(sketch, scheme, points)
        else:
            draw_step(sketch, inspection, state.index, state.picked)
        name = METHOD_NAMES[Method(inspection.method)]
        if self.session.presenting:
            sketch.badges(10, {name: WHITE})
            return
        sketch.badges(10, {scene.title: WHITE, caption(inspection, state.index): WHITE})
        keys = {"● Start": PINK, "● Fit": SKY, "● Proposed move": ORANGE}
        sketch.badges(
            -10, keys | ({} if scene.truth is None or self.shows_model else {"● Truth": GREEN})
        )

    def _draw_start(self, sketch: Sketch) -> None:
        """The frame that the mean shape starts in, with the handle on its corner."""
        corners = self._state.inspection.scene.start.apply(_FRAME)
        sketch.outline(corners, PINK, dashed=True)
        sketch.dots(self._handle(), PINK, 6)
        if not self.session.presenting:
            sketch.label(
                self._handle()[0] + (0, 36 * sketch.weight / sketch.viewport.zoom),
                "Turn and scale",
                PINK,
            )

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
