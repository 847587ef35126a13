"""Training `aam` and `asm`, one level at a time, each on the errors that the ones before leave."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ..fitting.level import Layout, Level, Predictor
from ..fitting.network import N_OUTPUTS
from ..fitting.views import directions, ring
from ..geometry.mesh import delaunay, spread
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from .learner import WINDOW, Examples, Weights, descend
from .variant_set import StartErrors, VariantSet

OWN_SHARE = 0.5
"""This share of starts keeps mostly its own error. The rest mostly take another picture's, since
a fit errs differently on a picture that it has not seen."""
SOFTENING = 0.1


def _slope(misses: Array) -> Array:
    """Of the sum of distances, which is the error that is reported, and forgives bad labels."""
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

    @property
    def predictors(self) -> list[Predictor]:
        """The levels so far, ready to run."""
        return [Predictor(self._shape, level) for level in self.levels]

    def add_level(
        self,
        variants: VariantSet,
        size: int,
        n_regions: int,
        n_steps: int,
        tick: Callable[[float], None],
    ) -> None:
        """Train the next level on `variants`."""
        shape, rng = self._shape, self._rng
        triangles = (
            delaunay(np.vstack([shape.mean, ring(shape, size)])) if self._shape_free else None
        )
        layout = Layout(size, spread(shape.mean, n_regions), triangles)
        view, draw_states = layout.view(shape), self._state_source(variants)

        def draw(count: int) -> Examples:
            rows = rng.integers(len(variants), size=count)
            states = draw_states(rows)
            return variants.examples(view, rows, states, variants.corrections(rows, states))

        window = draw(WINDOW)
        # The network works in units of a typical miss, along directions of unit length.
        unit = float(np.median(np.linalg.norm(window.targets.reshape(WINDOW, -1, 2), axis=2)))
        basis = directions(shape)
        gains = np.pad(1 / np.linalg.norm(basis, axis=1), (0, N_OUTPUTS - len(basis)))
        basis = (np.pad(basis, ((0, N_OUTPUTS - len(basis)), (0, 0))) * gains[:, None]).astype(
            np.float32
        )

        def gradient(outputs: Array, moves: Array, targets: Array) -> tuple[Array, Array]:
            wanted = targets.reshape(len(targets), -1, 2) / unit
            misses = (outputs @ basis).reshape(wanted.shape) - wanted
            own_misses = moves - wanted[:, layout.landmarks].transpose(1, 0, 2)
            return _slope(misses).reshape(len(targets), -1) @ basis.T, _slope(own_misses)

        weights = self._first_weights(layout)
        mean = descend(weights, window, draw, gradient, n_steps, rng, tick)
        self.weights.append(weights)
        self.levels.append(Level(layout, mean, weights.network(mean, unit * gains), unit))

    def _state_source(self, variants: VariantSet) -> Callable[[Array], Array]:
        rng, everyone = self._rng, np.arange(len(variants))

        def first(rows: Array) -> Array:
            return variants.mean_shapes(rows, self._starts.draw(len(rows), rng))

        if not self.levels:
            return first
        errors = variants.errors(
            everyone, variants.fitted(everyone, first(everyone), self.predictors)
        )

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
            return variants.displaced(
                rows, own * errors[rows] + other * rng.choice(errors, len(rows))
            )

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
