"""The linear model of the shape-free texture (Eq. 12)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..geometry.box import Box
from ..geometry.patch import Patch
from ..geometry.pyramid import shrunk_region, to_colour
from ..geometry.warp import WarpMesh
from ..support.arrays import Array, Image, Points, check_array, check_indices
from ..support.errors import require
from ..support.kernels import kernel
from .local_modes import LocalModes
from .narrow import NarrowPca
from .pca import Pca

MAX_PATCH = 180
"""A synthesized patch is at most this many pixels across: the texture has no more detail."""
Lighting = tuple[float, float]
"""The mean and standard deviation of a texture's pixels."""
NEUTRAL = (128.0, 40.0)
VIVID = 1.2
"""A texture that comes from no picture is flatter than one that does, and this makes up for it."""
FEATHER = 0.07
"""A patch fades in over this share of the distance from the object's outline to its middle."""
SQUEEZED, IN_FULL_VIEW = 0.3, 0.5
"""A triangle is turning out of view once it has less than the first share of its mirror image's
area, while that keeps the second share of its own."""
SEAM = 7


def normalise(pixels: Array) -> tuple[Array, Lighting]:
    """Remove brightness and contrast from a texture, and say what they were."""
    texture = pixels.astype(np.float32).ravel()
    brightness = float(texture.mean())
    texture -= brightness
    contrast = float(np.sqrt(texture @ texture / len(texture))) + 1e-3
    texture /= contrast
    return texture, (brightness, contrast)


def sample_colour(
    mesh: WarpMesh, image: Image, points: Points, mirror_order: Array | None = None
) -> tuple[Array, Lighting]:
    """The normalised colour texture g under `points`.

    With a `mirror_order`, a part that is turned out of view is taken from the other side.
    """
    box = Box.around(points)
    shrink = max(int(max(box.width / mesh.width, box.height / mesh.height)), 1)
    region, to_region = shrunk_region(image, box.grown(2 * shrink), 1 / shrink)
    region, points = to_colour(region), to_region.apply(points)
    picture = mesh.sample(region, points)
    if mirror_order is not None:
        own, twin = mesh.stretch(points), -mesh.stretch(points[mirror_order])
        unseen = (twin > IN_FULL_VIEW) * ((SQUEEZED - own / twin.clip(IN_FULL_VIEW)) * 5).clip(0, 1)
        if unseen.any():
            weight = cv2.blur(np.r_[unseen, 0].astype(np.float32)[mesh.owners], (SEAM, SEAM))
            twins = mesh.sample(region, points[mirror_order])
            picture = cv2.blendLinear(twins, picture, weight, 1 - weight)
    return normalise(mesh.flatten(picture))


@kernel
def _paint(texture: Array, nearest: Array, owners: Array, gain: float, offset: float) -> Array:
    """Each pixel's B, G, R and A, as one little-endian number."""
    values, colours = texture.ravel(), np.empty(len(texture), np.uint32)
    levels, step = np.empty(len(values), np.uint8), texture.shape[1] // 3
    for i in range(len(values)):
        value = values[i] * np.float32(gain) + np.float32(offset)
        levels[i] = np.int32(min(value, np.float32(255)) if value > 0 else np.float32(0))
    for i in range(len(colours)):
        first = np.uint64(i * texture.shape[1])
        b = levels[first]
        g = levels[first + np.uint64(step)]
        r = levels[first + np.uint64(2 * step)]
        colours[i] = np.uint32(b) | np.uint32(g) << 8 | np.uint32(r) << 16
    picture = np.empty(owners.shape, np.uint32)
    for y in range(owners.shape[0]):
        for x in range(owners.shape[1]):
            picture[y, x] = colours[nearest[y, x]] | (0xFF000000 if owners[y, x] >= 0 else 0)
    return picture


@dataclass(frozen=True, eq=False)
class TextureModel:
    """g = mean + Φb over the pixels of `mesh`, in grey or in colour, plus any local detail."""

    mesh: WarpMesh
    pca: Pca
    lighting: Lighting
    """How to show a texture that comes from no picture."""
    local: LocalModes | None = None
    mirror_order: Array | None = None
    """Each landmark's mirror twin. With it, a part that is turned away is sampled from its twin."""

    def __post_init__(self) -> None:
        n_pixels, n_points = len(self.mesh.inside), len(self.mesh.vertices)
        sizes = (3 * n_pixels,) if self.local else (n_pixels, 3 * n_pixels)
        require(n_pixels and self.pca.mean.size in sizes, "a texture does not fit its mesh")
        if self.local:
            self.local.check_within(self.mesh)
        if self.mirror_order is not None:
            check_array("the mirror order", self.mirror_order, np.int64, n_points)
            check_indices("the mirror order", self.mirror_order, n_points)

    @classmethod
    def of(cls, mesh: WarpMesh, pca: Pca, lightings: ArrayLike = (NEUTRAL,)) -> Self:
        """A model in the usual one of `lightings`. Its modes are rounded, to halve its file."""
        brightness, contrast = np.median(np.asarray(lightings), axis=0).tolist()
        rounded = replace(pca, modes=pca.modes.astype(np.float16).astype(np.float32))
        return cls(mesh, rounded, (brightness, contrast))

    @cached_property
    def narrow(self) -> NarrowPca:
        """`pca`, for use in every frame."""
        return NarrowPca(self.pca)

    def sample(self, image: Image, points: Points) -> tuple[Array, Lighting]:
        """The normalised colour texture under the points, and the lighting that was taken out."""
        return sample_colour(self.mesh, image, points, self.mirror_order)

    def within(self, *rings: Sequence[int]) -> Array:
        """For each value of a colour texture: 1 inside any of some rings of points, softly."""
        inside = np.any([np.isin(self.mesh.triangles, ring).all(1) for ring in rings], axis=0)
        picture = cv2.blur(np.r_[inside, 0].astype(np.float32)[self.mesh.owners], (3, 3))
        return self.mesh.flatten(picture).repeat(3)

    def picture(self, texture: Array, lighting: Lighting | None = None) -> Image:
        """A texture as a BGRA picture of the mesh, clear outside it."""
        brightness, contrast = lighting or (self.lighting[0], VIVID * self.lighting[1])
        pixels = np.array(texture, np.float32).reshape(len(self.mesh.inside), -1)
        picture = _paint(pixels, self._nearest, self.mesh.owners, contrast, brightness + 0.5)
        return picture[..., None].view(np.uint8)

    def warp_onto(self, picture: Image, points: Points, max_size: int = MAX_PATCH) -> Patch:
        """A `picture` of the mesh on a shape, with soft edges."""
        return Patch.warped(self.mesh, picture, points, max_size, self._feather)

    @cached_property
    def _feather(self) -> float:
        """The width of the soft edge. It follows the object's thickness, so that fingers stay."""
        depth = cv2.distanceTransform(self.mesh.mask.astype(np.uint8), cv2.DIST_L2, 3).max()
        return FEATHER * float(depth) / max(self.mesh.width, self.mesh.height)

    @cached_property
    def _nearest(self) -> Array:
        """For each pixel, the nearest one in the mesh, so that interpolation finds no black rim."""
        outside = (~self.mesh.mask).astype(np.uint8)
        _, labels = cv2.distanceTransformWithLabels(
            outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        return np.asarray(labels - 1, np.uint32)
