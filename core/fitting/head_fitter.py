"""Fitting the morphable head to 68 landmarks: its pose, its expression and its identity."""

from typing import NamedTuple

import numpy as np

from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..statistics.head import (
    N_CANDIDATES,
    N_FITTED,
    N_JAW,
    N_LANDMARKS,
    HeadCalibration,
    MorphableHead,
)
from ..support.arrays import Array, Points, freeze, read_only
from ..support.kernels import kernel
from .head_solver import N_RIGID, solve_head

NOISE_GAIN = 2.0
"""Neighbouring landmarks err together, so each tells less than its own noise suggests."""
SPREADS = {
    "mouthSmile": 0.5,
    "eyeBlink": 0.6,
    "jawOpen": 0.3,
    "mouthLeft": 0.15,
    "mouthRight": 0.15,
}
USUAL_SPREAD = 0.25
"""The standard deviation of the prior on an expression's weight, where `SPREADS` gives none."""
PAIRING, LID_PAIRING = 0.95, 0.5
"""The prior's correlation between the left and the right of a shape. Only lids often differ."""
USUAL_NOISE, JAW_NOISE = (1.0, 1.5), (2.0, 4.0)
"""Millimetres across a contour and along it, where training did not measure them."""
COVERED_TRUST = 0.5
"""A covered landmark is still roughly right, where one that is turned away is only a guess."""
MAX_SIGHTINGS = 4
"""A track's frames share their errors, so all of them together count as only this many."""


class Sighting(NamedTuple):
    """Landmarks in one frame."""

    points: Points
    chances: Array
    """`(3, 68)`: that each is in view, that it is covered, and that it is turned away."""
    camera: Intrinsics


class Identity(NamedTuple):
    """What is known of one person's head."""

    weights: Array
    neutral: Array
    """The fitted vertices at rest."""
    precision: Array
    pull: Array
    """The sums of what each sighting said: a Gaussian's precision, and that times its mean."""
    n_sightings: int


class HeadFit(NamedTuple):
    """The head in one frame. A point X of it lies at `rotation @ X + position`, in millimetres."""

    rotation: Array
    position: Array
    identity: Array
    expression: Array
    """The weights of the two kinds of mode."""
    landmarks: Array
    """`(68, 3)` in the head's own axes. The far jaw's lie on the cheek's outline."""
    sighting: Sighting

    def placed(self, points: Array) -> Array:
        """Points of the head, in the camera's axes."""
        return np.asarray(points @ self.rotation.T + self.position)

    @property
    def weights(self) -> Array:
        """The weights of all the head's modes."""
        return np.concatenate([self.identity, self.expression])

    @property
    def points_3d(self) -> Array:
        """The landmarks in the camera's axes: where they were seen, at the head's depths."""
        points, _, camera = self.sighting
        return on_rays(points, *camera.centre, camera.focal_length, *self[:2], self.landmarks)


class HeadFitter:
    """The head, as one model's landmarks see it. Any number of threads may share it."""

    def __init__(
        self, head: MorphableHead, calibration: HeadCalibration, neighbours: Array
    ) -> None:
        self.head, self._neighbours, self._noise = head, neighbours, NOISE_GAIN * calibration.noise
        self._modes = np.ascontiguousarray(head.modes[:, :N_FITTED].transpose(1, 2, 0))
        self._expressions = np.ascontiguousarray(self._modes[..., head.n_identities :])
        self._prior = _expression_prior(head.expressions)
        self.eyeballs = calibration.eyeballs
        self._no_pull, n = np.zeros(len(self._prior)), head.n_identities
        neutral = _shifted(head.neutral[:N_FITTED], calibration.offsets)
        self.stranger = Identity(np.zeros(n), neutral, np.zeros((n, n)), np.zeros(n), 0)

    def fit(self, sighting: Sighting, identity: Identity) -> HeadFit | None:
        """Pose and expression, for a known person. `None` if the points are no head's."""
        rotation, position, weights, shape, _ = self._solve(
            sighting, identity.neutral, self._expressions, self._prior, self._no_pull
        )
        if not position[2] > 0:  # also if it is not a number
            return None
        freeze((rotation, position, weights, shape))
        return HeadFit(rotation, position, identity.weights, weights, shape, sighting)

    def learn(self, sighting: Sighting, known: Identity) -> Identity:
        """What is known of a person after one more sighting."""
        n, n_modes = self.head.n_identities, len(self.head.modes)
        share = min(MAX_SIGHTINGS / (known.n_sightings + 1), 1)
        prior, pull = np.zeros((n_modes, n_modes)), np.zeros(n_modes)
        prior[:n, :n], prior[n:, n:] = np.eye(n) + share * known.precision, self._prior
        pull[:n] = share * known.pull
        _, position, weights, _, normal = self._solve(
            sighting, self.stranger.neutral, self._modes, prior, pull
        )
        if not (position[2] > 0 and np.isfinite(normal).all()):
            return known
        # The pose and the expressions in use are unknown too, so they are integrated out.
        normal = normal.astype(float)
        own = slice(N_RIGID, N_RIGID + n)
        others = np.r_[:N_RIGID, N_RIGID + n + np.flatnonzero(weights[n:])]
        shared = normal[others, own]
        try:
            explained = shared.T @ np.linalg.solve(normal[others][:, others], shared)
            posterior = normal[own, own] - explained
            precision = known.precision + posterior - prior[:n, :n]
            pull = known.pull + posterior @ weights[:n] - pull[:n]
            weights = read_only(np.linalg.solve(np.eye(n) + share * precision, share * pull))
        except np.linalg.LinAlgError:  # the points are no head's
            return known
        neutral = np.asarray(self.stranger.neutral + self._modes[..., :n] @ weights, np.float32)
        return Identity(weights, neutral, precision, pull, known.n_sightings + 1)

    def at_rest(self, sighting: Sighting, known: Identity) -> Identity:
        """The person whose face at rest is exactly this one."""
        known = known if known.n_sightings else self.learn(sighting, known)
        if (fit := self.fit(sighting, known)) is None:
            return known
        misses = (fit.points_3d - fit.placed(fit.landmarks)) @ fit.rotation
        misses *= 1 - sighting.chances[2, :, None]
        neutral = known.neutral + self._expressions @ fit.expression
        return known._replace(neutral=_shifted(neutral, misses))

    def vertices(self, weights: Array) -> Array:
        """Every vertex of the head with these weights of its modes, in its own axes."""
        return np.asarray(self.head.neutral + np.tensordot(weights, self.head.modes, 1))

    def _solve(
        self, sighting: Sighting, neutral: Array, modes: Array, prior: Array, pull: Array
    ) -> tuple[Array, Array, Array, Array, Array]:
        points, chances, camera = sighting
        seen, precisions = _prepared(
            points, *camera.centre, camera.focal_length, chances, self._noise
        )
        n_unbounded = len(prior) - len(self._prior)
        return solve_head(
            neutral, modes, seen, self._neighbours, precisions, prior, pull, n_unbounded
        )


@kernel
def _prepared(
    points: Points, x: float, y: float, focal: float, chances: Array, noise: Array
) -> tuple[Points, Array]:
    """`seen` and `precisions`, as `solve_head` takes them."""
    seen, precisions = np.empty((N_LANDMARKS, 2)), np.empty((N_LANDMARKS, 2))
    for k in range(N_LANDMARKS):
        seen[k, 0], seen[k, 1] = (points[k, 0] - x) / focal, (points[k, 1] - y) / focal
        trust = (1 - chances[2, k]) * (1 - (1 - COVERED_TRUST) * chances[1, k])
        precisions[k, 0], precisions[k, 1] = trust / noise[k, 0], trust / noise[k, 1]
    return seen, precisions


@kernel
def on_rays(
    points: Points, x: float, y: float, focal: float, rotation: Array, position: Array, shape: Array
) -> Array:
    """The points in space that project to `points`, each as deep as its vertex of `shape`."""
    placed = np.empty((len(shape), 3))
    for k in range(len(shape)):
        z = position[2]
        for axis in range(3):
            z += rotation[2, axis] * shape[k, axis]
        placed[k, 0], placed[k, 1] = (points[k, 0] - x) * z / focal, (points[k, 1] - y) * z / focal
        placed[k, 2] = z
    return placed


def _shifted(neutral: Array, offsets: Array) -> Array:
    """A neutral shape with its landmarks moved. The jaw's candidates go with them."""
    everywhere = np.vstack([offsets, offsets[:N_JAW].repeat(N_CANDIDATES, axis=0)])
    return np.asarray(neutral + everywhere, np.float32)


def calibration_of(head: MorphableHead, mean: Points) -> HeadCalibration:
    """A calibration for a model with none, which takes its mean shape as the mean head's front."""
    front = head.neutral[:N_LANDMARKS, :2]
    offsets = np.pad(Pose.between(mean, front).apply(mean) - front, ((0, 0), (0, 1)))
    on_jaw = np.arange(N_LANDMARKS)[:, None] < N_JAW
    return HeadCalibration(offsets, np.where(on_jaw, JAW_NOISE, USUAL_NOISE), head.eyeballs)


def _expression_prior(names: tuple[str, ...]) -> Array:
    kinds = [
        name if name in SPREADS else name.removesuffix("Left").removesuffix("Right")
        for name in names
    ]
    spreads = np.array([SPREADS.get(kind, USUAL_SPREAD) for kind in kinds])
    pairing = [LID_PAIRING if kind == "eyeBlink" else PAIRING for kind in kinds]
    correlations = np.equal.outer(kinds, kinds) * pairing
    np.fill_diagonal(correlations, 1)
    return np.asarray(np.linalg.inv(correlations * np.outer(spreads, spreads)))
