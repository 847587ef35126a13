"""One step of a fit, drawn over its picture and put into words."""

import cv2
import numpy as np

from ...core.fitting.trace import ExpertEvidence, FeatureEvidence, ProfileEvidence, TextureEvidence
from ...core.geometry.box import Box
from ...core.inspection.traced_fit import Inspection, Scene
from ...core.model.scheme import Scheme
from ...core.support.arrays import Image, Points
from .colours import DARK, GREEN, ORANGE, SKY, VERMILION, WHITE, YELLOW
from .sketch import Sketch, Viewport, blank, painting


def draw_shape(
    sketch: Sketch, scheme: Scheme, points: Points, colour: str = SKY, *, faint: bool = False
) -> None:
    """Contours and landmarks. A `faint` shape is dashed, to stay behind the main one."""
    sketch.contours(points, scheme.contours, colour, 1.5, dashed=faint)
    if not faint or not scheme.contours:
        sketch.dots(points, colour if faint else WHITE, 1.9)


def around(points: Points, margin: float = 0.3) -> Box:
    """A square with room around some points."""
    box = Box.around(points)
    return Box(*box.centre, 0, 0).grown((0.5 + margin) * max(box.width, box.height, 1.0))


def draw_scene(sketch: Sketch, scene: Scene, scheme: Scheme) -> None:
    """The picture, and the annotation if it has one."""
    sketch.picture(scene.picture, scene.picture_pose)
    if scene.truth is not None:
        draw_shape(sketch, scheme, scene.truth, GREEN, faint=True)


def draw_step(
    sketch: Sketch, inspection: Inspection, index: int, picked: int | None = None
) -> None:
    """What a step looked at and proposed, and the shape that it led to."""
    step, evidence = inspection.steps[index], inspection.steps[index].evidence
    if isinstance(evidence, ProfileEvidence):
        _, n_places, n_samples = evidence.profiles.shape
        both_ways = evidence.strides[:, None] * [[-0.5], [0.5]]
        searched = evidence.origins[:, None] + both_ways * (n_places - 1)
        sketch.lines(searched, "#c0ffffff", 1, halo=False)
        if picked is not None:
            sketch.lines(evidence.proposed[picked] + both_ways[picked] * n_samples, YELLOW, 1.2)
    elif isinstance(evidence, ExpertEvidence):
        sketch.lines(evidence.outlines[:, [0, 1, 1, 2, 2, 3, 3, 0]], "#38ffffff", 1, halo=False)
        for region in np.flatnonzero(evidence.landmarks == picked):
            sketch.outline(evidence.outlines[region], YELLOW)
    draw_shape(
        sketch, inspection.model.scheme, step.fit.points, SKY if step.accepted else VERMILION
    )
    if isinstance(evidence, ProfileEvidence | ExpertEvidence):
        sketch.lines(np.stack([evidence.origins, evidence.proposed], 1), ORANGE, 1.3)
        sketch.dots(evidence.proposed, ORANGE, 2.2)
    elif isinstance(evidence, FeatureEvidence):
        sketch.arrows(evidence.origins, step.fit.points[evidence.landmarks], ORANGE)
    if picked is not None:
        sketch.dots(step.fit.points[picked], YELLOW, 7, hollow=True)


def draw_likeness(sketch: Sketch, inspection: Inspection, points: Points) -> None:
    """The model's own object, at some points."""
    patch = inspection.likeness(points)
    sketch.picture(patch.pixels, patch.pose, opacity=0.88)  # a hint of what lies under it


def caption(inspection: Inspection, index: int) -> str:
    """A step in a few words."""
    step = inspection.steps[index]
    words = ["Start"]
    if index:
        size = inspection.model.fitter(inspection.method).sizes[step.level]
        words = [f"Step {index}", f"level {step.level + 1} ({size} px)"]
    if isinstance(step.evidence, TextureEvidence) and step.evidence.k:
        words.append(f"k = {step.evidence.k:g} {'accepted' if step.accepted else 'refused'}")
    if (error := inspection.error(step.fit.points)) is not None:
        words.append(f"error {error:.1f}")
    return " · ".join(words)


def render_step(inspection: Inspection, index: int, side: int) -> Image:
    """A step as a square BGR picture."""
    surface = blank(side, side, DARK.stage)
    shown = around(np.vstack([inspection.steps[0].fit.points, inspection.fit.points]), 0.2)
    with painting(surface) as painter:
        sketch = Sketch(painter, Viewport(shown, Box(0, 0, side, side)))
        draw_scene(sketch, inspection.scene, inspection.model.scheme)
        draw_likeness(sketch, inspection, inspection.steps[index].fit.points)
        draw_step(sketch, inspection, index)
        sketch.badge(6, side - 28, caption(inspection, index))
    return cv2.cvtColor(surface, cv2.COLOR_BGRA2BGR)


def contact_sheet(pictures: list[Image], n_columns: int) -> Image:
    """Pictures of one size, in rows."""
    n_columns = min(n_columns, len(pictures))
    padded = pictures + [np.zeros_like(pictures[0])] * (-len(pictures) % n_columns)
    return np.vstack(
        [np.hstack(padded[k : k + n_columns]) for k in range(0, len(padded), n_columns)]
    )
