"""A meshed picture, warped onto a shape: the warp of Eq. 8 in its other direction."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..support.arrays import Image, Points, freeze
from .pose import Pose
from .warp import WarpMesh

_SHARES = (np.arange(256) / 255 - 0.55).clip(0) / 0.45
_FADE = np.rint(255 * _SHARES**2 * (3 - 2 * _SHARES)).astype(np.uint8)
"""Opacity by how much of a pixel's neighbourhood lies in the mesh. It is 0 on the outline."""


@dataclass(frozen=True)
class Patch:
    """A BGRA picture, with the pose that takes its pixels to an image's."""

    pixels: Image
    pose: Pose

    def __post_init__(self) -> None:
        freeze(self)

    @classmethod
    def warped(
        cls, mesh: WarpMesh, picture: Image, points: Points, max_size: int, feather: float = 0.0
    ) -> Self:
        """Move the vertices of a BGRA `picture` to `points`. What faces away is left out.

        The patch is at most `max_size` pixels across. It fades in over `feather` times that
        width, which hides whatever background the picture has along its outline.
        """
        size = max(np.ptp(points, axis=0).max(), 1.0)
        zoom = min(1.0, max_size / size)
        target = WarpMesh.around(points, mesh.facing(points), zoom)
        pixels, inside = target.sample(picture, mesh.vertices), target.mask * np.uint8(255)
        if reach := round(feather * size * zoom):
            around = cv2.blur(inside, (2 * reach + 1,) * 2, borderType=cv2.BORDER_CONSTANT)
            np.minimum(inside, cv2.LUT(around, _FADE), out=inside)
        pixels[..., 3] = inside
        return cls(pixels, Pose.of(1 / zoom, complex(*(points.min(0) - 1 / zoom))))

    def paste(self, image: Image) -> None:
        """Draw it on a BGR image."""
        layer = cv2.warpAffine(self.pixels, self.pose.matrix(), image.shape[1::-1])
        x, y, width, height = cv2.boundingRect(layer[..., 3].copy())
        if width:
            region = np.s_[y : y + height, x : x + width]
            colours, weight = layer[region][..., :3], layer[region][..., 3] / np.float32(255)
            image[region] = cv2.blendLinear(colours, image[region], weight, 1 - weight)
