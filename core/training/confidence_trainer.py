"""Training confidence and visibility on finished fits, half of them started hopelessly."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from ..fitting.level import Level, Predictor
from ..fitting.network import N_OUTPUTS
from ..fitting.views import N_POSE
from ..geometry.pose import as_complex, as_points
from ..support.arrays import Array
from .cascade_trainer import CascadeTrainer
from .learner import WINDOW, Descent, Examples
from .samples import Label
from .variant_set import StartErrors, VariantSet

LEVEL = 2
"""The confidence looks as this level of `asm` does, and begins from its experts."""
BORDERLINE = 0.12
"""A fit whose landmarks are this many object sizes off is as likely called lost as held."""
SHARPNESS = 60.0
FAR_SHARE = 0.45
HARD_SHARE = 0.1
HARD_REPEATS = 5
"""In the second half of training, the lost fits that look best are shown this much more often."""
JITTER = 0.012
VISIBILITY_WEIGHT = 0.3
COVERED_LABELS = Label.MISSING, Label.COVERED, Label.PASTED_OVER


def far_errors(count: int, rng: Generator) -> Array:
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
    errors = np.where(far, far_errors(count, rng), starts.draw(count, rng))
    states = variants.fitted(rows, variants.first_states(rows, errors, rng), predictors)
    # A lost track is refitted in every frame, so it climbs onto what looks most like the object.
    again = np.flatnonzero(far[:, 0] & (rng.random(count) < 0.5))
    for _ in range(2):
        states[again, N_POSE:] = variants.shape.view_of(states[again, N_POSE:])
        states[again] = variants.fitted(rows[again], states[again], predictors)
    return rows, states


def misshapen_fits(
    variants: VariantSet, trainer: CascadeTrainer, count: int, rng: Generator
) -> tuple[Array, Array]:
    """Fits with a part in the wrong place, as on a new object. On a small set's own, none has."""
    rows = rng.integers(len(variants), size=count)
    states = variants.misshapen(rows, rng)
    states[::2] = variants.fitted(rows[::2], states[::2], trainer.predictors[-1:])
    return rows, states


def train_confidence(
    variants: VariantSet,
    fits: Sequence[tuple[Array, Array]],
    asm: CascadeTrainer,
    n_steps: int,
    rng: Generator,
    tick: Callable[[float], None],
    *,
    is_strict: bool,
) -> Level:
    """Learn the probability that a fit is on the object, and that each landmark is hidden.

    If it `is_strict`, every part of the fit must be on the object.
    """
    rows, states = (np.concatenate(part) for part in zip(*fits, strict=True))
    distances = variants.distances(rows, states, worst=is_strict)
    truth, pool = expit(SHARPNESS * (BORDERLINE - distances)), np.arange(len(rows))
    layout = asm.levels[LEVEL].layout
    view = layout.view(variants.shape)

    def draw(count: int) -> Examples:
        chosen = rng.choice(pool, count)
        nudged = states[chosen]
        nudged[:, :N_POSE] += (
            rng.normal(0, JITTER, (count, N_POSE)) * np.abs(as_complex(nudged[:, :2]))[:, None]
        )
        labels = variants.labels[rows[chosen]][:, layout.landmarks]
        covered = np.isin(labels, COVERED_LABELS)
        on_object = np.broadcast_to(truth[chosen, None], labels.shape)
        targets = np.dstack([covered, labels == Label.TURNED_AWAY, on_object])
        return variants.examples(view, rows[chosen], nudged, targets)

    def gradient(outputs: Array, hidden: Array, targets: Array) -> tuple[Array, Array]:
        """The gradient of the cross-entropies. Visibility counts only for fits on the object."""
        slope, own = np.zeros_like(outputs), targets.transpose(1, 0, 2)
        slope[:, 0] = expit(outputs[:, 0]) - targets[:, 0, 2]
        return slope, VISIBILITY_WEIGHT * own[..., 2:] * (expit(hidden) - own[..., :2])

    weights = asm.weights[LEVEL].experts_for(np.arange(len(layout.landmarks)), rng)

    def train(half: int) -> Level:
        descent = Descent(weights, draw(WINDOW), gradient, n_steps // 2, rng)
        descent.run(draw, 1, lambda done: tick((half + done) / 2))
        mean = descent.mean_features
        return Level(layout, mean, weights.network(mean, np.ones(N_OUTPUTS)))

    first, lost = Predictor(variants.shape, train(0)), np.flatnonzero(distances > 2 * BORDERLINE)
    doubts = [-first.predict(variants.pyramids[rows[k]], states[k])[0] for k in lost]
    hard = lost[np.argsort(doubts)[: int(HARD_SHARE * len(lost))]]
    pool = np.concatenate([pool, hard.repeat(HARD_REPEATS)])
    return train(1)
