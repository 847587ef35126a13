"""The colour texture and combined models: from the training set, or from one person's video."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..arrays import Image, Points
from ..errors import require
from ..geometry.warp import Frame
from ..model import Model
from ..statistics.combined import CombinedModel
from ..statistics.shape import ShapeModel
from ..statistics.synthesis import Synthesis
from ..statistics.texture import TextureModel, sample_colour

SIZE = 112
"""The texture's longer side, in pixels."""
MAX_MODES = 90
SHARE = 0.99
MAX_PICTURES = 2000
MIN_PERSONAL = 15


def train_appearance(
    shape: ShapeModel, frame: Frame, pictures: Iterable[tuple[Image, Points]]
) -> CombinedModel:
    """Learn from BGR pictures with their landmarks."""
    sampled = [(*sample_colour(frame, image, points), points) for image, points in pictures]
    return _fit(shape, frame, *zip(*sampled, strict=True))


def personalise(model: Model, seen: Iterable[Synthesis]) -> Model:
    """The same model, with the texture and combined models of the one object in `seen`."""
    sampled = [(synthesis.sampled, synthesis.lighting, synthesis.points) for synthesis in seen]
    require(
        len(sampled) >= MIN_PERSONAL,
        f"learning a face takes at least {MIN_PERSONAL} confident frames",
    )
    appearance = _fit(model.shape, model.appearance.texture.frame, *zip(*sampled, strict=True))
    return replace(model, appearance=appearance, card=replace(model.card, personal=True))


def _fit(shape: ShapeModel, frame: Frame, *columns: Iterable[object]) -> CombinedModel:
    textures, lightings, shapes = map(np.array, columns)
    texture = TextureModel.fit(frame, textures, share=SHARE, max_modes=MAX_MODES)
    brightness, contrast = np.median(lightings, axis=0).tolist()
    texture = replace(texture, lighting=(brightness, contrast))
    return CombinedModel.fit(texture, shape.params_of(shapes), texture.pca.project(textures))
