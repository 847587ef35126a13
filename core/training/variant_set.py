"""A bounded set of varied pictures with their true states, and starts drawn around those."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..fitting.cascade import LIMIT, advance
from ..fitting.features import describe
from ..fitting.level import Predictor
from ..fitting.network import MAX_MODES
from ..fitting.views import N_POSE, View
from ..geometry.pose import as_complex, as_points
from ..geometry.procrustes import align_to, poses_onto
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from .augment import Variant
from .learner import Examples

DRIFT = (0.09, 0.16, 0.09, 0.09)
"""How far an object moves between frames: log scale, radians, and x and y in object sizes."""
DETECTED_SHARE = 0.5
TURNED_SHARE = 0.6
"""The share of the starts that are turned about as the object is, as in a running track."""
CAMERA_NOISE = (1.0, 4.0)
"""The range of its standard deviation, in grey levels."""
_NOISE = np.random.default_rng(0).standard_normal(1 << 19, np.float32)
WORST = 0.95
LABEL_WEIGHTS = np.array([0.1, 0.1, 0.7, 1.0, 1.0], np.float32)
"""How much a point with each `Label` counts."""


def _noisy(canvas: Array, rng: Generator) -> Array:
    first = rng.integers(len(_NOISE) - canvas.size)
    grain = _NOISE[first : first + canvas.size].reshape(canvas.shape)
    return np.asarray(canvas + np.float32(rng.uniform(*CAMERA_NOISE)) * grain)


def _halves(states: Array) -> tuple[Array, Array]:
    """The complex factor and shift of each state."""
    return as_complex(states[:, :2]), as_complex(states[:, 2:N_POSE])


def _joined(factors: Array, shifts: Array, params: Array) -> Array:
    return np.hstack([as_points(factors), as_points(shifts), params])


@dataclass(frozen=True, eq=False)
class StartErrors:
    """The errors of first poses, as rows of a step (see `advance`) away from the true pose."""

    box_errors: Array

    def draw(self, count: int, rng: Generator) -> Array:
        """Some are a box's real errors; the others imitate movement since the last frame."""
        drift = rng.normal(0, DRIFT, (count, N_POSE)) * rng.uniform(0.2, 1.6, (count, 1))
        drift[:, :2] = as_points(np.exp(as_complex(drift[:, :2])) - 1)
        detected = rng.random((count, 1)) < DETECTED_SHARE
        return np.where(detected, rng.choice(self.box_errors, count) + 0.2 * drift, drift)


class VariantSet:
    """Variants, with the state that fits each one's landmarks best."""

    def __init__(self, shape: ShapeModel, variants: Sequence[Variant]) -> None:
        self.shape = shape
        self.pyramids = [variant.pyramid for variant in variants]
        self.empty = np.array([variant.empty for variant in variants])
        self.points = np.array([variant.points for variant in variants])
        self.labels = np.array([variant.labels for variant in variants])
        self.weights = LABEL_WEIGHTS[self.labels]
        self._aligned = align_to(shape.mean, self.points, shape.width_weight)
        self._factors, self._shifts = poses_onto(shape.mean, self.points, shape.width_weight)
        self._params = shape.project(self._aligned)
        self._by_turn = np.argsort(self._params @ shape.turns[:1].sum(0))
        self._ranks = np.argsort(self._by_turn)

    def __len__(self) -> int:
        return len(self.pyramids)

    def displaced(self, rows: Array, errors: Array) -> Array:
        """The states that lie `errors` away from the truth."""
        turns, shifts = _halves(errors)
        factors = self._factors[rows]
        return _joined(
            factors * (1 + turns),
            self._shifts[rows] + factors * shifts,
            self._params[rows] + errors[:, N_POSE:],
        )

    def first_states(self, rows: Array, pose_errors: Array, rng: Generator) -> Array:
        """The mean shape, facing the front or turned, `pose_errors` away from the true pose."""
        params, size = self._params[rows], (len(rows), 1)
        near = params * rng.uniform(0.6, 1.3, size) + rng.permutation(params) * rng.normal(
            0, 0.25, size
        )
        views = self.shape.view_of(near) * (rng.random(size) < TURNED_SHARE)
        return self.displaced(rows, np.hstack([pose_errors, views - params]))

    def similarly_turned(self, rows: Array, rng: Generator) -> Array:
        """For each row, another whose object is turned about as far."""
        if not len(self.shape.turns):
            return rng.integers(len(self), size=len(rows))
        ranks = self._ranks[rows] + np.rint(rng.normal(0, 0.05 * len(self), len(rows))).astype(int)
        return np.asarray(self._by_turn[len(self) - 1 - abs(len(self) - 1 - abs(ranks))])

    def errors(self, rows: Array, states: Array) -> Array:
        """The inverse of `displaced`."""
        factors, shifts = _halves(states)
        true = self._factors[rows]
        return _joined(
            factors / true - 1,
            (shifts - self._shifts[rows]) / true,
            states[:, N_POSE:] - self._params[rows],
        )

    def corrections(self, rows: Array, states: Array) -> Array:
        """How the landmarks should move, in each state's own frame: `(n, 2 * n_points)`."""
        factors, shifts = _halves(states)
        pose = _joined(
            self._factors[rows] / factors - 1,
            (self._shifts[rows] - shifts) / factors,
            states[:, :0],
        )
        form = self._aligned[rows] - self.shape.instance(states[:, N_POSE:])
        return np.asarray(pose @ self.shape.pose_directions + form.reshape(len(rows), -1))

    def distances(self, rows: Array, states: Array, *, worst: bool = False) -> Array:
        """The mean distance of each state's landmarks from the truth, in object sizes.

        Or that of the `worst` few, so that one finger in the wrong place counts in full.
        """
        factors, shifts = _halves(states)
        points = (
            as_complex(self.shape.instance(states[:, N_POSE:])) * factors[:, None] + shifts[:, None]
        )
        misses = np.abs((points - as_complex(self.points[rows])) / self._factors[rows, None])
        weights = self.weights[rows]
        distances = (
            np.quantile(misses * weights, WORST, axis=1)
            if worst
            else np.average(misses, 1, weights)
        )
        return np.where(self.empty[rows], np.inf, distances)

    def misshapen(self, rows: Array, rng: Generator) -> Array:
        """States in the true pose, with shapes part of the way to those of other variants."""
        others, size = self._params[rng.integers(len(self), size=len(rows))], (len(rows), 1)
        errors = (others - self._params[rows]) * rng.uniform(0.2, 1.5, size)
        return self.displaced(rows, np.hstack([np.zeros((len(rows), N_POSE)), errors]))

    def fitted(self, rows: Array, states: Array, predictors: Sequence[Predictor]) -> Array:
        """The states after the levels trained so far."""
        bounds, fitted = LIMIT * self.shape.spreads, states.copy()
        for predictor in predictors:  # level by level, so that its weights stay in the cache
            for k, row in enumerate(rows.tolist()):
                fitted[k] = advance(
                    fitted[k], predictor.predict(self.pyramids[row], fitted[k]), bounds
                )
        return fitted

    def examples(
        self,
        view: View,
        rows: Array,
        states: Array,
        targets: Array,
        softening: float = 0.0,
        noise: Generator | None = None,
    ) -> Examples:
        """What a level sees in these states. With `noise`, every second one has more of that."""
        looks = (view.look(self.pyramids[r], s) for r, s in zip(rows.tolist(), states, strict=True))
        features = [
            describe(_noisy(canvas, noise) if noise and k % 2 else canvas, centres, softening)
            for k, (canvas, centres) in enumerate(looks)
        ]
        params = np.zeros((len(rows), MAX_MODES), np.float32)
        params[:, : self.shape.n_modes] = states[:, N_POSE:] / self.shape.spreads
        return Examples(np.stack(features), params, targets.astype(np.float32))
