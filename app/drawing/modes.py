"""Pictures of a model's modes: one instance, and the textbook's grid of them."""

from enum import StrEnum

import cv2
import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from ...core.geometry.box import Box
from ...core.model.model import Model
from ...core.statistics.pca import Pca
from ...core.support.arrays import Array, Image
from .colours import Theme
from .sketch import Sketch, Viewport, blank, painting

LIMIT = 3.0
"""Modes are shown to this many standard deviations."""
N_GRID_MODES = 5
REACH = 0.68
"""The room for an instance, in object sizes from its centre."""
_HEADINGS = {-LIMIT: "−3σ", 0.0: "mean", LIMIT: "+3σ"}


class Part(StrEnum):
    """The three linear models."""

    SHAPE = "Shape"
    TEXTURE = "Texture"
    COMBINED = "Combined"

    def pca(self, model: Model) -> Pca:
        """This part of a model."""
        parts = model.shape.pca, model.appearance.texture.pca, model.appearance.pca
        return parts[list(Part).index(self)]

    def params(self, model: Model, mode: int, sigma: float) -> tuple[Array, Array]:
        """The shape and texture parameters with one of this part's modes moved."""
        params = np.r_[np.zeros(mode), sigma * self.pca(model).sigmas[mode]]
        if self == Part.COMBINED:
            return model.appearance.split(params)
        return (params, np.zeros(0)) if self == Part.SHAPE else (np.zeros(0), params)


def draw_instance(sketch: Sketch, model: Model, shape: Array, texture: Array, size: float) -> None:
    """The object with these parameters, `size` large and around the origin."""
    textures, points = model.appearance.texture, size * model.shape.instance(shape)
    patch = textures.warp_onto(
        textures.picture(textures.pca.instance(texture)), points, round(2 * size)
    )
    sketch.picture(patch.pixels, patch.pose)


def mode_thumbnail(model: Model, part: Part, mode: int, side: int, background: str) -> Image:
    """A mode at its two ends, side by side, as BGRA."""
    surface = blank(2 * side, side, background)
    with painting(surface) as painter:
        for index, sigma in enumerate((-LIMIT, LIMIT)):
            viewport = Viewport(Box(0, 0, 0, 0).grown(0.6 * side), Box(index * side, 0, side, side))
            draw_instance(Sketch(painter, viewport), model, *part.params(model, mode, sigma), side)
    return surface


def mode_grid(model: Model, part: Part, theme: Theme, side: int = 260) -> Image:
    """A BGR figure with a row for each of the first modes, from −3σ to +3σ."""
    pca = part.pca(model)
    n_modes, left, top = min(N_GRID_MODES, pca.n_modes), 3 * side // 4, side // 4
    surface = blank(left + len(_HEADINGS) * side, top + n_modes * side, theme.panel)
    with painting(surface) as painter:

        def write(box: Box, text: str) -> None:
            font = painter.font()
            font.setPixelSize(side // 9)
            painter.setFont(font)
            painter.setPen(QColor(theme.text))
            painter.drawText(QRectF(*box), Qt.AlignmentFlag.AlignCenter, text)

        for place, (sigma, heading) in enumerate(_HEADINGS.items()):
            write(Box(left + place * side, 0, side, top), heading)
            for mode in range(n_modes):
                cell = Box(left + place * side, top + mode * side, side, side)
                sketch = Sketch(painter, Viewport(Box(0, 0, 0, 0).grown(REACH * side), cell))
                draw_instance(sketch, model, *part.params(model, mode, sigma), side)
        for mode in range(n_modes):
            share = pca.variances[mode] / pca.total_variance
            write(Box(0, top + mode * side, left, side), f"{part} {mode + 1}\n{share:.0%}")
    return cv2.cvtColor(surface, cv2.COLOR_BGRA2BGR)
