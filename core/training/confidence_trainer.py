"""Training the confidence on finished fits, half of them started where they cannot succeed."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from ..fitting.level import Level, Predictor
from ..fitting.network import N_OUTPUTS
from ..fitting.views import N_POSE
from ..geometry.pose import as_complex, as_points
from ..support.arrays import Array
from .cascade_trainer import CascadeTrainer
from .learner import WINDOW, Examples, descend
from .variant_set import StartErrors, VariantSet

LEVEL = 1
"""The confidence looks as this level of `asm` does, and begins from its experts."""
BORDERLINE = 0.12
"""A fit whose landmarks are this many object sizes off is as likely called lost as held."""
SHARPNESS = 60.0
FAR_SHARE = 0.45
HARD_SHARE = 0.1
HARD_REPEATS = 5
"""In the second half of training, the lost fits that look best are shown this much more often."""
JITTER = 0.012


def _far_errors(count: int, rng: Generator) -> Array:
    """Poses beside the object, on a part of it, or turned any way."""
    spin = np.where(
        rng.random(count) < 0.5, rng.uniform(-np.pi, np.pi, count), rng.normal(0, 0.4, count)
    )
    turns = np.exp(rng.uniform(-1.3, 0.4, count) + 1j * spin) - 1
    shifts = rng.uniform(0.1, 0.85, count) * np.exp(2j * np.pi * rng.random(count))
    return np.hstack([as_points(turns), as_points(shifts)])


def finished_fits(
    variants: VariantSet, starts: StartErrors, trainer: CascadeTrainer, count: int, rng: Generator
) -> tuple[Array, Array]:
    """Rows of `variants`, and the states in which fits of them ended."""
    rows, predictors = rng.integers(len(variants), size=count), trainer.predictors
    far = rng.random((count, 1)) < FAR_SHARE
    errors = np.where(far, _far_errors(count, rng), starts.draw(count, rng))
    states = variants.fitted(rows, variants.mean_shapes(rows, errors), predictors)
    # A lost track is refitted in every frame, so it climbs onto what looks most like the object.
    again = np.flatnonzero(far[:, 0] & (rng.random(count) < 0.5))
    for _ in range(2):
        states[again, N_POSE:] = 0
        states[again] = variants.fitted(rows[again], states[again], predictors)
    return rows, states


def train_confidence(
    variants: VariantSet,
    fits: Sequence[tuple[Array, Array]],
    asm: CascadeTrainer,
    n_steps: int,
    rng: Generator,
    tick: Callable[[float], None],
) -> Level:
    """Learn the probability that a fit is on the object."""
    rows, states = (np.concatenate(part) for part in zip(*fits, strict=True))
    distances = variants.distances(rows, states)
    truth, pool = _probability(SHARPNESS * (BORDERLINE - distances)), np.arange(len(rows))
    layout = asm.levels[LEVEL].layout
    view = layout.view(variants.shape)

    def draw(count: int) -> Examples:
        chosen = rng.choice(pool, count)
        nudged = states[chosen]
        nudged[:, :N_POSE] += (
            rng.normal(0, JITTER, (count, N_POSE)) * np.abs(as_complex(nudged[:, :2]))[:, None]
        )
        return variants.examples(view, rows[chosen], nudged, truth[chosen])

    def gradient(outputs: Array, _: Array, targets: Array) -> tuple[Array, float]:
        slope = np.zeros_like(outputs)
        slope[:, 0] = _probability(outputs[:, 0]) - targets  # of the cross-entropy
        return slope, 0.0

    weights = asm.weights[LEVEL].experts_for(np.arange(len(layout.landmarks)), rng)

    def train(half: int) -> Level:
        mean = descend(
            weights,
            draw(WINDOW),
            draw,
            gradient,
            n_steps // 2,
            rng,
            lambda done: tick((half + done) / 2),
        )
        return Level(layout, mean, weights.network(mean, np.ones(N_OUTPUTS)))

    first, lost = Predictor(variants.shape, train(0)), np.flatnonzero(distances > 2 * BORDERLINE)
    doubts = [-first.predict(variants.pyramids[rows[k]], states[k])[0] for k in lost]
    hard = lost[np.argsort(doubts)[: int(HARD_SHARE * len(lost))]]
    pool = np.concatenate([pool, hard.repeat(HARD_REPEATS)])
    return train(1)


def _probability(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
