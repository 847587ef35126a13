"""Training `aam` and `asm`, one level at a time, each on the errors that the ones before leave."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..fitting.level import Layout, Level, Predictor
from ..fitting.network import N_OUTPUTS
from ..fitting.views import directions, ring
from ..geometry.mesh import delaunay, spread
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from .learner import WINDOW, Descent, Examples, Weights
from .plan import LevelPlan
from .variant_set import StartErrors, VariantSet

OWN_SHARE = 0.5
"""This share of starts keeps mostly its own error. The rest mostly take another picture's, since
a fit errs differently on a picture that it has not seen."""
SOFTENING = 0.1
NUDGE = 0.2
"""The second start of a pair lies up to this share of the way to an unrelated one."""
SHIFT_X = 2


def _slope(misses: Array) -> Array:
    """The gradient of the sum of distances: the reported error, which forgives bad labels."""
    return np.asarray(
        misses / np.sqrt(misses[..., :1] ** 2 + misses[..., 1:] ** 2 + np.float32(SOFTENING**2))
    )


class CascadeTrainer:
    """Grows the levels of one fast fitter."""

    def __init__(
        self, shape: ShapeModel, starts: StartErrors, rng: Generator, *, shape_free: bool
    ) -> None:
        self.levels: list[Level] = []
        self.weights: list[Weights] = []
        self._shape, self._starts, self._rng, self._shape_free = shape, starts, rng, shape_free
        # The network's outputs are steps along directions of unit length.
        basis = directions(shape)
        self._gains = np.pad(1 / np.linalg.norm(basis, axis=1), (0, N_OUTPUTS - len(basis)))
        basis = np.pad(basis, ((0, N_OUTPUTS - len(basis)), (0, 0)))
        self._basis = (basis * self._gains[:, None]).astype(np.float32)

    @property
    def predictors(self) -> list[Predictor]:
        """The levels so far, ready to run."""
        return [Predictor(self._shape, level) for level in self.levels]

    def begin_level(self, plan: LevelPlan, n_steps: int) -> None:
        """Make the next level the one that `train` works on."""
        shape, size, self._steadiness = self._shape, plan.size, plan.steadiness
        triangles = (
            delaunay(np.vstack([shape.mean, ring(shape, size)])) if self._shape_free else None
        )
        self._layout = Layout(size, spread(shape.mean, plan.max_regions), triangles, plan.softening)
        self._n_steps = n_steps
        self._descent: Descent | None = None

    def train(self, variants: VariantSet, until: float, tick: Callable[[float], None]) -> None:
        """Train the level on `variants` until a share of its steps is done. At 1 it is finished."""
        view, draw_states = self._layout.view(self._shape), self._state_source(variants)

        paired = self._steadiness > 0

        def draw(count: int) -> Examples:
            rows = self._rng.integers(len(variants), size=count // (1 + paired))
            states = draw_states(rows)
            if paired:  # as the next frame of a still scene gives it
                nudged = states + NUDGE * self._rng.random((len(rows), 1)) * (
                    draw_states(rows) - states
                )
                rows, states = rows.repeat(2), np.stack([states, nudged], 1).reshape(count, -1)
            moves = variants.corrections(rows, states).reshape(count, -1, 2)
            targets = np.dstack([moves, variants.weights[rows]])
            return variants.examples(
                view, rows, states, targets, self._layout.softening, self._rng if paired else None
            )

        if self._descent is None:
            window = draw(WINDOW)
            # The network works in units of a typical miss.
            self._unit = float(np.median(np.linalg.norm(window.targets[..., :2], axis=2)))
            self._descent = Descent(
                self._first_weights(self._layout),
                window,
                self._gradient,
                self._n_steps,
                self._rng,
                paired=paired,
            )
        self._descent.run(draw, until, tick)
        if until == 1:
            weights, mean = self._descent.weights, self._descent.mean_features
            network = weights.network(mean, self._unit * self._gains)
            self.weights.append(weights)
            self.levels.append(Level(self._layout, mean, network, self._unit))
            self._descent = None

    def lean(self, distance: float) -> None:
        """Have the last level put every landmark this many object sizes further to the right."""
        last = self.levels[-1]
        biases = last.network.joint.biases.copy()
        biases[SHIFT_X] += distance
        network = replace(last.network, joint=replace(last.network.joint, biases=biases))
        self.levels[-1] = replace(last, network=network)

    def _gradient(self, outputs: Array, moves: Array, targets: Array) -> tuple[Array, Array]:
        wanted = targets[..., :2] / self._unit
        weights = targets[..., 2:]
        own = self._layout.landmarks
        misses = (outputs @ self._basis).reshape(wanted.shape) - wanted
        own_misses = moves - wanted[:, own].transpose(1, 0, 2)
        slopes = _slope(misses) * weights
        if self._steadiness:
            apart = self._steadiness * _slope(misses[::2] - misses[1::2])
            slopes[::2] += apart
            slopes[1::2] -= apart
        return (
            slopes.reshape(len(targets), -1) @ self._basis.T,
            _slope(own_misses) * weights[:, own].transpose(1, 0, 2),
        )

    def _state_source(self, variants: VariantSet) -> Callable[[Array], Array]:
        rng, everyone = self._rng, np.arange(len(variants))

        def first(rows: Array) -> Array:
            return variants.first_states(rows, self._starts.draw(len(rows), rng), rng)

        if not self.levels:
            return first
        fitted = variants.fitted(everyone, first(everyone), self.predictors)
        errors = variants.errors(everyone, fitted)

        def later(rows: Array) -> Array:
            size = (len(rows), 1)
            own = np.where(
                rng.random(size) < OWN_SHARE, rng.uniform(0.7, 1.2, size), rng.uniform(0, 0.7, size)
            )
            other = (
                np.sqrt(np.maximum(1 - own**2, 0.1))
                * rng.uniform(0.5, 1.5, size)
                * rng.choice((-1, 1), size)
            )
            borrowed = errors[variants.similarly_turned(rows, rng)]
            return variants.displaced(rows, own * errors[rows] + other * borrowed)

        return later

    def _first_weights(self, layout: Layout) -> Weights:
        """Begin from the level before, which has learned much the same at another size."""
        if not self.levels:
            return Weights.random(len(layout.landmarks), self._rng)
        before, mean = self.levels[-1].layout.landmarks, self._shape.mean
        if np.array_equal(before, layout.landmarks):
            return Weights(*(array.copy() for _, array in self.weights[-1].items()))
        nearest = np.linalg.norm(mean[layout.landmarks, None] - mean[before], axis=2).argmin(1)
        return self.weights[-1].experts_for(nearest, self._rng)
