"""The piecewise-affine warp between two shapes that share a mesh (Eq. 8-11)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from ..support.arrays import Array, Image, Points, check_array, check_indices
from ..support.errors import require
from ..support.kernels import kernel, subroutine
from ..support.lanes import load, store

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
    return _maps(np.array(vertices, np.float64, order="C"), np.array(triangles, np.int64))


@kernel
def _maps(vertices: Points, triangles: Array) -> Array:
    maps = np.empty((len(triangles), 3, 3))
    for t in range(len(triangles)):
        x1, y1, x2, y2, x3, y3 = _corners(vertices, triangles, t)
        area = _double_area(vertices, triangles, t)
        beta, gamma = (y1 - y3, x3 - x1, x1 * y3 - x3 * y1), (y2 - y1, x1 - x2, x2 * y1 - x1 * y2)
        for term in range(3):
            b, c = beta[term] / area, gamma[term] / area
            weights = (term == 2) - (b + c), b, c
            for corner in range(3):
                maps[t, corner, term] = weights[corner] if abs(area) > 1e-12 else -1.0 * (term == 2)
    return maps


@subroutine
def _corners(vertices: Points, triangles: Array, t: int) -> tuple[float, ...]:
    a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
    x1, x2, x3 = vertices[a, 0], vertices[b, 0], vertices[c, 0]
    return x1, vertices[a, 1], x2, vertices[b, 1], x3, vertices[c, 1]


@subroutine
def _double_area(vertices: Points, triangles: Array, t: int) -> float:
    """Twice a triangle's area: the denominator of Eq. 10-11. Its sign says which side is up."""
    x1, y1, x2, y2, x3, y3 = _corners(vertices, triangles, t)
    return (y2 - y1) * (x3 - x1) - (x2 - x1) * (y3 - y1)


@kernel
def _double_areas(vertices: Points, triangles: Array) -> Array:
    areas = np.empty(len(triangles))
    for t in range(len(triangles)):
        areas[t] = _double_area(vertices, triangles, t)
    return areas


@kernel
def _cover(maps: Array, vertices: Points, triangles: Array, owners: Array) -> None:
    """Write, for each pixel, the last triangle in which none of its three weights is negative.

    Along a row each weight is linear, so it bounds the triangle's pixels on one side.
    """
    height, width = owners.shape
    for triangle in range(len(maps)):
        _, y1, _, y2, _, y3 = _corners(vertices, triangles, triangle)
        top, bottom = min(y1, y2, y3), max(y1, y2, y3)
        if not (top < height and bottom > -1):
            continue
        for y in range(int(max(top, 0.0)), int(min(bottom + 1 - _EDGE, height))):
            left, right = 0.0, width - 1.0
            for corner in range(3):
                slope = maps[triangle, corner, 0]
                lacking = _EDGE - maps[triangle, corner, 1] * y - maps[triangle, corner, 2]
                if slope > 0 and lacking / slope > left:
                    left = lacking / slope
                elif slope < 0 and lacking / slope < right:
                    right = lacking / slope
                elif slope == 0 and lacking > 0:
                    right = -1.0
            if left <= right:
                for x in range(math.ceil(left), math.floor(right) + 1):
                    owners[y, x] = triangle


@kernel
def _runs(owners: Array) -> Array:
    height, width = owners.shape
    runs, count, owner = np.empty((owners.size, 4), np.int32), 0, OUTSIDE
    for y in range(height):
        for x in range(width):
            if x % WIDE == 0 or owners[y, x] != owner:
                owner = owners[y, x]
                runs[count, 0], runs[count, 1] = owner, y * width + x
                runs[count, 2], runs[count, 3] = x, y
                count += 1
    return runs[:count].copy()


@subroutine
def affine_maps(maps: Array, triangles: Array, target: Points) -> Array:
    """Eq. 8 for each triangle: the `(2, 3)` matrix that takes `(x, y, 1)` into `target`."""
    affine = np.zeros((len(triangles) + 1, 2, 3), np.float32)  # the last row serves OUTSIDE
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        for axis in range(2):
            first, second, third = target[a, axis], target[b, axis], target[c, axis]
            for term in range(3):
                value = np.float32(first * maps[triangle, 0, term])
                value = np.float32(value + second * maps[triangle, 1, term])
                affine[triangle, axis, term] = value + third * maps[triangle, 2, term]
    return affine


@subroutine
def locate(runs: Array, run: int, affine: Array, positions: Array) -> int:
    """Fill `(2, n_pixels + WIDE)` positions with x and y, from a run on. Returns the next run.

    Within a triangle Eq. 8 is affine, so along a run of pixels it is a start and a constant step.
    """
    ramp, first, length = load(RAMP, 0, WIDE), runs[run, 1], positions.shape[1]
    for k in range(run, len(runs)):
        t, at, x, y = runs[k, 0], runs[k, 1] - first, runs[k, 2], runs[k, 3]
        if at >= length - WIDE:
            return k
        for axis in range(2):
            offset = affine[t, axis, 1] * np.float32(y) + affine[t, axis, 2]
            # This overshoots the run; the next run, which follows in memory, writes over it.
            store(positions, axis * length + at, (ramp + x) * affine[t, axis, 0] + offset)
    return len(runs)


@kernel
def _positions(runs: Array, maps: Array, triangles: Array, target: Points, n_pixels: int) -> Array:
    positions = np.empty((2, n_pixels + WIDE), np.float32)
    locate(runs, 0, affine_maps(maps, triangles, target), positions)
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
        """For each triangle, the matrix that takes `(x, y, 1)` to its weights α, β and γ."""
        return barycentric_maps(self.vertices, self.triangles)

    @cached_property
    def owners(self) -> Array:
        """`(height, width)`: the triangle that holds each pixel, or `OUTSIDE`."""
        owners = np.full((self.height, self.width), OUTSIDE, np.int32)
        _cover(self.maps, self._like_vertices(self.vertices), self.triangles.copy(), owners)
        return owners

    @cached_property
    def mask(self) -> Array:
        """`(height, width)`: whether each pixel lies in the mesh."""
        return np.asarray(self.owners != OUTSIDE)

    @cached_property
    def inside(self) -> Array:
        """The flat indices of the pixels in the mesh."""
        return np.flatnonzero(self.mask)

    def stretch(self, target: Points) -> Array:
        """How each triangle's area changes when the vertices move to `target`, for the same size.

        It is 1 where nothing changes, and negative where a triangle turns its other side up.
        """
        before, after = (
            _double_areas(self._like_vertices(points), self.triangles.copy())
            for points in (self.vertices, target)
        )
        with np.errstate(all="ignore"):
            growth = np.abs(after).sum() / np.abs(before).sum() + 1e-12
            return np.asarray(after * before / (before * before + 1e-12) / growth)

    def facing(self, target: Points) -> Array:
        """The triangles that keep their side up at `target`, from the back to the front.

        As an object turns, its far side is squeezed and its near side is stretched.
        """
        stretch = self.stretch(target)
        order = stretch.argsort()
        return np.asarray(self.triangles[order[stretch[order] > 0]])

    def flatten(self, picture: Array) -> Array:
        """The values of a `(height, width, ...)` picture inside the mesh, as one vector."""
        pixels = picture.reshape(self.width * self.height, -1)
        return pixels.take(self.inside, axis=0, mode="clip").ravel()

    @cached_property
    def runs(self) -> Array:
        """Rows of `(triangle, first pixel, x, y)`, each at most `WIDE` pixels of one triangle."""
        return _runs(self.owners)

    def weights_at(self, x: float, y: float) -> tuple[int, Array] | None:
        """The triangle that holds a position, with its `(α, β, γ)`. `None` outside the mesh."""
        weights = self.maps @ (x, y, 1)
        triangle = int(weights.min(1).argmax())
        return (triangle, weights[triangle]) if weights[triangle].min() >= _EDGE else None

    def positions(self, target: Points) -> Array:
        """`(2, height, width)`: where each pixel lies when the vertices move to `target`."""
        n_pixels = self.width * self.height
        positions = _positions(
            self.runs, self.maps, self.triangles.copy(), self._like_vertices(target), n_pixels
        )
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

    def _like_vertices(self, points: Points) -> Points:
        """A copy of the one type and shape that the kernels are compiled for, and can trust."""
        return np.array(points, np.float64, order="C").reshape(self.vertices.shape)
