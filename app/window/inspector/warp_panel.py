"""The piecewise-affine warp: a pixel, its triangle, its α, β and γ, and its twin."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ....core.geometry.mesh import edges_of
from ....core.support.arrays import Array, Points
from ...drawing.colours import ORANGE, YELLOW
from ...drawing.sketch import Sketch, bounds_of
from ...drawing.steps import around
from ..canvas import Canvas
from ..controls import column, label, note, row
from ..session import Session
from .state import InspectorPanel, InspectorState

IMAGE, MEAN = 0, 1


class _Side(Canvas):
    def __init__(
        self, session: Session, draw: Callable[[Sketch], None], point_at: Callable[[Points], None]
    ) -> None:
        super().__init__(session, draw, zoomable=True)
        self._point_at, self.at = point_at, np.zeros(2)

    def hovered(self, at: Points) -> None:
        self._point_at(at)

    def nudged(self, direction: Points, *, shift: bool) -> None:
        self._point_at(self.at + direction * (20 if shift else 4) / self.viewport.zoom)


class WarpPanel(InspectorPanel):
    """The picture and the shape-free texture. Pointing at either marks both."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self._sides = [
            _Side(self.session, partial(self._paint, side), partial(self.point_at, side))
            for side in (IMAGE, MEAN)
        ]
        self._found: tuple[int, Array] | None = None
        self.readout = label()
        words = note(
            "Point at either picture. A pixel is α, β and γ parts of its triangle's corners (Eq. "
            "9–11); the same parts of the same corners give its twin (Eq. 8)."
        )
        self.setLayout(column(words, (row(*self._sides), 1), self.readout))

    def refresh(self) -> None:
        self._inspection = inspection = self.state.inspection
        mean = inspection.model.appearance.texture.mesh
        points = inspection.steps[self.state.index].fit.points
        self._frames = replace(mean, vertices=points), mean
        self._texture = inspection.synthesis(self.state.index).pictures[0]
        self._sides[IMAGE].set_home(around(points, 0.05))
        self._sides[MEAN].set_home(bounds_of(self._texture).grown(4))
        largest = np.bincount(mean.owners[mean.mask]).argmax()
        self.point_at(MEAN, mean.vertices[mean.triangles[largest]].mean(0))

    def point_at(self, side: int, at: Points) -> None:
        """Mark a position of one side, and its twin on the other."""
        self._found = self._frames[side].weights_at(*at)
        self.readout.setText("Outside the mesh")
        if self._found is not None:
            corners, weights = self._frames[MEAN].triangles[self._found[0]], self._found[1]
            for view, frame in zip(self._sides, self._frames, strict=True):
                view.at = weights @ frame.vertices[corners]
            (x, y), (u, v) = (view.at for view in self._sides)
            self.readout.setText(
                f"Triangle {self._found[0]} {tuple(corners.tolist())} · α {weights[0]:.2f}  β "
                f"{weights[1]:.2f}  γ {weights[2]:.2f} · ({x:.1f}, {y:.1f}) ↔ ({u:.1f}, {v:.1f})"
            )
        for view in self._sides:
            view.update()

    def _paint(self, side: int, sketch: Sketch) -> None:
        scene, frame = self._inspection.scene, self._frames[side]
        if side == IMAGE:
            sketch.picture(scene.picture, scene.picture_pose)
        else:
            sketch.picture(self._texture)
        sketch.lines(frame.vertices[edges_of(frame.triangles)], "#90ffffff", 1, halo=False)
        if self._found is not None:
            corners = frame.vertices[frame.triangles[self._found[0]]]
            sketch.outline(corners, ORANGE, 1.8)
            sketch.dots(self._sides[side].at, YELLOW, 3.5)
            for corner, name in zip(corners, "αβγ", strict=True):
                sketch.label(corner, name)
