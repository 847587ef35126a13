"""The piecewise-affine warp between two shapes that share a mesh (Eq. 8-11)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from ..support.arrays import Array, Image, Points, check_array, check_indices
from ..support.errors import require
from ..support.lanes import kernel, load, store

WIDE = 16
RAMP = np.arange(WIDE, dtype=np.float32)
OUTSIDE = -1
MAX_SIDE = 4096
_EDGE = -1e-9


def barycentric_maps(vertices: Points, triangles: Array) -> Array:
    """For each triangle, the `(3, 3)` matrix that takes `(x, y, 1)` to `(α, β, γ)`: Eq. 9-11.

    The weights satisfy x = α x₁ + β x₂ + γ x₃ and α + β + γ = 1. A position lies in the triangle
    if none is negative. A triangle with no area gets weights that put every pixel outside it.

    Parameters
    ----------
    vertices : (n_points, 2) float array
        In pixels.
    triangles : (n_triangles, 3) int array
        Indices of `vertices`.

    Returns
    -------
    (n_triangles, 3, 3) float array
    """
    (x1, x2, x3), (y1, y2, y3) = vertices[triangles].T
    area = -x2 * y3 + x2 * y1 + x1 * y3 + x3 * y2 - x3 * y1 - x1 * y2
    has_area = np.abs(area) > 1e-12
    area = np.where(has_area, area, 1.0)
    beta = np.stack([y1 - y3, x3 - x1, x1 * y3 - x3 * y1], 1) / area[:, None]
    gamma = np.stack([y2 - y1, x1 - x2, x2 * y1 - x1 * y2], 1) / area[:, None]
    alpha = (0, 0, 1) - (beta + gamma)
    return np.where(has_area[:, None, None], np.stack([alpha, beta, gamma], 1), (0.0, 0.0, -1.0))


def _signed_areas(corners: Array) -> Array:
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.asarray(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])


@kernel
def _cover(maps: Array, bounds: Array, owners: Array) -> None:
    """Write, for each pixel, the triangle in which none of its three weights is negative."""
    for triangle in range(len(maps)):
        m = maps[triangle]
        for y in range(bounds[triangle, 1], bounds[triangle, 3]):
            for x in range(bounds[triangle, 0], bounds[triangle, 2]):
                beta = m[1, 0] * x + m[1, 1] * y + m[1, 2]
                gamma = m[2, 0] * x + m[2, 1] * y + m[2, 2]
                if beta >= _EDGE and gamma >= _EDGE and 1 - (beta + gamma) >= _EDGE:
                    owners[y, x] = triangle


@kernel
def locate(runs: Array, maps: Array, triangles: Array, target: Points, n_pixels: int) -> Array:
    """Eq. 8 for every pixel of a mesh: its x and y in `target`, as `(2, n_pixels + WIDE)`.

    Within a triangle Eq. 8 is affine, so along a run of pixels it is a start and a constant step.
    """
    affine = np.zeros((len(triangles) + 1, 2, 3), np.float32)  # the last row serves OUTSIDE
    for triangle in range(len(triangles)):
        for corner in range(3):
            for axis in range(2):
                position = target[triangles[triangle, corner], axis]
                for term in range(3):
                    affine[triangle, axis, term] += position * maps[triangle, corner, term]
    positions = np.empty((2, n_pixels + WIDE), np.float32)
    ramp = load(RAMP, 0, WIDE)
    for run in range(len(runs)):
        t, first = runs[run, 0], runs[run, 1]
        columns, row = ramp + runs[run, 2], np.float32(runs[run, 3])
        for axis in range(2):
            offset = affine[t, axis, 1] * row + affine[t, axis, 2]
            # This overshoots the run; the next run, which follows in memory, writes over it.
            store(
                positions, axis * (n_pixels + WIDE) + first, columns * affine[t, axis, 0] + offset
            )
    return positions


@dataclass(frozen=True, eq=False)
class WarpMesh:
    """A grid of pixels laid over a meshed shape, from which any other shape can be sampled."""

    vertices: Points
    triangles: Array
    width: int
    height: int

    def __post_init__(self) -> None:
        check_array("the vertices", self.vertices, np.float64, None, 2)
        check_array("the mesh", self.triangles, np.int64, None, 3)
        check_indices("the mesh", self.triangles, len(self.vertices))
        sides = self.width, self.height
        require(min(sides) > 0 and max(sides) <= MAX_SIDE, "a texture's size is out of range")

    @classmethod
    def around(cls, shape: Points, triangles: Array, size: float) -> Self:
        """The mesh that holds `shape` scaled by `size`, with a pixel to spare."""
        vertices = (shape - shape.min(0)) * size + 1
        width, height = np.ceil(vertices.max(0)).astype(int) + 2
        return cls(vertices, triangles, int(width), int(height))

    @cached_property
    def maps(self) -> Array:
        """See `barycentric_maps`."""
        return barycentric_maps(self.vertices, self.triangles)

    @cached_property
    def owners(self) -> Array:
        """`(height, width)`: the triangle that holds each pixel, or `OUTSIDE`."""
        corners = np.nan_to_num(self.vertices)[self.triangles]
        bounds = np.hstack([np.floor(corners.min(1)), np.ceil(corners.max(1)) + 1])
        bounds = bounds.clip(0, (self.width, self.height) * 2).astype(np.int64)
        owners = np.full((self.height, self.width), OUTSIDE, np.int32)
        _cover(self.maps, bounds, owners)
        return owners

    @cached_property
    def mask(self) -> Array:
        """`(height, width)`: whether each pixel lies in the mesh."""
        return np.asarray(self.owners != OUTSIDE)

    @cached_property
    def inside(self) -> Array:
        """The flat indices of the pixels in the mesh."""
        return np.flatnonzero(self.mask)

    def facing(self, target: Points) -> Array:
        """The triangles that keep their side up when the vertices move to `target`."""
        before, after = (
            _signed_areas(points[self.triangles]) for points in (self.vertices, target)
        )
        return np.asarray(self.triangles[before * after > 0])

    def flatten(self, picture: Array) -> Array:
        """The values of a `(height, width, ...)` picture inside the mesh, as one vector."""
        return picture.reshape(self.width * self.height, -1).take(self.inside, axis=0).ravel()

    @cached_property
    def runs(self) -> Array:
        """Rows of `(triangle, first pixel, x, y)`, each at most `WIDE` pixels of one triangle."""
        starts = np.ones(self.owners.shape, bool)
        starts[:, 1:] = self.owners[:, 1:] != self.owners[:, :-1]
        starts[:, ::WIDE] = True
        first = np.flatnonzero(starts)
        y, x = np.divmod(first, self.width)
        return np.column_stack([self.owners.ravel()[first], first, x, y]).astype(np.int32)

    def weights_at(self, x: float, y: float) -> tuple[int, Array] | None:
        """The triangle that holds a position, with its `(α, β, γ)`. `None` outside the mesh."""
        weights = self.maps @ (x, y, 1)
        triangle = int(weights.min(1).argmax())
        return (triangle, weights[triangle]) if weights[triangle].min() >= _EDGE else None

    def positions(self, target: Points) -> Array:
        """`(2, height, width)`: where each pixel lies when the vertices move to `target`."""
        n_pixels = self.width * self.height
        target = np.array(target, np.float64, order="C").reshape(self.vertices.shape)
        positions = locate(self.runs, self.maps, self.triangles, target, n_pixels)
        return positions[:, :n_pixels].reshape(2, self.height, self.width)

    def sample(self, image: Image, target: Points) -> Image:
        """Warp the part of `image` under `target` into this grid, triangle by triangle.

        A pixel with the weights α, β and γ takes its value from α x₁' + β x₂' + γ x₃' (Eq. 8),
        bilinearly. Past the image's edge, the edge's pixels repeat.

        Parameters
        ----------
        image : (rows, columns) or (rows, columns, channels) array
        target : (n_points, 2) float array
            Where the vertices lie in `image`, in pixels.

        Returns
        -------
        (height, width) or (height, width, channels) array
            Of the image's type. Only the pixels of `mask` mean anything.
        """
        xs, ys = self.positions(target)
        return cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
