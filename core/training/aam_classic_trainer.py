"""Training `aam-classic`: a combined model, and R by least squares from known displacements."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import ssyrk

from ..fitting.aam_classic import AppearanceLevel, estimate, sample_grey
from ..fitting.views import N_POSE, pose_change
from ..geometry.warp import WarpMesh
from ..statistics.combined import CombinedModel
from ..statistics.pca import Pca
from ..statistics.shape import ShapeModel
from ..statistics.texture import TextureModel
from ..support.arrays import Array
from .augment import Variant


class LevelPlan(NamedTuple):
    """What a level holds, and how far from the truth it learns to start."""

    size: int
    n_shape_modes: int
    n_texture_modes: int
    pose_spread: float
    """How far training displaces the pose, in object sizes."""
    shape_spread: float
    """How far training displaces the shape parameters, in standard deviations."""


GENERAL = (
    LevelPlan(24, 8, 10, 0.07, 0.9),
    LevelPlan(40, 15, 30, 0.03, 0.5),
    LevelPlan(64, 20, 80, 0.014, 0.3),
)
PERSONAL = (
    LevelPlan(24, 12, 8, 0.06, 0.6),
    LevelPlan(40, 25, 20, 0.025, 0.35),
    LevelPlan(56, 35, 30, 0.01, 0.15),
)
"""One person has few textures, and leaves so little unexplained that finer shape can be read."""
RIDGE = 1.0
CHUNK = 250
MAX_TEXTURES = 2000


def train_aam_classic(
    shape: ShapeModel,
    triangles: Array,
    variants: Sequence[Variant],
    n_displacements: int,
    rng: Generator,
    tick: Callable[[float], None],
    plans: Sequence[LevelPlan] = GENERAL,
) -> tuple[AppearanceLevel, ...]:
    """Train each level on its own."""
    levels: list[AppearanceLevel] = []
    for size, n_shape_modes, n_texture_modes, *spreads in plans:
        model = _combined_model(
            shape,
            WarpMesh.around(shape.mean, triangles, size),
            size,
            variants[:MAX_TEXTURES],
            n_shape_modes,
            n_texture_modes,
        )
        n_pixels = len(model.texture.mesh.inside)
        gram = np.zeros((n_pixels, n_pixels), np.float32, order="F")
        moments = np.zeros((n_pixels, N_POSE + model.pca.n_modes), np.float32)
        for done in range(0, n_displacements, CHUNK):
            tick((len(levels) + done / n_displacements) / len(plans))
            pairs = [
                _displace(shape, size, model, variants[k % len(variants)], k, spreads, rng)
                for k in range(done, done + CHUNK)
            ]
            differences, steps = (np.array(part, np.float32) for part in zip(*pairs, strict=True))
            gram = ssyrk(1.0, differences.T, 1.0, gram, overwrite_c=True)  # its upper half
            moments += differences.T @ steps
        gram[np.diag_indices(n_pixels)] += RIDGE * gram.diagonal().mean() + 1e-3
        regression = cho_solve(
            cho_factor(gram, overwrite_a=True, check_finite=False), moments, check_finite=False
        ).T
        del gram
        levels.append(AppearanceLevel(size, model, np.ascontiguousarray(regression, np.float32)))
    return tuple(levels)


def _combined_model(
    shape: ShapeModel,
    mesh: WarpMesh,
    size: int,
    variants: Sequence[Variant],
    n_shape_modes: int,
    n_texture_modes: int,
) -> CombinedModel:
    textures = np.array(
        [
            sample_grey(mesh, size, v.pyramid, v.points, shape.pose_of(v.points).scale)
            for v in variants
        ]
    )
    texture = TextureModel.of(mesh, Pca.fit(textures, share=0.9, max_modes=n_texture_modes))
    shape_params = shape.params_of(np.array([variant.points for variant in variants]))
    return CombinedModel.fit(
        texture, shape_params[:, :n_shape_modes], texture.pca.project(textures)
    )


def _displace(
    shape: ShapeModel,
    size: int,
    model: CombinedModel,
    variant: Variant,
    k: int,
    spreads: Sequence[float],
    rng: Generator,
) -> tuple[Array, Array]:
    """δg at a displaced p, and the δp that leads back.

    The parameters take turns at a large displacement, either way. The others get small random ones,
    since in a real fit they are never exactly right.
    """
    n_modes = model.n_shape_modes
    amounts = rng.normal(0, 0.7, N_POSE + n_modes)
    amounts[k % len(amounts)] = rng.choice((-2, -1, 1, 2))
    amounts *= np.r_[np.full(N_POSE, spreads[0]), spreads[1] * shape.pca.sigmas[:n_modes]]
    true_pose = shape.pose_of(variant.points)
    true_params = shape.params_of(variant.points)[:n_modes]
    pose = true_pose.after(pose_change(amounts).inverse())
    displaced = estimate(shape, size, model, variant.pyramid, pose, true_params - amounts[N_POSE:])
    true_c = model.join(true_params, model.split(displaced.c)[1])
    return displaced.sampled - displaced.modelled, np.r_[amounts[:N_POSE], true_c - displaced.c]
