"""`aam-classic`: the Active Appearance Model of Cootes, Edwards and Taylor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid, check_size
from ..geometry.warp import WarpMesh
from ..statistics.combined import CombinedModel
from ..statistics.shape import ShapeModel
from ..statistics.texture import normalise
from ..support.arrays import Array, Points, check_array
from .trace import DEFAULT_OPTIONS, Fit, FitOptions, Step, TextureEvidence
from .views import N_POSE, pose_change

STEP_SHARES = (1.0, 0.5, 0.25, 0.125)
"""The values of k, in the order in which they are tried."""
MAX_STEPS = 8
NEIGHBOURHOOD = 0.1
"""Brightness and contrast are evened out over this share of the object's size."""
MIN_CONTRAST = 4.0


@dataclass(frozen=True, eq=False)
class AppearanceLevel:
    """A grey combined model at one size, with R: `(N_POSE + n_combined_modes, n_pixels)`."""

    size: int
    model: CombinedModel
    regression: Array

    def __post_init__(self) -> None:
        check_size(self.size)
        n_pixels = len(self.model.texture.mesh.inside)
        check_array("a grey texture", self.model.texture.pca.mean, np.float32, n_pixels)
        check_array("R", self.regression, np.float32, N_POSE + self.model.pca.n_modes, n_pixels)


class Estimate(NamedTuple):
    """The parameters p = (pose, c), with everything that follows from them."""

    fit: Fit
    c: Array
    sampled: Array
    modelled: Array
    energy: float


def sample_grey(mesh: WarpMesh, size: int, pyramid: Pyramid, points: Points, scale: float) -> Array:
    """g_s: the pixels under `points`, in the model's frame, normalised for brightness."""
    mask = mesh.mask.astype(np.float32)
    pixels = mesh.sample(*pyramid.view(points, scale / size)) * mask

    def around(values: Array) -> Array:
        return mesh.flatten(cv2.GaussianBlur(values, (0, 0), NEIGHBOURHOOD * size))

    weight = around(mask)
    mean = around(pixels) / weight
    variance = np.maximum(around(pixels * pixels) / weight - mean * mean, 0)
    return normalise((mesh.flatten(pixels) - mean) / (np.sqrt(variance) + MIN_CONTRAST))[0]


def estimate(
    shape: ShapeModel, size: int, model: CombinedModel, pyramid: Pyramid, pose: Pose, params: Array
) -> Estimate:
    """Sample the image under a shape and compare it with the model (Eq. 16).

    The texture part of c is projected from g_s (Eq. 13) instead of being predicted by R. On a face
    that the model has not seen, a predicted texture is so poor that E refuses good steps.
    """
    points = pose.apply(shape.instance(params))
    sampled = sample_grey(model.texture.mesh, size, pyramid, points, pose.scale)
    c = model.join(params, model.texture.pca.project(sampled))
    modelled = model.texture.pca.instance(model.split(c)[1])
    difference = sampled - modelled
    return Estimate(Fit(pose, params, points), c, sampled, modelled, float(difference @ difference))


class ClassicAam:
    """Predict a step from the texture's error, and take as much of it as lowers that error.

    At each level, from the coarsest, with the parameters p = (pose, c):

    1. Sample the image under the shape, and take δg = g_s − g_m (Eq. 16) and E = |δg|².
    2. Predict δp = R δg.
    3. Accept the first of p + k δp, for k = 1, ½, ¼ and ⅛, that lowers E.
    4. Repeat until none does.

    Parameters
    ----------
    shape
        Gives x̄ and Φ.
    levels
        The grey combined models and their R, from the coarsest.

    References
    ----------
    Cootes, Edwards and Taylor, "Active appearance models", 2001.
    """

    reach = 4.0

    def __init__(self, shape: ShapeModel, levels: Sequence[AppearanceLevel]) -> None:
        self._shape, self._levels = shape, levels
        self.n_modes = max((level.model.n_shape_modes for level in levels), default=0)
        self.sizes = tuple(level.size for level in levels)

    def fit(
        self,
        pyramid: Pyramid,
        start: Pose,
        options: FitOptions = DEFAULT_OPTIONS,
        trace: list[Step] | None = None,
    ) -> Fit:
        fit = Fit(start, np.zeros(self._shape.n_modes), start.apply(self._shape.mean))
        for index, level in enumerate(self._levels):
            if not options.uses(index):
                continue
            current = estimate(self._shape, level.size, level.model, pyramid, fit.pose, fit.params)
            if trace is not None:
                trace.append(_step(index, level, current, 0.0, accepted=True))
            for _ in range(options.max_steps or MAX_STEPS):
                step = level.regression @ (current.sampled - current.modelled)  # δp = R δg
                for k in STEP_SHARES:
                    candidate = self._moved(level, pyramid, current, k * step, options)
                    accepted = candidate.energy < current.energy
                    if trace is not None:
                        trace.append(_step(index, level, candidate, k, accepted=accepted))
                    if accepted:
                        current = candidate
                        break
                else:
                    break  # no k lowers E
            fit = current.fit
        return fit

    def propose(self, pyramid: Pyramid, pose: Pose, params: Array, level: int) -> Fit:
        trained = self._levels[level]
        current = estimate(self._shape, trained.size, trained.model, pyramid, pose, params)
        step = trained.regression @ (current.sampled - current.modelled)
        return self._moved(trained, pyramid, current, step, DEFAULT_OPTIONS).fit

    def _moved(
        self,
        level: AppearanceLevel,
        pyramid: Pyramid,
        current: Estimate,
        step: Array,
        options: FitOptions,
    ) -> Estimate:
        """The estimate at p + step."""
        pose = current.fit.pose.after(pose_change(step))
        params, _ = level.model.split(current.c + step[N_POSE:])
        params = self._shape.padded(params[: options.n_modes])
        return estimate(self._shape, level.size, level.model, pyramid, pose, params)


def _step(index: int, level: AppearanceLevel, tried: Estimate, k: float, *, accepted: bool) -> Step:
    show = level.model.texture.picture
    pictures = show(tried.sampled), show(tried.modelled), show(tried.sampled - tried.modelled)
    return Step(index, tried.fit, TextureEvidence(*pictures, tried.energy, k), accepted)
