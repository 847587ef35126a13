"""The model's rendition of an object in an image."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.arrays import Array, Image, Points, freeze
from .texture import Lighting, Patch, TextureModel, sample_colour

_DIFFERENCE_LIGHTING = (128.0, 64.0)


@dataclass(frozen=True, eq=False)
class Synthesis:
    """The shape-free texture g_s under `points`, and the model's reconstruction g_m of it."""

    model: TextureModel
    points: Points
    sampled: Array
    params: Array
    modelled: Array
    lighting: Lighting

    @classmethod
    def of(cls, model: TextureModel, image: Image, points: Points) -> "Synthesis":
        """Sample and reconstruct."""
        sampled, lighting = sample_colour(model.mesh, image, points)
        params = model.pca.project(sampled)
        modelled = model.pca.instance(params)
        freeze((sampled, params, modelled))
        return cls(model, points, sampled, params, modelled, lighting)

    @property
    def residual(self) -> float:
        """The RMS of g_s - g_m, where g_s itself has an RMS of 1."""
        return float(np.linalg.norm(self.sampled - self.modelled) / np.sqrt(len(self.sampled)))

    @cached_property
    def pictures(self) -> tuple[Image, Image, Image]:
        """g_s, g_m and their difference, as BGRA."""
        show = self.model.picture
        difference = show(self.sampled - self.modelled, _DIFFERENCE_LIGHTING)
        pictures = show(self.sampled, self.lighting), show(self.modelled, self.lighting), difference
        freeze(pictures)
        return pictures

    @cached_property
    def patch(self) -> Patch:
        """g_m warped onto the points. It holds none of the image's own pixels."""
        patch = self.model.warp_onto(self.pictures[1], self.points)
        freeze(patch.pixels)
        return patch
