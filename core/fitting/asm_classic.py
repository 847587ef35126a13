"""`asm-classic`: the Active Shape Model of Cootes and Taylor, with grey-level profiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid, check_size
from ..statistics.shape import ShapeModel, match_shape
from ..support.arrays import Array, Points, check_array
from ..support.errors import require
from .trace import DEFAULT_OPTIONS, Fit, FitOptions, ProfileEvidence, Step

PROFILE = 13
"""Samples in a profile."""
SEARCH = 2
"""Places tried on each side of a landmark."""
LIMIT = 2.5
"""b stays within this many standard deviations."""
MAX_STEPS = 12
SETTLED_SHARE = 0.9
"""A level ends when this share of the landmarks is best within half the search."""


@dataclass(frozen=True, eq=False)
class ProfileLevel:
    """The mean and the inverse covariance of each landmark's profile, at one size."""

    size: int
    n_modes: int
    means: Array
    precisions: Array

    def __post_init__(self) -> None:
        check_size(self.size)
        require(self.n_modes > 0, "a level has no modes")
        check_array("the profiles", self.means, np.float32, None, PROFILE)
        check_array(
            "the precisions", self.precisions, np.float32, len(self.means), PROFILE, PROFILE
        )


def normals(points: Points, neighbours: Array) -> Points:
    """Unit vectors across the contour. A point on no contour looks away from the centre."""
    along = points[neighbours[:, 1]] - points[neighbours[:, 0]]
    alone = (neighbours[:, 0] == neighbours[:, 1])[:, None]
    across = np.where(alone, points - points.mean(0), along[:, ::-1] * (1, -1))
    return np.asarray(across / (np.linalg.norm(across, axis=1, keepdims=True) + 1e-12))


def sample_profiles(pyramid: Pyramid, points: Points, strides: Points, search: int) -> Array:
    """`(n_points, 2 * search + 1, PROFILE)` normalised derivatives along each point's stride."""
    offsets = np.arange(PROFILE + 2 * search + 1) - (PROFILE / 2 + search)
    lines = points[:, None] + offsets[:, None] * strides[:, None]
    image, lines = pyramid.view(lines, float(np.linalg.norm(strides, axis=1).max()))
    xs, ys = lines.astype(np.float32).transpose(2, 0, 1)
    grey = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    profiles = sliding_window_view(np.diff(grey.astype(np.float32)), PROFILE, axis=1)
    return np.asarray(profiles / (np.abs(profiles).sum(2, keepdims=True) + 1))


class ClassicAsm:
    """Search along each normal, then let the shape model constrain the result; repeat.

    At each level, from the coarsest:

    1. Move each landmark along its normal to where the profile g has the least Mahalanobis
       distance (g − ḡ)ᵀ S⁻¹ (g − ḡ) from those of training.
    2. Match the model to the moved points (Eq. 5-7), with b within `LIMIT` standard deviations.
    3. Repeat until `SETTLED_SHARE` of the landmarks hardly move.

    Parameters
    ----------
    shape
        Gives x̄ and Φ.
    neighbours : (n_points, 2) int array
        The point before and after each on its contour, which fix its normal.
    levels
        The trained ḡ and S⁻¹, from the coarsest.

    References
    ----------
    Cootes, Taylor, Cooper and Graham, "Active shape models: their training and application", 1995.
    """

    reach = 1.5 * SEARCH

    def __init__(
        self, shape: ShapeModel, neighbours: Array, levels: Sequence[ProfileLevel]
    ) -> None:
        self._shape, self._neighbours, self._levels = shape, neighbours, levels
        self.n_modes = max((level.n_modes for level in levels), default=0)
        self.sizes = tuple(level.size for level in levels)

    def fit(
        self,
        pyramid: Pyramid,
        start: Pose,
        options: FitOptions = DEFAULT_OPTIONS,
        trace: list[Step] | None = None,
    ) -> Fit:
        fit = Fit(start, np.zeros(self._shape.n_modes), start.apply(self._shape.mean))  # Eq. 15
        for index, level in enumerate(self._levels):
            if not options.uses(index):
                continue
            for _ in range(options.max_steps or MAX_STEPS):
                fit, evidence = self._iterate(pyramid, fit, level, options.modes(level.n_modes))
                if trace is not None:
                    trace.append(Step(index, fit, evidence))
                # 3. Repeat until convergence.
                if np.mean(np.abs(evidence.moves) <= SEARCH / 2) >= SETTLED_SHARE:
                    break
        return fit

    def propose(self, pyramid: Pyramid, pose: Pose, params: Array, level: int) -> Fit:
        fit = Fit(pose, params, pose.apply(self._shape.instance(params)))
        trained = self._levels[level]
        return self._iterate(pyramid, fit, trained, trained.n_modes)[0]

    def _iterate(
        self, pyramid: Pyramid, fit: Fit, level: ProfileLevel, n_modes: int
    ) -> tuple[Fit, ProfileEvidence]:
        # 1. Find the best place for each landmark.
        strides = normals(fit.points, self._neighbours) * fit.pose.scale / level.size
        profiles = sample_profiles(pyramid, fit.points, strides, SEARCH)
        deviations = profiles - level.means[:, None]
        costs = ((deviations @ level.precisions) * deviations).sum(2)  # Mahalanobis distances
        moves = costs.argmin(1) - SEARCH
        proposed = fit.points + moves[:, None] * strides
        # 2. Update the pose and b to fit the new points.
        model = self._shape.truncated(n_modes)
        pose, params = match_shape(model, proposed, limit=LIMIT, tolerance=1e-3)
        matched = Fit(pose, self._shape.padded(params), pose.apply(model.instance(params)))
        return matched, ProfileEvidence(
            fit.points, strides, profiles, level.means, costs, moves, proposed
        )
