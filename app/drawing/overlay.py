"""What is drawn over a tracked frame."""

from collections.abc import Collection

import cv2
import numpy as np

from ...core.geometry.box import Box
from ...core.measures.head_pose import rotation
from ...core.model.face68 import NOSE_TIP
from ...core.support.arrays import Image
from ...core.tracking.face import Face
from ...core.tracking.result import Result
from ..overlays import Overlay
from .colours import FACES, GREEN, SKY, VERMILION, WHITE, YELLOW
from .sketch import Sketch, Viewport, bounds_of, painting

SYNTHETIC = "SYNTHETIC · drawn by the model"
_MESH = "#70ffffff"


def draw_overlays(sketch: Sketch, result: Result, layers: Collection[str], opacity: float) -> None:
    """Draw the chosen layers for every face."""
    if Overlay.TEXTURE in layers:
        for synthesis in result.syntheses:
            sketch.picture(synthesis.patch.pixels, synthesis.patch.pose, opacity)
    for face in result.faces:
        colour, box = FACES[face.id % len(FACES)], Box.around(face.points)
        # Marks shrink on a small face, so that they do not hide it.
        size = float(np.clip(box.width * sketch.viewport.zoom / sketch.weight / 170, 0.55, 1.15))
        if Overlay.MESH in layers:
            sketch.lines(
                face.points[face.model.edges], _MESH, 1 / max(sketch.weight, 1), halo=False
            )
        if Overlay.CONTOURS in layers:
            sketch.contours(face.points, face.model.scheme.contours, colour, 1.4 * size)
        if Overlay.LANDMARKS in layers:
            sketch.dots(face.points, WHITE, 2.1 * size)
        if Overlay.BOX in layers:
            sketch.outline(face.box.corners, YELLOW, dashed=True)
        words = [f"#{face.id}"] if result.settings.max_faces > 1 else []
        if Overlay.MEASURES in layers:
            words += _draw_measures(sketch, face, box.width / 2)
        if words:
            sketch.label(
                np.array([box.centre[0], box.y - 0.08 * box.height]), "  ".join(words), colour
            )


def _draw_measures(sketch: Sketch, face: Face, length: float) -> list[str]:
    """Draw the head's axes from the nose, and return the measures as words."""
    if (head := face.head) is None:
        return []
    nose = face.points[NOSE_TIP]
    for axis, colour in zip(
        rotation(head).T * [[1], [-1], [-1]], (VERMILION, GREEN, SKY), strict=True
    ):
        sketch.lines(np.array([nose, nose + length * axis[:2]]), colour, 2.2)
    angles = f"yaw {head.yaw:+03.0f}°  pitch {head.pitch:+03.0f}°  roll {head.roll:+03.0f}°"
    eyes = "blink" if face.blink else f"eyes {face.eye_left:.2f} {face.eye_right:.2f}"
    return [angles, eyes, f"mouth {face.mouth_open:.2f}"]


def annotated(result: Result, layers: Collection[str], opacity: float, *, synthetic: bool) -> Image:
    """A BGR copy of the frame with overlays, never mirrored."""
    surface = cv2.cvtColor(result.frame.image, cv2.COLOR_BGR2BGRA)
    height, width = surface.shape[:2]
    with painting(surface) as painter:
        sketch = Sketch(
            painter,
            Viewport(bounds_of(surface), Box(0, 0, width, height)),
            max(1.0, min(width, height) / 600),
        )
        draw_overlays(sketch, result, layers, opacity)
        if synthetic:
            sketch.badge(10, 10, SYNTHETIC, YELLOW)
    return cv2.cvtColor(surface, cv2.COLOR_BGRA2BGR)
