"""Layers of one byte a weight, which keeps a model in the cache. They multiply in integers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..statistics.narrow import quantised
from ..support.arrays import Array, check_array
from ..support.kernels import subroutine
from ..support.lanes import (
    at_least,
    at_most,
    floor,
    largest,
    load,
    magnitude,
    store,
    weighted_sum,
    zeros,
)

BLOCK = 32
"""Outputs that are summed side by side."""
GROUP = 16
"""A layer's inputs come in whole groups of this many."""


@dataclass(frozen=True, eq=False)
class Layer:
    """outputs = inputs @ weights * gains + biases."""

    weights: Array
    gains: Array
    biases: Array

    @classmethod
    def quantised(cls, weights: Array, biases: Array, centre: Array | float = 0.0) -> Self:
        """Round the weights of a layer that was trained on inputs less `centre`."""
        by_output, gains = quantised(weights.mT)
        rounded = by_output.mT
        biases = biases - (np.asarray(centre)[..., None] * rounded).sum(-2) * gains
        return cls(
            np.ascontiguousarray(rounded, np.int8),
            *(np.ascontiguousarray(a, np.float32) for a in (gains, biases)),
        )

    def check(self, *shape: int) -> None:
        """Refuse weights of another shape."""
        check_array("a layer's weights", self.weights, np.int8, *shape)
        for array in (self.gains, self.biases):
            check_array("a layer's gains or biases", array, np.float32, *shape[:-2], shape[-1])

    @property
    def terms(self) -> Array:
        """The gains, then the biases, as `(2, n_outputs)`."""
        return np.stack([self.gains.ravel(), self.biases.ravel()])

    @property
    def packed(self) -> tuple[Array, Array]:
        """The weights as `weighted_sum` reads them, block by block, and the `terms`.

        Zeros fill up the last group of inputs, and the last block of outputs.
        """
        n_inputs, n_outputs = self.weights.shape[-2:]
        filling = (0, -n_inputs % GROUP), (0, -n_outputs % BLOCK)
        weights = np.pad(self.weights.reshape(-1, n_inputs, n_outputs), ((0, 0), *filling))
        blocks = weights.reshape(len(weights), -1, 2, weights.shape[2] // BLOCK, BLOCK)
        return blocks.transpose(0, 3, 1, 4, 2).ravel(), np.pad(self.terms, ((0, 0), filling[1]))

    @property
    def matrix(self) -> Array:
        """The weights as real numbers."""
        return np.asarray(self.weights * self.gains[..., None, :])


@subroutine
def rounded(values: Array, n_inputs: int) -> tuple[Array, float]:
    """Whole groups of float32 values as int16, with the gain that restores them.

    No weighted sum of `n_inputs` of them overflows.
    """
    peaks, full = zeros(GROUP) + 1e-20, min(2**15, 2**24 // n_inputs) - 1
    for at in range(0, values.size, GROUP):
        peaks = at_least(magnitude(load(values, at, GROUP)), peaks)
    integers, gain = np.empty(values.size, np.int16), largest(peaks) / full
    for at in range(0, values.size, GROUP):
        scaled = floor(load(values, at, GROUP) * (1 / gain) + 0.5)
        store(integers, at, at_most(at_least(scaled, -full), full))
    return integers, gain


@subroutine
def dense(inputs: Array, weights: Array, terms: Array) -> Array:
    """The outputs of a layer that is `packed`."""
    integers, gain = rounded(inputs, len(inputs))
    n_outputs = terms.shape[1]
    outputs = np.empty(n_outputs, np.float32)
    for first in range(0, n_outputs, BLOCK):
        sums = weighted_sum(weights, first * len(integers), integers, 0, len(integers), BLOCK)
        gains, biases = load(terms, first, BLOCK), load(terms, n_outputs + first, BLOCK)
        store(outputs, first, sums * gain * gains + biases)
    return outputs
