"""The linear model of the shape-free texture (Eq. 12)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import shrunk_region, to_colour
from ..geometry.warp import WarpMesh
from ..support.arrays import Array, Image, Points
from ..support.errors import require
from .pca import Pca

MAX_PATCH = 256
"""A synthesized patch is at most this many pixels across: the texture has no more detail."""
Lighting = tuple[float, float]
"""The mean and standard deviation of a texture's pixels."""
NEUTRAL = (128.0, 40.0)


def normalise(pixels: Array) -> tuple[Array, Lighting]:
    """Remove brightness and contrast from a texture, and say what they were."""
    texture = pixels.astype(np.float32).ravel()
    brightness = float(texture.mean())
    texture -= brightness
    contrast = float(np.sqrt(texture @ texture / len(texture))) + 1e-3
    texture /= contrast
    return texture, (brightness, contrast)


def sample_colour(mesh: WarpMesh, image: Image, points: Points) -> tuple[Array, Lighting]:
    """The normalised colour texture g under `points`."""
    box = Box.around(points)
    shrink = max(int(max(box.width / mesh.width, box.height / mesh.height)), 1)
    region, to_region = shrunk_region(image, box.grown(2 * shrink), 1 / shrink)
    return normalise(mesh.flatten(mesh.sample(to_colour(region), to_region.apply(points))))


@dataclass(frozen=True)
class Patch:
    """A BGRA picture, with the pose that takes its pixels to an image's."""

    pixels: Image
    pose: Pose


@dataclass(frozen=True, eq=False)
class TextureModel:
    """g = mean + Φb over the pixels of `mesh`, in grey or in colour."""

    mesh: WarpMesh
    pca: Pca
    lighting: Lighting
    """How to show a texture that comes from no picture."""

    def __post_init__(self) -> None:
        n_pixels = len(self.mesh.inside)
        require(self.pca.mean.size in (n_pixels, 3 * n_pixels), "a texture does not fit its mesh")

    @classmethod
    def of(cls, mesh: WarpMesh, pca: Pca, lightings: ArrayLike = (NEUTRAL,)) -> Self:
        """A model in the usual one of `lightings`. Its modes are rounded, to halve its file."""
        brightness, contrast = np.median(np.asarray(lightings), axis=0).tolist()
        rounded = replace(pca, modes=pca.modes.astype(np.float16).astype(np.float32))
        return cls(mesh, rounded, (brightness, contrast))

    def picture(self, texture: Array, lighting: Lighting | None = None) -> Image:
        """A texture as a BGRA picture of the frame, clear outside the mesh."""
        brightness, contrast = lighting or self.lighting
        pixels = (texture * contrast + (brightness + 0.5)).clip(0, 255).astype(np.uint8)
        filled = pixels.reshape(len(self.mesh.inside), -1).take(self.nearest, axis=0)
        picture = cv2.cvtColor(
            filled, cv2.COLOR_BGR2BGRA if filled.shape[2] == 3 else cv2.COLOR_GRAY2BGRA
        )
        picture[..., 3] = self.mesh.mask * np.uint8(255)
        return picture

    def warp_onto(self, picture: Image, points: Points, max_size: int = MAX_PATCH) -> Patch:
        """Warp a `picture` of the mesh onto a shape: the warp of Eq. 8 in its other direction.

        What faces away is left out.
        """
        zoom = min(1.0, max_size / max(np.ptp(points, axis=0).max(), 1.0))
        target = WarpMesh.around(points, self.mesh.facing(points), zoom)
        pixels = target.sample(picture, self.mesh.vertices)
        pixels[..., 3] = target.mask * np.uint8(255)
        return Patch(pixels, Pose.of(1 / zoom, complex(*(points.min(0) - 1 / zoom))))

    @cached_property
    def nearest(self) -> Array:
        """For each pixel, the nearest one in the mesh, so that interpolation finds no black rim."""
        outside = (~self.mesh.mask).astype(np.uint8)
        _, labels = cv2.distanceTransformWithLabels(
            outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        return np.asarray(labels - 1, np.intp)
