"""The small regressor of a fast level, and of the confidence.

Each region has an expert of its own: one hidden layer that turns the region's features into a few
cues, of which the first two are the move it proposes for its landmark. A projection then turns all
the cues and the current shape parameters into a change of pose and shape. It is a matrix R plus one
hidden layer, which in effect chooses an R to suit the pose and whatever is covered.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.arrays import Array, check_array
from ..support.errors import require
from ..support.lanes import at_least, kernel, load, store, zeros
from .features import N_FEATURES
from .views import N_POSE

N_OUTPUTS = 64
MAX_MODES = N_OUTPUTS - N_POSE
N_HINTS = 16
"""The experts also see this many of the shape parameters, which say how the object is turned."""
N_UNITS = 32
N_CUES = 8
N_JOINT = 128
CONTEXT_GAIN = 0.1
"""Shape parameters enter in standard deviations times this, to be as large as features."""


@dataclass(frozen=True, eq=False)
class Layer:
    """outputs = inputs @ weights * gains + biases. One byte a weight keeps a model in the cache."""

    weights: Array
    gains: Array
    biases: Array

    @classmethod
    def quantised(cls, weights: Array, biases: Array, centre: Array | float = 0.0) -> Self:
        """Round the weights of a layer that was trained on inputs less `centre`."""
        gains = np.abs(weights).max(-2) / 127 + 1e-20
        rounded = np.rint(weights / gains[..., None, :])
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
    def arrays(self) -> tuple[Array, Array, Array]:
        """The layer as a kernel takes it."""
        return self.weights, self.gains, self.biases

    @property
    def matrix(self) -> Array:
        """The weights as real numbers."""
        return np.asarray(self.weights * self.gains[..., None, :])


@dataclass(frozen=True, eq=False)
class Network:
    """`projection` gives R's outputs, then the joint hidden units, which `joint` adds to them."""

    units: Layer
    cues: Layer
    projection: Layer
    joint: Layer

    def __post_init__(self) -> None:
        require(self.units.weights.ndim == 3 and self.n_regions > 0, "a network has no regions")
        self.units.check(self.n_regions, N_FEATURES + N_HINTS, N_UNITS)
        self.cues.check(self.n_regions, N_UNITS, N_CUES)
        self.projection.check(self.n_regions * N_CUES + MAX_MODES, N_OUTPUTS + N_JOINT)
        self.joint.check(N_JOINT, N_OUTPUTS)

    @property
    def n_regions(self) -> int:
        """How many experts there are."""
        return len(self.units.weights)

    @property
    def arrays(self) -> tuple[Array, ...]:
        """The network as `evaluate` takes it."""
        return *self.units.arrays, *self.cues.arrays, *self.projection.arrays, *self.joint.arrays

    def linearised(self, inputs: Array) -> Array:
        """The matrix that the projection amounts to at these inputs."""
        matrix = self.projection.matrix
        active = (inputs @ matrix + self.projection.biases)[N_OUTPUTS:] > 0
        return np.asarray(
            matrix[:, :N_OUTPUTS] + matrix[:, N_OUTPUTS:] * active @ self.joint.matrix
        )


@kernel
def _experts(features: Array, inputs: Array, layers: tuple[Array, ...]) -> None:
    """Fill the front of `inputs` with each region's cues. Its tail holds the shape parameters."""
    weights, gains, biases, cue_weights, cue_gains, cue_biases = layers
    units = np.empty(N_UNITS, np.float32)
    tail = len(features) * N_CUES
    for region in range(len(features)):
        at = region * (N_FEATURES + N_HINTS) * N_UNITS
        even, odd = zeros(N_UNITS), zeros(N_UNITS)  # two sums, so that neither waits for the other
        for i in range(0, N_FEATURES, 2):
            even += load(weights, at + i * N_UNITS, N_UNITS) * features[region, np.uint64(i)]
            odd += (
                load(weights, at + (i + 1) * N_UNITS, N_UNITS) * features[region, np.uint64(i + 1)]
            )
        for i in range(N_HINTS):
            even += load(weights, at + (N_FEATURES + i) * N_UNITS, N_UNITS) * inputs[tail + i]
        at = region * N_UNITS
        store(
            units,
            0,
            at_least((even + odd) * load(gains, at, N_UNITS) + load(biases, at, N_UNITS), 0),
        )
        cues = zeros(N_CUES)
        for i in range(N_UNITS):
            cues += load(cue_weights, (at + i) * N_CUES, N_CUES) * units[i]
        at = region * N_CUES
        store(inputs, at, cues * load(cue_gains, at, N_CUES) + load(cue_biases, at, N_CUES))


@kernel
def _dense(inputs: Array, layer: tuple[Array, ...]) -> Array:
    weights, gains, biases = layer
    outputs = np.empty(len(gains), np.float32)
    for first in range(0, len(outputs), N_OUTPUTS):
        sums = zeros(N_OUTPUTS)
        for i in range(len(inputs)):
            sums += load(weights, i * len(outputs) + first, N_OUTPUTS) * inputs[i]
        store(outputs, first, sums * load(gains, first, N_OUTPUTS) + load(biases, first, N_OUTPUTS))
    return outputs


@kernel
def evaluate(
    features: Array, state: Array, sigmas: Array, network: tuple[Array, ...]
) -> tuple[Array, Array]:
    """The `N_OUTPUTS` outputs, and the projection's inputs: all the cues, then the parameters."""
    tail = len(features) * N_CUES
    inputs = np.zeros(tail + MAX_MODES, np.float32)
    for mode in range(len(sigmas)):
        inputs[tail + mode] = CONTEXT_GAIN * state[N_POSE + mode] / sigmas[mode]
    _experts(features, inputs, network[:6])
    projected = _dense(inputs, network[6:9])
    store(projected, N_OUTPUTS, at_least(load(projected, N_OUTPUTS, N_JOINT), 0))
    outputs = _dense(projected[N_OUTPUTS:], network[9:])
    store(outputs, 0, load(outputs, 0, N_OUTPUTS) + load(projected, 0, N_OUTPUTS))
    return outputs, inputs
