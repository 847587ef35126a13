"""The basin of convergence."""

from functools import partial

import numpy as np
from PySide6.QtGui import QHideEvent

from ....core.geometry.box import Box
from ....core.inspection.probes import BASIN_CELLS, BASIN_REACH, CONVERGED, NO_GOAL, basin, goal
from ....core.inspection.traced_fit import Inspection
from ....core.support.arrays import Array, Points
from ...drawing.colours import ORANGE, PINK, SKY
from ...drawing.sketch import Sketch
from ..canvas import Canvas
from ..controls import button, column, flexible, label, note, row
from ..tasks import Task
from .state import InspectorPanel, InspectorState


class BasinPanel(InspectorPanel):
    """Computes the map on a thread, row by row, while it is on show."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self.rows: list[Array] = []
        self._mapped: Inspection | None = None
        self._goal: Points | None = None
        self._task = Task(self, self.session.warn)
        self._task.ended.connect(self._show)
        self._view = Canvas(self.session, self._paint)
        self._run = button(
            "Map again",
            "Fit from every start on the grid, or cancel that",
            self.toggle,
            "B",
        )
        self._summary = flexible(label())
        words = note(
            "From where does this method find the object? The fit is run again with its centre on "
            "each dot. The blue region is its basin of convergence."
        )
        self.setLayout(column(words, (self._view, 1), row(self._run, (self._summary, 1))))

    def refresh(self) -> None:
        if self._mapped is not self.state.inspection:
            self._mapped, self.rows = self.state.inspection, []
            self._task.cancel()
            self._goal = found = goal(self._mapped)
            self._view.hint = NO_GOAL
            self._run.setEnabled(found is not None)
            centre = None if found is None else self._mapped.model.shape.pose_of(found)
            self._view.set_home(
                Box(centre.x, centre.y, 0, 0).grown(1.2 * BASIN_REACH * centre.scale)
                if centre
                else None
            )
            if found is not None:
                self._task.stream(partial(basin, self._mapped, found), self._add_row)
        self._show()

    def hideEvent(self, _: QHideEvent) -> None:
        if self._task.running:
            self._task.cancel()
            self._mapped = None

    def toggle(self) -> None:
        """Start again, or cancel."""
        if self._task.running:
            self._task.cancel()
        else:
            self._mapped = None
            self.refresh()

    def _add_row(self, distances: Array) -> None:
        self.rows.append(distances)
        self._show()

    def _show(self) -> None:
        self._run.setText("Stop" if self._task.running else "Map again")
        converged = np.array(self.rows) < CONVERGED
        self._summary.setText(
            f"{converged.sum()} of {converged.size} starts converge" if self.rows else ""
        )
        self._view.update()

    def _paint(self, sketch: Sketch) -> None:
        if (inspection := self._mapped) is None or self._goal is None:
            return
        scene, centre = inspection.scene, inspection.model.shape.pose_of(self._goal)
        sketch.picture(scene.picture, scene.picture_pose, opacity=0.75)
        offsets = np.linspace(-BASIN_REACH, BASIN_REACH, BASIN_CELLS) * centre.scale
        starts = np.stack(np.meshgrid(centre.x + offsets, centre.y + offsets), -1)[: len(self.rows)]
        converged = np.reshape(self.rows, starts.shape[:2]) < CONVERGED
        cell = (offsets[1] - offsets[0]) * sketch.viewport.zoom / sketch.weight
        sketch.dots(starts[converged], SKY, 0.33 * cell)
        sketch.dots(starts[~converged], ORANGE, 0.14 * cell)
        sketch.dots(np.array([scene.start.x, scene.start.y]), PINK, 7, hollow=True)
        sketch.badges(6, {"● Converges": SKY, "• Fails": ORANGE, "○ This start": PINK})
