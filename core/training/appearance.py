"""Training what is shown: the colour texture model, the combined model and the mean portrait."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..geometry.box import Box
from ..geometry.warp import WarpMesh
from ..model.scheme import Scheme
from ..statistics.combined import CombinedModel
from ..statistics.local_modes import LocalModes
from ..statistics.pca import Pca
from ..statistics.portrait import Portrait
from ..statistics.shape import ShapeModel
from ..statistics.texture import TextureModel, sample_colour
from ..support.arrays import Array
from .samples import Sample

SIZE = 160
"""The texture's longer side, in pixels."""
MAX_MODES = 32
SHARE = 0.9
"""The global modes stop at this share of the variance, and the local ones take the rest."""
PRIOR_WEIGHT = 0.3
"""How much of an earlier model's variation a new one keeps."""
PORTRAIT_SHARE, MIN_PORTRAITS = 0.1, 50
PORTRAIT_YAW = 15.0


def train_appearance(
    shape: ShapeModel,
    mesh: WarpMesh,
    samples: Sequence[Sample],
    scheme: Scheme | None = None,
    prior: TextureModel | None = None,
) -> CombinedModel:
    """Learn global and local modes.

    With a `prior` on the same mesh, its mean is kept and its modes are mixed in faintly. A few
    pictures of one object then give a model that still copes with a new pose or light.
    """
    order = scheme.mirror_order if scheme and scheme.mirror_pairs else None
    textures = np.empty((len(samples), 3 * len(mesh.inside)), np.float32)
    lightings = np.empty((len(samples), 2))
    for k, sample in enumerate(samples):
        textures[k], lightings[k] = sample_colour(mesh, sample.colour(), sample.points, order)
    pca = (
        _adapted(prior.pca, textures)
        if prior
        else Pca.fit(textures, share=SHARE, max_modes=MAX_MODES)
    )
    texture = TextureModel.of(mesh, pca, lightings)
    del pca
    params = texture.pca.project(textures)
    for residual, its_params in zip(textures, params, strict=True):
        residual -= texture.pca.instance(its_params)
    local = LocalModes.fit(mesh, textures, prior.local if prior else None, PRIOR_WEIGHT)
    texture = replace(texture, local=local, mirror_order=order)
    return CombinedModel.fit(
        texture, shape.params_of(np.array([s.points for s in samples])), params
    )


def _adapted(prior: Pca, textures: Array) -> Pca:
    """Modes about the prior's mean, so that the first one leads from there to these textures."""
    prior = prior.truncated(MAX_MODES)
    factor = np.vstack([textures, prior.modes])
    factor[: len(textures)] -= prior.mean
    factor[: len(textures)] /= np.sqrt(len(textures))
    factor[len(textures) :] *= PRIOR_WEIGHT * prior.sigmas[:, None]
    return Pca.of_factor(prior.mean, factor, max_modes=MAX_MODES)


def train_portrait(shape: ShapeModel, scheme: Scheme, samples: Sequence[Sample]) -> Portrait | None:
    """The mean of the frontal faces that stand out most from a dark background, for the demo.

    There is none of a set so small that its people could be recognised in it.
    """
    samples = [sample for sample in samples if abs(sample.yaw) < PORTRAIT_YAW]
    if (count := round(PORTRAIT_SHARE * len(samples))) < MIN_PORTRAITS:
        return None
    mesh = Portrait.mesh_around(shape.mean, scheme.contours, SIZE)
    mean = np.zeros((mesh.height, mesh.width, 3))
    for sample in sorted(samples, key=_contrast)[-count:]:
        points = sample.points
        mean += Portrait.cut(mesh, sample.colour(), points, shape.pose_of(points)).pixels / count
    return Portrait(cv2.convertScaleAbs(mean), mesh)


def _contrast(sample: Sample) -> float:
    grey = sample.grey()
    return float(grey[Box.around(sample.points).slices(grey.shape)].mean() - 1.3 * grey.mean())
