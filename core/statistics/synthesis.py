"""The model's rendition of an object in an image."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.patch import Patch
from ..support.arrays import Array, Image, Points, freeze
from .texture import Lighting, TextureModel

_DIFFERENCE_LIGHTING = (128.0, 64.0)


@dataclass(frozen=True, eq=False)
class Synthesis:
    """The shape-free texture g_s under `points`, and the model's reconstruction g_m of it."""

    model: TextureModel
    points: Points
    sampled: Array
    params: Array
    details: Array | None
    """The parameters of the local modes, if the model has those."""
    modelled: Array
    lighting: Lighting

    @classmethod
    def of(cls, model: TextureModel, image: Image, points: Points) -> Synthesis:
        """Sample the texture under the points, and reconstruct it with the model."""
        sampled, lighting = model.sample(image, points)
        params = model.narrow.project(sampled)
        modelled, details = model.narrow.instance(params), None
        if model.local:
            details = model.local.project(model.mesh, sampled - modelled)
            modelled += model.local.instance(model.mesh, details)
        freeze((sampled, params, details, modelled))
        return cls(model, points, sampled, params, details, modelled, lighting)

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
        return self.model.warp_onto(self.model.picture(self.modelled, self.lighting), self.points)
