"""The linear shape model (Eq. 2-3) and its matching to points (Eq. 5-7)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..geometry.pose import Pose, as_complex, as_points
from ..geometry.procrustes import align_to, poses_onto, procrustes
from ..support.arrays import Array, Points, check_array
from ..support.errors import require
from .pca import Pca

MAX_ROUNDS = 50
N_FRONTAL_MODES = 25
N_TURNS = 3
WIDTH_WEIGHT = 0.25
PIN_REACH = 0.25
PIN_NOISE = 0.004
PIN_POSE = 0.01
PIN_SHAPE = 0.1
"""How much of a pin's move is put down to the hand that placed it, to pose, and to shape."""


@dataclass(frozen=True, eq=False)
class ShapeModel:
    """Shapes as `(x1, y1, x2, ...)`. The mean's longer side is 1, so a pose's scale is pixels.

    Where training saw the object turned far, the mean, the first modes and all the variances are
    those of the views from the front, and further modes reach the other views.
    """

    pca: Pca
    spreads: Array
    """The RMS of each parameter over all views."""
    turns: Array
    """`(n_turns, n_modes)`: the orthonormal directions in which turning moves the parameters."""
    width_weight: float = 1.0
    """How much widths count beside heights when a pose is fitted. A turn changes only widths."""

    def __post_init__(self) -> None:
        check_array("the mean shape", self.pca.mean, np.float64, self.pca.mean.size // 2 * 2)
        check_array("the spreads", self.spreads, np.float64, self.n_modes)
        check_array("the turns", self.turns, np.float64, None, self.n_modes)
        require(np.all(self.spreads > 0) and 0 < self.width_weight <= 1, "a weight is out of range")
        require(self.n_points >= 3, "a shape needs at least 3 points")
        require(
            np.abs(self.mean).max() < 2 and np.ptp(self.mean, axis=0).max() > 0.5,
            "the mean shape is not of unit size",
        )

    @classmethod
    def fit(cls, shapes: Array, *, share: float = 1.0, max_modes: int | None = None) -> Self:
        """Learn x = x̄ + Φb (Eq. 2): Procrustes alignment, then PCA (Cootes et al., 1995).

        Parameters
        ----------
        shapes : (n_shapes, n_points, 2) float array
            In pixels, each in any pose.
        share, max_modes
            See `Pca.fit`.

        Raises
        ------
        FacefitError
            If the shapes differ only in pose.
        """
        mean, aligned = procrustes(shapes)
        pca = Pca.fit(aligned.reshape(len(shapes), -1), share=share, max_modes=max_modes)
        # Around the Procrustes mean, no mode can be mistaken for a change of pose.
        return cls(replace(pca, mean=mean.ravel()), pca.sigmas, np.empty((0, pca.n_modes)))

    @classmethod
    def fit_views(cls, frontal: Array, shapes: Array, *, max_modes: int) -> Self:
        """Learn from `frontal` shapes first, and then what those leave of all `shapes`."""
        mean, _ = procrustes(frontal)
        near, every = (
            (align_to(mean, some, WIDTH_WEIGHT) - mean).reshape(len(some), -1)
            for some in (frontal, shapes)
        )
        first = Pca.of_factor(mean.ravel(), near, len(near), max_modes=N_FRONTAL_MODES)
        left = every - every @ first.modes.T @ first.modes
        further = Pca.of_factor(mean.ravel(), left, max_modes=max_modes - first.n_modes)
        modes = np.vstack([first.modes, further.modes])
        variances, params = np.square(near @ modes.T).mean(0) + 1e-12, every @ modes.T
        turns = Pca.of_factor(params[0], params, max_modes=N_TURNS).modes
        pca = replace(first, modes=modes, variances=variances)
        return cls(pca, np.sqrt(np.square(params).mean(0)), turns, WIDTH_WEIGHT)

    @property
    def mean(self) -> Points:
        """The mean shape, centred on the origin."""
        return self.pca.mean.reshape(-1, 2)

    @property
    def pose_directions(self) -> Array:
        """How scaling, turning and the two shifts move the mean shape, as `(4, 2 * n_points)`."""
        x, y = self.mean.T
        one, zero = np.ones_like(x), np.zeros_like(x)
        return (
            np.stack([(x, y), (-y, x), (one, zero), (zero, one)]).transpose(0, 2, 1).reshape(4, -1)
        )

    @property
    def n_points(self) -> int:
        """How many landmarks a shape has."""
        return self.pca.mean.size // 2

    @property
    def n_modes(self) -> int:
        """How many shape parameters there are."""
        return self.pca.n_modes

    def truncated(self, n_modes: int) -> Self:
        """The same model with only its first modes."""
        spreads, turns = self.spreads[:n_modes], self.turns[:0, :n_modes]
        return replace(self, pca=self.pca.truncated(n_modes), spreads=spreads, turns=turns)

    def instance(self, params: Array) -> Points:
        """Eq. 2, for one vector of parameters or a stack of them."""
        return self.pca.instance(params).reshape(*np.shape(params)[:-1], self.n_points, 2)

    def padded(self, params: Array) -> Array:
        """The first few parameters, followed by zeros for the other modes."""
        return np.concatenate([params, np.zeros(self.n_modes - len(params))])

    def project(self, shape: Points) -> Array:
        """Eq. 7, for one shape in the model's own frame or a stack of them."""
        return self.pca.project(shape.reshape(*shape.shape[:-2], -1))

    def pose_of(self, points: Points) -> Pose:
        """The pose that brings the mean shape nearest to `points`."""
        return Pose.of(*map(complex, poses_onto(self.mean, points, self.width_weight)))

    def params_of(self, points: Points) -> Array:
        """The parameters of shapes in any pose."""
        products = as_complex(points).dot(self._probes)
        return np.asarray((products[..., 1:] / products[..., :1]).real - self._mean_params)

    def view_of(self, params: Array) -> Array:
        """The parameters of the mean shape, turned as the shape with `params` is."""
        view: Array = params.dot(self.turns.T).dot(self.turns)
        view.setflags(write=False)
        return view

    @cached_property
    def _probes(self) -> Array:
        """What gives a shape's factor, then its projection on each mode once it is centred."""
        factors, _ = poses_onto(self.mean, as_points(np.eye(self.n_points)), self.width_weight)
        modes = as_complex(self.pca.modes.reshape(self.n_modes, self.n_points, 2)).conj()
        return np.column_stack([factors, modes.T - modes.mean(1)])

    @cached_property
    def _mean_params(self) -> Array:
        return np.asarray(self.pca.modes @ self.pca.mean)


def matching_rounds(
    model: ShapeModel, target: Points, *, limit: float = np.inf, tolerance: float = 1e-6
) -> Iterator[tuple[Pose, Array]]:
    """Yield the pose and b after each round of Eq. 5-7, with b held within `limit` sigmas."""
    bounds = limit * model.pca.sigmas
    params = np.zeros(model.n_modes)
    for _ in range(MAX_ROUNDS):
        pose = Pose.between(model.instance(params), target)  # Eq. 5
        local = pose.inverse().apply(target)  # Eq. 6
        previous, params = params, model.project(local).clip(-bounds, bounds)  # Eq. 7
        yield pose, params
        if np.linalg.norm(params - previous) < tolerance:
            break


def match_shape(
    model: ShapeModel, target: Points, *, limit: float = np.inf, tolerance: float = 1e-6
) -> tuple[Pose, Array]:
    """Find the pose T and the parameters b that minimise |Y − T(x̄ + Φb)|² (Eq. 5-7).

    From b = 0, it finds the best T for that b and the best b for that T, by turns.

    Parameters
    ----------
    model
        Gives x̄ and Φ.
    target : (n_points, 2) float array
        Y, in pixels.
    limit
        Each of b stays within this many standard deviations.
    tolerance
        It ends once b changes by less than this, in object sizes, or after `MAX_ROUNDS`.

    Returns
    -------
    pose : Pose
        T, which takes the model's frame to pixels.
    params : (n_modes,) float array
        b, in object sizes.
    """
    *_, last = matching_rounds(model, target, limit=limit, tolerance=tolerance)
    return last


def follow_pins(
    model: ShapeModel, points: Points, pinned: Array, targets: Points, *, give: float = 0.0
) -> Points:
    """Move the `pinned` landmarks to `targets`, and the others as the model says they would.

    This is the most probable change of shape, under the model's Gaussian, given the pins' moves.
    `give` adds bending that the model has not seen, by about that many object sizes.
    """
    pose = model.pose_of(points)
    # A fit errs in its later modes by more than their variance suggests, hence the square root.
    spreads = PIN_SHAPE * np.sqrt(model.pca.sigmas)
    directions = np.vstack([PIN_POSE * model.pose_directions, model.pca.modes * spreads[:, None]])
    if give:
        distances = np.linalg.norm(model.mean[:, None] - model.mean, axis=2)
        apart = np.abs(np.subtract.outer(*[np.arange(model.n_points)] * 2))
        # A point drags those near it, and most of all its neighbours in the scheme's order.
        bumps = np.exp(-np.square(distances / PIN_REACH)) * (0.25 + np.exp(-np.square(apart / 3)))
        bumps *= give / np.linalg.norm(bumps, axis=1, keepdims=True)
        directions = np.vstack([directions, np.kron(bumps, np.eye(2))])
    local = pose.inverse().apply(points)
    moves = (pose.inverse().apply(targets) - local[pinned]).ravel()
    seen = directions.reshape(len(directions), -1, 2)[:, pinned].reshape(len(directions), -1)
    weights = np.linalg.solve(seen.T @ seen + PIN_NOISE**2 * np.eye(len(moves)), moves)
    moved = pose.apply(local + (seen @ weights @ directions).reshape(-1, 2))
    moved[pinned] = targets
    return moved
