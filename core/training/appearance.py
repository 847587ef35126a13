"""Training the colour texture model and the combined model."""

from collections.abc import Iterable

import numpy as np

from ..geometry.warp import WarpMesh
from ..statistics.combined import CombinedModel
from ..statistics.pca import Pca
from ..statistics.shape import ShapeModel
from ..statistics.texture import TextureModel, sample_colour
from ..support.arrays import Image, Points

SIZE = 112
"""The texture's longer side, in pixels."""
MAX_MODES = 90
SHARE = 0.99


def train_appearance(
    shape: ShapeModel, mesh: WarpMesh, pictures: Iterable[tuple[Image, Points]]
) -> CombinedModel:
    """Learn from BGR pictures with their landmarks."""
    sampled = ((*sample_colour(mesh, image, points), points) for image, points in pictures)
    textures, lightings, shapes = map(np.array, zip(*sampled, strict=True))
    texture = TextureModel.of(mesh, Pca.fit(textures, share=SHARE, max_modes=MAX_MODES), lightings)
    return CombinedModel.fit(texture, shape.params_of(shapes), texture.pca.project(textures))
