"""Local modes: a small PCA in each of many overlapping windows, of what the global modes leave.

A global mode moves the whole texture, so a few dozen cannot place a pupil or a fold. These can.
Each window is a sine in x and y, applied on the way in and again on the way out, and each pixel
lies in four. Their squares sum to 1, so that complete modes would give the texture back exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..geometry.warp import WarpMesh
from ..support.arrays import Array, check_array, read_only
from ..support.errors import require
from ..support.kernels import kernel
from ..support.lanes import load, store
from .narrow import combine, project_onto, quantised
from .pca import Pca

SIDE, HALF, AREA = 24, 12, 24 * 24
"""A window's side, the step from one to the next, and its pixels."""
N_MODES, N_TINTS = 16, 2
"""A window's modes of brightness. The first few of them serve its two colour differences too."""
N_PARAMS = N_MODES + 2 * N_TINTS
MAX_TINT = 1.5
"""The strongest tint, in σ of brightness. More, as of a mask, would come out as a grid."""
MIN_COVER = 0.05
"""A window is kept if this share of its weight lies in the mesh."""
_SINE = np.sin(np.pi * (np.arange(SIDE) + 0.5) / SIDE)
_WINDOW = read_only(np.outer(_SINE, _SINE).astype(np.float32))
_OPPONENTS = np.array([(1, 1, 1), (1, 0, -1), (1, -2, 1)]) / np.sqrt([[3], [2], [6]])
OPPONENTS = read_only(_OPPONENTS.astype(np.float32))
"""An orthonormal basis of BGR: brightness, blue against red, and green against both."""
_FIRSTS = (0, N_MODES, N_MODES + N_TINTS, N_PARAMS)
MODE_OF_PARAM = read_only(np.concatenate([np.arange(n) for n in np.diff(_FIRSTS)]))


@kernel
def _project(planes: Array, corners: Array, modes: Array, gains: Array) -> Array:
    params, window = np.empty((len(corners), N_PARAMS), np.float32), np.empty(AREA, np.float32)
    _, height, width = planes.shape
    for w in range(len(corners)):
        for plane in range(3):
            first = (plane * height + corners[w, 1]) * width + corners[w, 0]
            for y in range(SIDE):
                row = load(planes, first + y * width, SIDE) * load(_WINDOW, y * SIDE, SIDE)
                store(window, y * SIDE, row)
            project_onto(modes[w], gains[w], window, params[w, _FIRSTS[plane] : _FIRSTS[plane + 1]])
    return params


@kernel
def _add_instance(planes: Array, corners: Array, modes: Array, gains: Array, params: Array) -> None:
    (_, height, width), window = planes.shape, np.empty(AREA, np.float32)
    for w in range(len(corners)):
        for plane in range(3):
            combine(modes[w], gains[w], params[w, _FIRSTS[plane] : _FIRSTS[plane + 1]], window)
            for y in range(SIDE):
                at = (plane * height + corners[w, 1] + y) * width + corners[w, 0]
                row = load(window, y * SIDE, SIDE) * load(_WINDOW, y * SIDE, SIDE)
                store(planes, at, load(planes, at, SIDE) + row)


@kernel
def _to_planes(texture: Array, owners: Array, planes: Array) -> None:
    i = 0
    for y in range(owners.shape[0]):
        for x in range(owners.shape[1]):
            if owners[y, x] >= 0:
                b, g, r = texture[i], texture[i + 1], texture[i + 2]
                for plane in range(3):
                    value = b * OPPONENTS[plane, 0] + g * OPPONENTS[plane, 1]
                    planes[plane, y + HALF, x + HALF] = value + r * OPPONENTS[plane, 2]
                i += 3


@kernel
def _from_planes(planes: Array, owners: Array, texture: Array) -> None:
    i = 0
    for y in range(owners.shape[0]):
        for x in range(owners.shape[1]):
            if owners[y, x] >= 0:
                a, b, c = planes[:, y + HALF, x + HALF]
                for colour in range(3):
                    value = a * OPPONENTS[0, colour] + b * OPPONENTS[1, colour]
                    texture[i + colour] = value + c * OPPONENTS[2, colour]
                i += 3


def _blank_planes(mesh: WarpMesh) -> Array:
    return np.zeros((3, mesh.height + HALF + SIDE, mesh.width + HALF + SIDE), np.float32)


def planes_of(mesh: WarpMesh, texture: Array) -> Array:
    """A colour texture as three pictures of `OPPONENTS`, with room for every window around it."""
    planes = _blank_planes(mesh)
    values = np.array(texture, np.float32).reshape(3 * len(mesh.inside))
    _to_planes(values, mesh.owners, planes)
    return planes


def _windows(planes: Array, corners: Array) -> Iterator[Array]:
    """For each window, the weighted pixels of a stack of planes, as rows."""
    for x, y in corners.tolist():
        yield (planes[:, y : y + SIDE, x : x + SIDE] * _WINDOW).reshape(-1, AREA)


def _corners(mesh: WarpMesh) -> Array:
    grid = np.mgrid[: mesh.width + HALF : HALF, : mesh.height + HALF : HALF].reshape(2, -1).T
    inside = np.pad(mesh.mask, (HALF, SIDE))[None]
    covers = np.array([np.square(window).sum() for window in _windows(inside, grid)])
    return np.ascontiguousarray(grid[covers > MIN_COVER * np.square(_WINDOW).sum()], np.int64)


@dataclass(frozen=True, eq=False)
class LocalModes:
    """For each window: its top-left pixel in `planes_of`, and `N_MODES` orthonormal modes.

    A mode is `modes * gains`; see `quantised`.
    """

    corners: Array
    modes: Array
    gains: Array
    sigmas: Array
    """The RMS of each mode's parameter."""

    def __post_init__(self) -> None:
        check_array("the windows", self.corners, np.int64, None, 2)
        check_array("the local modes", self.modes, np.int8, len(self.corners), N_MODES, AREA)
        for numbers in (self.gains, self.sigmas):
            check_array("the local modes' scales", numbers, np.float32, len(self.corners), N_MODES)

    def check_within(self, mesh: WarpMesh) -> None:
        """Refuse windows that lie outside a mesh's planes."""
        limits = mesh.width + HALF, mesh.height + HALF
        fits = np.all((self.corners >= 0) & (self.corners <= limits))
        require(fits, "a window lies outside its texture")

    @classmethod
    def fit(
        cls, mesh: WarpMesh, residuals: Array, prior: Self | None = None, prior_weight: float = 0.0
    ) -> Self:
        """Learn from `(n, 3 * n_pixels)` textures, less what the global modes make of them.

        The modes of a `prior` on the same mesh are added to each covariance, with a weight.
        """
        brightness = (planes_of(mesh, residual)[0] for residual in residuals)
        planes = np.fromiter(brightness, (np.float32, _blank_planes(mesh)[0].shape), len(residuals))
        corners = _corners(mesh) if prior is None else prior.corners
        modes = np.zeros((len(corners), N_MODES, AREA), np.float32)
        sigmas = np.zeros(modes.shape[:2], np.float32)
        for w, rows in enumerate(_windows(planes, corners)):
            factor = rows / np.float32(np.sqrt(len(rows)))
            if prior is not None:
                scales = prior_weight * prior.gains[w] * prior.sigmas[w]
                factor = np.vstack([factor, prior.modes[w] * scales[:, None]])
            if factor.any():
                pca = Pca.of_factor(np.zeros(AREA, np.float32), factor, max_modes=N_MODES)
                modes[w, : pca.n_modes], sigmas[w, : pca.n_modes] = pca.modes, pca.sigmas
        return cls(corners, *quantised(modes), sigmas)

    def project(self, mesh: WarpMesh, residual: Array) -> Array:
        """The `(n_windows, N_PARAMS)` parameters of what the global modes leave of a texture."""
        params = _project(planes_of(mesh, residual), self.corners, self.modes, self.gains)
        tints, most = params[:, N_MODES:], MAX_TINT * self.sigmas[:, MODE_OF_PARAM[N_MODES:]]
        tints.clip(-most, most, out=tints)
        return params

    def instance(self, mesh: WarpMesh, params: Array) -> Array:
        """The detail that parameters stand for, to be added to the global modes' texture."""
        planes, texture = _blank_planes(mesh), np.empty(3 * len(mesh.inside), np.float32)
        params = np.array(params, np.float32).reshape(len(self.corners), N_PARAMS)
        _add_instance(planes, self.corners, self.modes, self.gains, params)
        _from_planes(planes, mesh.owners, texture)
        return texture
