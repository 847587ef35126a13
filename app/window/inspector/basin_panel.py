"""The basin of convergence."""

import numpy as np

from ....core.geometry.box import Box
from ....core.geometry.pose import Pose
from ....core.geometry.pyramid import to_grey
from ....core.inspection.probes import BASIN_CELLS, BASIN_REACH, CONVERGED, NO_GOAL, basin, goal
from ....core.inspection.traced_fit import Inspection
from ....core.support.arrays import Array, Points
from ...drawing.colours import ORANGE, PINK, SKY
from ...drawing.sketch import Sketch
from ..canvas import Canvas
from ..controls import button, column, flexible, label, note, row
from ..tasks import Task
from .state import InspectorPanel, InspectorState

_CONVERGED, _FAILED = (233, 180, 86, 170), (0, 60, 110, 170)


class BasinPanel(InspectorPanel):
    """Computes the map on a thread, row by row."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self.rows: list[Array] = []
        self._mapped: Inspection | None = None
        self._goal: Points | None = None
        self._task = Task(self, self.session.warn)
        self._task.ended.connect(self._show)
        self._view = Canvas(self.session, self._paint)
        self._run = button(
            "Map the basin",
            "Fit from every start on the grid, or cancel that",
            self.toggle,
            "B",
            primary=True,
        )
        self._summary = flexible(label())
        words = note(
            "Each cell is a start for the shape's centre. Its fit converged if it ends on the "
            "annotation or, without one, on the best fit that can be found."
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
        self._show()

    def toggle(self) -> None:
        """Start or cancel."""
        if self._task.running:
            self._task.cancel()
            return
        self.refresh()
        self.rows, inspection = [], self.state.inspection
        if (target := self._goal) is not None:
            self._task.stream(lambda: basin(inspection, target), self._add_row)
        self._show()

    def _add_row(self, distances: Array) -> None:
        self.rows.append(distances)
        self._show()

    def _show(self) -> None:
        self._run.setText("Cancel" if self._task.running else "Map the basin")
        converged = np.array(self.rows) < CONVERGED
        self._summary.setText(
            f"{converged.sum()} of {converged.size} starts converge" if self.rows else ""
        )
        self._view.update()

    def _paint(self, sketch: Sketch) -> None:
        if (inspection := self._mapped) is None or self._goal is None:
            return
        scene, centre = inspection.scene, inspection.model.shape.pose_of(self._goal)
        sketch.picture(to_grey(scene.picture), scene.picture_pose)
        if self.rows:
            cells = np.where(
                (np.array(self.rows) < CONVERGED)[..., None], _CONVERGED, _FAILED
            ).astype(np.uint8)
            reach = BASIN_REACH * centre.scale
            sketch.picture(
                cells,
                Pose(centre.x - reach, centre.y - reach, 2 * reach / (BASIN_CELLS - 1)),
                smooth=False,
            )
        sketch.dots(np.array([scene.start.x, scene.start.y]), PINK, 5)
        sketch.badge(
            sketch.badge(sketch.badge(6, 6, "■ Converges", SKY), 6, "■ Fails", ORANGE),
            6,
            "● This start",
            PINK,
        )
