"""The two ways in which a level looks at an object: upright (ASM) and shape-free (AAM).

The state of a fast fit is one vector: the pose as `(a, b, x, y)`, which takes z to
`(a + ib) z + (x + iy)`, followed by the shape parameters.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..geometry.warp import WIDE, WarpMesh, affine_maps
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image, Points, read_only
from ..support.kernels import kernel, subroutine
from ..support.lanes import load, store, zeros
from .features import MARGIN
from .sampling import sample_grid, sample_mesh

N_POSE = 4
MAX_EXTENT = 1.25
"""An upright canvas reaches at most this many object sizes from the object's centre."""
RING_SIDE = 4
"""Vertices on each side of the ring."""
_CHUNK = 48


@kernel
def _packed(factor: complex, shift: complex, params: Array) -> Array:
    state = np.empty(N_POSE + len(params))
    state[0], state[1], state[2], state[3] = factor.real, factor.imag, shift.real, shift.imag
    for mode in range(len(params)):
        state[N_POSE + mode] = params[mode]
    return state


def make_state(pose: Pose, params: Array) -> Array:
    """Pack a pose and shape parameters."""
    return _packed(pose.factor, pose.shift, params)


def pose_of(state: Array) -> Pose:
    """Unpack the pose."""
    a, b, x, y = state[:N_POSE].tolist()
    return Pose(x, y, math.hypot(a, b), -math.atan2(b, a))


def pose_change(step: Array) -> Pose:
    """The change of pose in a step, which is zero for none and is given in the current pose."""
    a, b, x, y = step[:N_POSE].tolist()
    return Pose.of(complex(1 + a, b), complex(x, y))


def directions(shape: ShapeModel) -> Array:
    """How each entry of a step moves the mean shape, as `(N_POSE + n_modes, 2 * n_points)`."""
    return np.vstack([shape.pose_directions, shape.pca.modes])


@subroutine
def _instance(state: Array, mean: Array, modes: Array) -> Points:
    """Eq. 2. `modes` comes from `modes_at`."""
    offsets = np.empty(modes.shape[1], np.float32)
    for first in range(0, len(offsets), _CHUNK):
        sums = zeros(_CHUNK)
        for mode in range(len(modes)):
            sums += load(modes, mode * len(offsets) + first, _CHUNK) * state[N_POSE + mode]
        store(offsets, first, sums)
    points = np.empty((len(mean) // 2, 2))
    for index in range(len(mean)):
        points[index // 2, index % 2] = mean[index] + offsets[index]
    return points


@kernel
def place(state: Array, mean: Array, modes: Array, origin: complex, spacing: int) -> Points:
    """Eq. 3, in the coordinates of an octave."""
    points = _instance(state, mean, modes)
    factor, shift = complex(state[0], state[1]), complex(state[2], state[3]) - origin
    for index in range(len(points)):
        z = factor * complex(points[index, 0], points[index, 1]) + shift
        points[index, 0], points[index, 1] = z.real / spacing, z.imag / spacing
    return points


@kernel
def upright(
    image: Image, origin: complex, spacing: int, state: Array, view: tuple[Array, Array, int]
) -> tuple[Array, Points]:
    """`UprightView.look`, for its `arrays` and one octave."""
    mean, modes, size = view
    centres = _instance(state, mean, modes)
    left = top = right = bottom = 0.0
    for index in range(len(centres)):
        for axis in range(2):
            value = centres[index, axis]
            centres[index, axis] = size * (
                min(value, MAX_EXTENT) if value > -MAX_EXTENT else -MAX_EXTENT
            )
        left, right = min(left, centres[index, 0]), max(right, centres[index, 0])
        top, bottom = min(top, centres[index, 1]), max(bottom, centres[index, 1])
    left, top = np.floor(left - MARGIN), np.floor(top - MARGIN)
    width = (int(right + MARGIN + 1 - left) // WIDE + 1) * WIDE
    height = int(bottom + MARGIN - top) + 2
    for index in range(len(centres)):
        centres[index, 0] -= left
        centres[index, 1] -= top

    step = complex(state[0], state[1]) * (1 / (size * spacing))
    corner = (complex(state[2], state[3]) - origin) * (1 / spacing) + step * complex(left, top)
    return sample_grid(image, corner, step, 1j * step, width, height), centres


@kernel
def shape_free(
    image: Image, origin: complex, spacing: int, state: Array, view: tuple[Any, ...]
) -> tuple[Array, Points]:
    """`ShapeFreeView.look`, for its `arrays` and one octave."""
    mean, modes, runs, maps, triangles, width, height, centres = view
    affine = affine_maps(maps, triangles, place(state, mean, modes, origin, spacing))
    return sample_mesh(image, runs, affine, width, height), centres


class View:
    """Resamples an object to a level's `size`."""

    size: int
    arrays: tuple[Any, ...]
    """The view as its kernel takes it."""
    _kernel: Callable[..., tuple[Array, Points]]

    def octave(self, pyramid: Pyramid, state: Array) -> tuple[Image, complex, int]:
        """The one to read an object in a given state from."""
        return pyramid.octave(math.hypot(state[0], state[1]) / self.size)

    def look(self, pyramid: Pyramid, state: Array) -> tuple[Array, Points]:
        """The grey canvas, and the centres of the level's regions on it."""
        return self._kernel(*self.octave(pyramid, state), state, self.arrays)


class UprightView(View):
    """Undoes only the pose, so each region lies wherever its landmark now is."""

    def __init__(self, shape: ShapeModel, size: int, landmarks: Array) -> None:
        modes = modes_at(shape, np.eye(shape.n_points)[landmarks])
        self.size, self._kernel = size, upright
        self.arrays = read_only(shape.mean[landmarks].ravel()), modes, size


class ShapeFreeView(View):
    """Undoes pose and shape (Eq. 8), so each region always lies at the same place.

    `triangles` index the landmarks followed by `ring`, so the object's own edge is in the texture.
    """

    def __init__(self, shape: ShapeModel, size: int, landmarks: Array, triangles: Array) -> None:
        border = ring(shape, size)
        # The ring follows the landmarks nearest to it, so the triangles between keep their form.
        pull = (np.linalg.norm(border[:, None] - shape.mean, axis=2) + 1e-9) ** -4
        followers = np.vstack([np.eye(shape.n_points), pull / pull.sum(1, keepdims=True)])
        vertices = np.vstack([shape.mean, border])
        pixels = (vertices - border.min(0)) * size
        width, height = np.rint(pixels.max(0)).astype(int).tolist()
        mesh = WarpMesh(pixels - 0.5, triangles, width, height)
        grid = mesh.runs, mesh.maps, mesh.triangles, width, height
        self.size, self._kernel = size, shape_free
        mean, modes = read_only(vertices.ravel()), modes_at(shape, followers)
        self.arrays = mean, modes, *grid, mesh.vertices[landmarks]


def ring(shape: ShapeModel, size: int) -> Points:
    """Vertices along the border of a level's canvas, in the model's frame."""
    low, high = shape.mean.min(0), shape.mean.max(0)
    pixels = np.ceil(((high - low) * size + 2 * MARGIN + 1) / (WIDE, 1)) * (WIDE, 1)
    along = np.arange(RING_SIDE) / RING_SIDE - 0.5
    side = np.column_stack([along, np.full(RING_SIDE, -0.5)])
    square = np.vstack([side, side[:, ::-1] * (-1, 1), -side, side[:, ::-1] * (1, -1)])
    return np.asarray((low + high) / 2 + square * pixels / size)


def modes_at(shape: ShapeModel, mixtures: Array) -> Array:
    """The shape modes of points that are fixed mixtures of the landmarks, padded for kernels."""
    modes = shape.pca.modes.reshape(shape.n_modes, -1, 2)
    mixed = (mixtures @ modes).reshape(shape.n_modes, -1)
    return np.pad(mixed, ((0, 0), (0, -mixed.shape[1] % _CHUNK))).astype(np.float32, order="C")
