"""The combined model (Eq. 13-14): one vector c that drives both shape and texture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.arrays import Array
from ..support.errors import require
from .pca import Pca
from .texture import TextureModel


@dataclass(frozen=True, eq=False)
class CombinedModel:
    """A PCA of b = (W_s b_s, b_g), where W_s is `weight` times the identity."""

    texture: TextureModel
    weight: float
    pca: Pca

    def __post_init__(self) -> None:
        require(self.n_shape_modes > 0 and self.weight > 0, "the combined model has no shape part")

    @classmethod
    def fit(cls, texture: TextureModel, shape_params: Array, texture_params: Array) -> Self:
        """Learn b = (W_s b_s, b_g) = Q c (Eq. 13-14; Cootes, Edwards and Taylor, 2001).

        W_s gives the shape the same total variance as the texture.

        Parameters
        ----------
        texture
            The model that `texture_params` belong to.
        shape_params : (n_pictures, n_shape_modes) float array
            b_s of each picture, in object sizes.
        texture_params : (n_pictures, n_texture_modes) float array
            b_g of the same pictures.

        Raises
        ------
        FacefitError
            If all the pictures are the same.
        """
        weight = float(np.sqrt(texture_params.var(0).sum() / shape_params.var(0).sum()))
        return cls(texture, weight, Pca.fit(np.hstack([weight * shape_params, texture_params])))

    @property
    def n_shape_modes(self) -> int:
        """How many shape parameters b holds."""
        return self.pca.mean.size - self.texture.pca.n_modes

    def join(self, shape_params: Array, texture_params: Array) -> Array:
        """c for given shape and texture parameters: Eq. 13, then Eq. 14 solved for c."""
        weighted = self.weight * shape_params[..., : self.n_shape_modes]
        return self.pca.project(np.concatenate([weighted, texture_params], -1))

    def split(self, c: Array) -> tuple[Array, Array]:
        """The shape and texture parameters that c stands for: Eq. 14, then Eq. 13 undone."""
        b = self.pca.instance(c)
        return b[..., : self.n_shape_modes] / self.weight, b[..., self.n_shape_modes :]
