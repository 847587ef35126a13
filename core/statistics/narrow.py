"""Modes in eight bits. Synthesis reads every mode twice a frame, so their bytes are its cost."""

import numpy as np

from ..support.arrays import Array
from ..support.kernels import kernel
from ..support.lanes import load, store, total, zeros
from .pca import Pca

LANES = 64


def quantised(modes: Array) -> tuple[Array, Array]:
    """Round `(..., n_values)` vectors to int8. Also returns the gain that restores each vector."""
    gains = np.maximum(modes.max(-1), -modes.min(-1)) / np.float32(127) + np.float32(1e-12)
    narrow = np.empty(modes.shape, np.int8)
    for index in np.ndindex(gains.shape):
        narrow[index] = np.rint(modes[index] / gains[index])
    return narrow, gains


@kernel
def project_onto(modes: Array, gains: Array, values: Array, params: Array) -> None:
    """Write b = Φᵀx for the first `len(params)` modes. Their length is a multiple of `LANES`."""
    for mode in range(len(params)):
        sums = zeros(LANES)
        for i in range(0, len(values), LANES):
            sums += load(modes, mode * len(values) + i, LANES) * load(values, i, LANES)
        params[mode] = total(sums) * gains[mode]


@kernel
def combine(modes: Array, gains: Array, params: Array, values: Array) -> None:
    """Write x = Φb, from the first `len(params)` modes."""
    for i in range(0, len(values), LANES):
        sums = zeros(LANES)
        for mode in range(len(params)):
            sums += load(modes, mode * len(values) + i, LANES) * (params[mode] * gains[mode])
        store(values, i, sums)


class NarrowPca:
    """`project` and `instance` of a float32 `Pca`, for one vector, to about a part in a hundred."""

    def __init__(self, pca: Pca) -> None:
        self._mean = pca.mean
        modes, self._gains = quantised(pca.modes)
        self._modes = np.pad(modes, ((0, 0), (0, -pca.mean.size % LANES)))

    def project(self, values: Array) -> Array:
        """The parameters b = Φᵀ(x − x̄) of one vector."""
        centred, params = np.zeros(self._modes.shape[1], np.float32), np.empty_like(self._gains)
        np.subtract(values, self._mean, out=centred[: len(self._mean)])
        project_onto(self._modes, self._gains, centred, params)
        return params

    def instance(self, params: Array) -> Array:
        """The vector x = x̄ + Φb of some parameters."""
        values = np.empty(self._modes.shape[1], np.float32)
        combine(self._modes, self._gains, np.array(params[: len(self._gains)], np.float32), values)
        return np.asarray(values[: len(self._mean)] + self._mean)
