"""Stochastic gradient descent for the network of `fitting.network`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ..fitting.features import N_CHANNELS, N_FEATURES
from ..fitting.layers import Layer
from ..fitting.network import (
    CONTEXT_GAIN,
    MAX_MODES,
    N_CUES,
    N_HINTS,
    N_JOINT,
    N_OUTPUTS,
    N_UNITS,
    Network,
)
from ..support.arrays import Array
from ..support.kernels import kernel
from ..support.lanes import load, store

BATCH = 64
WINDOW = 1024
"""Batches come from this many recent examples, which bounds memory however many are made."""
FRESH = 128
STEPS_PER_REFRESH = 4
WARM_UP = 50
RATE = 3e-3
DECAY = 0.1
REGION_DROPOUT = 0.1
CELL_DROPOUT = 0.1
_BIAS_INPUT = 0.3
_N_CELLS = N_FEATURES // N_CHANNELS
_RATES = {"units": 3.0, "cues": 1.0, "linear": 1.0, "hidden": 0.3, "joint": 1.0}
_CONTEXT_BOOST = 3.0


class Examples(NamedTuple):
    """Features `(n, n_regions, N_FEATURES)`, shape parameters in sigmas, and what to predict."""

    features: Array
    params: Array
    targets: Array


Gradient = Callable[[Array, Array, Array], tuple[Array, Array | float]]
"""From outputs, each region's first two cues, and targets: the loss's slope along the first two."""


@dataclass
class Weights:
    """A network as it is trained. The last input of each layer but `cues` and `joint` is a bias."""

    units: Array
    cues: Array
    linear: Array
    hidden: Array
    joint: Array

    @classmethod
    def random(cls, n_regions: int, rng: Generator) -> Self:
        """Weights that predict zero."""
        n_inputs = n_regions * N_CUES + MAX_MODES + 1
        return cls(
            units=rng.standard_normal((n_regions, N_FEATURES + N_HINTS + 1, N_UNITS), np.float32)
            / 2,
            cues=rng.standard_normal((n_regions, N_UNITS, N_CUES), np.float32) / N_UNITS**0.5,
            linear=np.zeros((n_inputs, N_OUTPUTS), np.float32),
            hidden=rng.standard_normal((n_inputs, N_JOINT), np.float32) / n_inputs**0.5,
            joint=np.zeros((N_JOINT, N_OUTPUTS), np.float32),
        )

    def experts_for(self, regions: Array, rng: Generator) -> Self:
        """A start for another network, whose experts begin as copies of these `regions`."""
        start = self.random(len(regions), rng)
        start.units, start.cues = self.units[regions], self.cues[regions]
        return start

    def items(self) -> Iterator[tuple[str, Array]]:
        """Each array, with its name."""
        return ((field.name, getattr(self, field.name)) for field in fields(self))

    def network(self, mean_features: Array, output_gains: Array) -> Network:
        """The network for fitting, with its outputs scaled to real units."""
        centre = np.pad(mean_features, ((0, 0), (0, N_HINTS)))
        input_gains = np.r_[np.ones(len(self.cues) * N_CUES), np.full(MAX_MODES, _CONTEXT_BOOST)]
        projection = np.hstack([self.linear * output_gains, self.hidden])
        return Network(
            units=Layer.quantised(self.units[:, :-1], _BIAS_INPUT * self.units[:, -1], centre),
            cues=Layer.quantised(self.cues, np.zeros((len(self.cues), N_CUES))),
            projection=Layer.quantised(projection[:-1] * input_gains[:, None], projection[-1]),
            joint=Layer.quantised(self.joint * output_gains, np.zeros(N_OUTPUTS)),
        )


@kernel
def adam(
    weights: Array,
    slopes: Array,
    means: Array,
    squares: Array,
    rate: float,
    decay: float,
    n_steps: int,
) -> None:
    """One step of Adam (Kingma and Ba, 2015) on flat arrays, in place, with weight `decay`."""
    keep, pace = np.float32(1 - decay), np.float32(rate * np.sqrt(1 - 0.99**n_steps))
    for i in range(len(weights)):
        means[i] = np.float32(0.9) * means[i] + np.float32(0.1) * slopes[i] + np.float32(1e-20)
        squares[i] = (
            np.float32(0.99) * squares[i]
            + np.float32(0.01) * slopes[i] * slopes[i]
            + np.float32(1e-18)
        )
        weights[i] = keep * weights[i] - pace * means[i] / np.sqrt(squares[i])


@kernel
def _gather(
    features: Array, params: Array, rows: Array, mean: Array, keep: Array, batch: Array
) -> None:
    """Fill the experts' inputs, `(n_regions, BATCH, n_inputs)`: centred, thinned, with hints."""
    n_cells = keep.shape[2]
    for region in range(batch.shape[0]):
        for k in range(len(rows)):
            first = (rows[k] * batch.shape[0] + region) * N_FEATURES
            for cell in range(n_cells):
                at = cell * N_CHANNELS
                seen = load(features, first + at, N_CHANNELS)
                usual = load(mean, region * N_FEATURES + at, N_CHANNELS)
                value = (seen - usual) * keep[region, k, cell]
                store(batch, (region * len(rows) + k) * batch.shape[2] + at, value)
            hints = load(params, rows[k] * MAX_MODES, N_HINTS) * CONTEXT_GAIN
            store(batch, (region * len(rows) + k) * batch.shape[2] + N_FEATURES, hints)


def slopes(
    weights: Weights, batch: Array, params: Array, targets: Array, keep: Array, gradient: Gradient
) -> Weights:
    """Backpropagation for one batch. `keep` scales each region's cues, to 0 for one left out."""
    n_regions, n_examples, _ = batch.shape
    units = np.maximum(batch @ weights.units, 0)
    cues = units @ weights.cues
    context = params * np.float32(CONTEXT_GAIN * _CONTEXT_BOOST)
    inputs = np.hstack(
        [
            (cues * keep).transpose(1, 0, 2).reshape(n_examples, -1),
            context,
            np.ones_like(context[:, :1]),
        ]
    )
    hidden = np.maximum(inputs @ weights.hidden, 0)
    outputs = inputs @ weights.linear + hidden @ weights.joint

    d_outputs, d_moves = gradient(outputs, cues[..., :2], targets)
    d_hidden = d_outputs @ weights.joint.T * (hidden > 0)
    d_inputs = d_outputs @ weights.linear.T + d_hidden @ weights.hidden.T
    d_cues = (
        d_inputs[:, : n_regions * N_CUES].reshape(n_examples, n_regions, N_CUES).transpose(1, 0, 2)
    )
    d_cues = np.multiply(d_cues, keep, order="C")
    d_cues[..., :2] += d_moves
    d_units = d_cues @ weights.cues.mT
    d_units *= units > 0
    return Weights(
        batch.mT @ d_units,
        units.mT @ d_cues,
        inputs.T @ d_outputs,
        inputs.T @ d_hidden,
        hidden.T @ d_outputs,
    )


class Descent:
    """Trains `weights` in place for `n_steps` in all, on a `window` of recent examples.

    If they are `paired`, each even example and the next share a batch, and what is left out of it.
    """

    def __init__(
        self,
        weights: Weights,
        window: Examples,
        gradient: Gradient,
        n_steps: int,
        rng: Generator,
        *,
        paired: bool = False,
    ) -> None:
        self._copies = 2 if paired else 1
        self.weights, self.mean_features = weights, window.features.mean(0)
        self._window, self._gradient, self._n_steps, self._rng = window, gradient, n_steps, rng
        n_regions = len(self.mean_features)
        self._batch = np.full((n_regions, BATCH, N_FEATURES + N_HINTS + 1), _BIAS_INPUT, np.float32)
        self._moments = {name: np.zeros((2, a.size), np.float32) for name, a in weights.items()}
        keep = _dropout(((n_regions * BATCH + WINDOW) // self._copies, _N_CELLS), CELL_DROPOUT, rng)
        self._keep_cells = keep.repeat(self._copies, axis=0)
        self._step = 0

    def run(
        self, draw: Callable[[int], Examples], until: float, tick: Callable[[float], None]
    ) -> None:
        """Go on until a share of all the steps is done, while `draw` keeps the window fresh."""
        first, end = self._step, round(until * self._n_steps)
        while self._step < end:
            if self._step % STEPS_PER_REFRESH == 0:
                tick((self._step - first) / (end - first))
                at = self._step // STEPS_PER_REFRESH * FRESH % WINDOW
                for old, new in zip(self._window, draw(FRESH), strict=True):
                    old[at : at + FRESH] = new
            self._update(self._slopes())

    def _slopes(self) -> Weights:
        rng, window, n_regions = self._rng, self._window, len(self._batch)
        copies = self._copies
        rows = (
            copies * rng.integers(WINDOW // copies, size=(BATCH // copies, 1)) + range(copies)
        ).ravel()
        keep = self._keep_cells[copies * rng.integers(WINDOW // copies) :][: n_regions * BATCH]
        keep = keep.reshape(n_regions, BATCH, _N_CELLS)
        _gather(window.features, window.params, rows, self.mean_features, keep, self._batch)
        keep = _dropout((n_regions, BATCH // copies, 1), REGION_DROPOUT, rng).repeat(copies, axis=1)
        return slopes(
            self.weights,
            self._batch,
            window.params[rows],
            window.targets[rows],
            keep,
            self._gradient,
        )

    def _update(self, found: Weights) -> None:
        done, self._step = self._step / self._n_steps, self._step + 1
        rate = RATE * min(self._step / WARM_UP, 1.3 * (1 - done), 1.0)
        for (name, array), (_, slope) in zip(self.weights.items(), found.items(), strict=True):
            means, squares = self._moments[name]
            adam(
                array.ravel(),
                slope.ravel(),
                means,
                squares,
                rate * _RATES[name],
                rate * DECAY,
                self._step,
            )


def _dropout(shape: tuple[int, ...], share: float, rng: Generator) -> Array:
    return np.asarray((rng.random(shape, np.float32) >= share) / np.float32(1 - share))
