"""The small regressor of a fast level, and of the confidence.

Each region has an expert of its own: one hidden layer that turns the region's features into a few
cues, of which the first two are the move it proposes for its landmark. A projection then turns all
the cues and the current shape parameters into a change of pose and shape. It is a matrix R plus one
hidden layer, which in effect chooses an R to suit the pose and whatever is covered.
"""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Array
from ..support.errors import require
from ..support.kernels import kernel, subroutine
from ..support.lanes import at_least, load, store, weighted_sum, zeros
from .features import N_FEATURES
from .layers import BLOCK, GROUP, Layer, dense, rounded
from .views import N_POSE

N_OUTPUTS = 64
MAX_MODES = N_OUTPUTS - N_POSE
N_HINTS = 16
"""The experts also see this many of the shape parameters, which say how the object is turned."""
N_UNITS = BLOCK
N_CUES = 8
N_JOINT = 128
CONTEXT_GAIN = 0.1
"""Shape parameters enter in standard deviations times this, to be as large as features."""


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
        cues = self.cues.weights.flatten(), self.cues.terms
        return *self.units.packed, *cues, *self.projection.packed, *self.joint.packed

    def linearised(self, inputs: Array) -> Array:
        """The matrix that the projection amounts to at these inputs."""
        matrix = self.projection.matrix
        active = (inputs @ matrix + self.projection.biases)[N_OUTPUTS:] > 0
        return np.asarray(
            matrix[:, :N_OUTPUTS] + matrix[:, N_OUTPUTS:] * active @ self.joint.matrix
        )


@subroutine
def _experts(features: Array, inputs: Array, network: tuple[Array, ...]) -> None:
    """Fill the front of `inputs` with each region's cues. Its tail holds the shape parameters."""
    weights, terms, cue_weights, cue_terms = network[:4]
    tail, units = len(features) * N_CUES, np.empty(N_UNITS, np.float32)
    seen, gain = rounded(features.ravel(), N_FEATURES)
    hints, hint_gain = rounded(inputs[tail : tail + N_HINTS], N_HINTS)
    for region in range(len(features)):
        at = region * (N_FEATURES + N_HINTS) * N_UNITS
        sums = weighted_sum(weights, at, seen, region * N_FEATURES, N_FEATURES, N_UNITS) * gain
        at += N_FEATURES * N_UNITS
        sums += weighted_sum(weights, at, hints, 0, N_HINTS, N_UNITS) * hint_gain
        at = region * N_UNITS
        gains, biases = load(terms, at, N_UNITS), load(terms, terms.shape[1] + at, N_UNITS)
        store(units, 0, at_least(sums * gains + biases, 0))
        cues = zeros(N_CUES)
        for i in range(N_UNITS):
            cues += load(cue_weights, (at + i) * N_CUES, N_CUES) * units[i]
        at = region * N_CUES
        store(inputs, at, cues * load(cue_terms, at, N_CUES) + load(cue_terms, tail + at, N_CUES))


@kernel
def evaluate(
    features: Array, state: Array, sigmas: Array, network: tuple[Array, ...]
) -> tuple[Array, Array]:
    """The `N_OUTPUTS` outputs, and the projection's inputs: all the cues, then the parameters."""
    tail = len(features) * N_CUES
    n_inputs = tail + MAX_MODES
    inputs = np.zeros(n_inputs + -n_inputs % GROUP, np.float32)
    for mode in range(len(sigmas)):
        inputs[tail + mode] = CONTEXT_GAIN * state[N_POSE + mode] / sigmas[mode]
    _experts(features, inputs, network)
    projected = dense(inputs, network[4], network[5])
    store(projected, N_OUTPUTS, at_least(load(projected, N_OUTPUTS, N_JOINT), 0))
    outputs = dense(projected[N_OUTPUTS:], network[6], network[7])
    store(outputs, 0, load(outputs, 0, N_OUTPUTS) + load(projected, 0, N_OUTPUTS))
    return outputs, inputs[:n_inputs]
