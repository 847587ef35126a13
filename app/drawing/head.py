"""The 3D head as a wire mesh, and the eyes' irises and gaze."""

import numpy as np

from ...core.geometry.intrinsics import Intrinsics
from ...core.geometry.pose import as_points
from ...core.measures.head_pose import rotation
from ...core.model.face68 import EYE_CORNERS
from ...core.model.model import Model
from ...core.support.arrays import Points, placed
from ...core.tracking.face import Face
from .colours import GREEN, YELLOW
from .sketch import Sketch

WIRE = "#b0ffffff"
IRIS_RADIUS = 5.5
GAZE_LENGTH = 70.0
"""The length of the gaze's arrow, in millimetres."""
_CIRCLE = as_points(np.exp(1j * np.linspace(0, 2 * np.pi, 17)))


def draw_wire_head(sketch: Sketch, model: Model, face: Face, camera: Intrinsics) -> None:
    """Draw the head where it lies in the frame."""
    if face.head is None or face.head_weights is None:
        return
    vertices = (
        rotation(face.head).apply(model.head_fitter.vertices(face.head_weights)) + face.head[3:]
    )
    if vertices[:, 2].min() > 0:
        _draw_wires(sketch, model, camera.project(vertices), WIRE)


def draw_side_view(sketch: Sketch, model: Model, face: Face, colour: str) -> None:
    """Draw the head as it is seen from the picture's right, in millimetres from its middle.

    So the camera is to the left.
    """
    if face.head is None or face.head_weights is None:
        return
    vertices = rotation(face.head).apply(model.head_fitter.vertices(face.head_weights))
    _draw_wires(sketch, model, vertices[:, :0:-1], colour)
    if face.gaze:
        eye = vertices[list(EYE_CORNERS)].mean(0)
        ends = np.array([eye, eye + GAZE_LENGTH * np.array(face.gaze.direction)])[:, :0:-1]
        sketch.arrows(ends[:1], ends[1:], YELLOW, 1.8)


def _draw_wires(sketch: Sketch, model: Model, vertices: Points, colour: str) -> None:
    """The edges of the triangles that face the viewer."""
    triangles = model.head_fitter.head.triangles
    sides = vertices[triangles[:, 1:]] - vertices[triangles[:, :1]]
    (ax, ay), (bx, by) = sides.transpose(1, 2, 0)
    facing = triangles[ax * by < ay * bx]
    edges = np.stack([facing, np.roll(facing, 1, axis=1)], 2).reshape(-1, 2)
    sketch.lines(
        vertices[edges[edges[:, 0] < edges[:, 1]]], colour, 1 / max(sketch.weight, 1), halo=False
    )


def draw_eyes(sketch: Sketch, face: Face, camera: Intrinsics) -> None:
    """Ring each iris, and draw the gaze from it."""
    if face.irises is None or face.head is None:
        return
    irises, depth = placed(face.irises), face.head.z
    for iris in irises:
        sketch.outline(iris + _CIRCLE * IRIS_RADIUS * camera.focal_length / depth, GREEN, 1.4)
    if face.gaze:  # across the line of sight, so that a look at the camera has no arrow
        x, y, z = face.gaze.direction
        across = (x, y) - z * camera.normalised(irises).mean(0)
        sketch.arrows(
            irises, irises + across * GAZE_LENGTH * camera.focal_length / depth, YELLOW, 1.8
        )
