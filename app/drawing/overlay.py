"""What is drawn over a tracked frame."""

from collections.abc import Collection, Sequence
from itertools import cycle, pairwise
from typing import Any

import cv2
import numpy as np

from ...core.geometry.box import Box
from ...core.geometry.intrinsics import Intrinsics
from ...core.geometry.mesh import edges_of
from ...core.measures import measures_of
from ...core.measures.measure import Measure
from ...core.measures.visibility import IN_VIEW
from ...core.model.model import Model
from ...core.support.arrays import Image
from ...core.tracking.face import Face
from ...core.tracking.result import Result
from ..overlays import Overlay
from .colours import FACES, GREEN, SKY, VERMILION, WHITE, YELLOW
from .head import draw_eyes, draw_wire_head
from .sketch import Sketch, Viewport, bounds_of, painting

SYNTHETIC = "SYNTHETIC · drawn by the model"
_MESH = "#70ffffff"
FADED = 0.25


def draw_overlays(
    sketch: Sketch, result: Result, overlays: Collection[str], opacity: float
) -> None:
    """Draw the chosen overlays for every face."""
    if result.rendering.has_effect:  # marks of the real face would only contradict it
        draw_model(sketch, result)
        return
    if Overlay.TEXTURE in overlays:
        draw_model(sketch, result, opacity)
    draw_marks(sketch, result, overlays)


def draw_model(sketch: Sketch, result: Result, opacity: float = 1.0) -> None:
    """Draw what the model makes of every face."""
    for patch in result.rendering.patches:
        sketch.picture(patch.pixels, patch.pose, opacity)


def draw_marks(sketch: Sketch, result: Result, overlays: Collection[str]) -> None:
    """Draw the chosen overlays, but for the texture."""
    height, width = result.frame.image.shape[:2]
    camera = Intrinsics(width, height, result.settings.field_of_view)
    for face in result.faces:
        colour, box = FACES[face.id % len(FACES)], Box.around(face.points)
        # Marks shrink on a small face, so that they do not hide it.
        size = float(np.clip(box.width * sketch.viewport.zoom / sketch.weight / 170, 0.55, 1.15))
        if Overlay.HEAD in overlays:
            draw_wire_head(sketch, result.model, face, camera)
        _draw_shape(sketch, result.model, face, overlays, colour, size)
        if Overlay.GAZE in overlays:
            draw_eyes(sketch, face, camera)
        if Overlay.BOX in overlays:
            sketch.outline(face.box.corners, YELLOW, dashed=True)
        words = [f"#{face.id}"] if result.settings.max_faces > 1 else []
        if Overlay.MEASURES in overlays:
            words += _draw_measures(sketch, face, measures_of(result.model))
        if words:
            sketch.label(
                np.array([box.centre[0], box.y - 0.08 * box.height]), "  ".join(words), colour
            )


def _draw_shape(
    sketch: Sketch, model: Model, face: Face, overlays: Collection[str], colour: str, size: float
) -> None:
    """The mesh, contours and landmarks. Those that are not in view are faded."""
    points = face.points
    hidden = np.zeros(len(points), bool) if face.visible is None else face.visible < IN_VIEW
    if Overlay.MESH in overlays:
        edges = edges_of(model.appearance.texture.mesh.facing(points))
        sketch.lines(points[edges], _MESH, 1 / max(sketch.weight, 1), halo=False)
    pairs = np.array(
        [p for contour in model.scheme.contours for p in pairwise(contour)], int
    ).reshape(-1, 2)
    for faded, opacity in ((True, FADED), (False, 1.0)):
        sketch.painter.setOpacity(opacity)
        if Overlay.CONTOURS in overlays:
            sketch.lines(points[pairs[hidden[pairs].any(1) == faded]], colour, 1.4 * size)
        if Overlay.LANDMARKS in overlays:
            sketch.dots(points[hidden == faded], WHITE, 2.1 * size)


def _draw_measures(sketch: Sketch, face: Face, measures: Sequence[Measure[Any]]) -> list[str]:
    """Draw each measure's lines, and return its caption."""
    captions = []
    for measure, value in face.measures.of(measures):
        for line, colour in zip(measure.lines(value, face.points), cycle((VERMILION, GREEN, SKY))):
            sketch.lines(line, colour, 2.2)
        captions.append(measure.caption(value))
    return list(filter(None, captions))


def annotated(result: Result, overlays: Collection[str], opacity: float) -> Image:
    """A BGR copy of the frame with overlays, never mirrored."""
    surface = cv2.cvtColor(result.frame.image, cv2.COLOR_BGR2BGRA)
    height, width = surface.shape[:2]
    with painting(surface) as painter:
        sketch = Sketch(
            painter,
            Viewport(bounds_of(surface), Box(0, 0, width, height)),
            max(1.0, min(width, height) / 600),
        )
        draw_overlays(sketch, result, overlays, opacity)
        if result.frame.synthetic:
            sketch.badge(10, 10, SYNTHETIC, YELLOW)
    return cv2.cvtColor(surface, cv2.COLOR_BGRA2BGR)
