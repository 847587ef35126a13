"""\"Learn my face\": texture and combined models of one person, from a few seconds of video.

A plain PCA of so few frames explains little of any later pose. So the covariance is widened. The
general model's modes, mirror images, small shifts and changes of light are added faintly, and each
main mode may also act on one neighbourhood of the face alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..geometry.warp import WarpMesh
from ..model.model import Model
from ..statistics.combined import CombinedModel
from ..statistics.pca import Pca
from ..statistics.synthesis import Synthesis
from ..statistics.texture import TextureModel
from ..support.arrays import Array
from ..support.errors import require

MIN_FRAMES = 15
MAX_MODES = 420
GENERAL_WEIGHT = 0.7
MIRROR_WEIGHT = 0.4
SHIFT_WEIGHT = 0.5
LIGHT_WEIGHT = 0.05
WHOLE_WEIGHT = 0.6
N_LOCAL_MODES = 40
N_WINDOWS = 5
"""Neighbourhoods along each side of the texture."""


def personalise(model: Model, seen: Sequence[Synthesis]) -> Model:
    """The same model, with the appearance of the one object in `seen`."""
    require(len(seen) >= MIN_FRAMES, f"learning a face takes at least {MIN_FRAMES} frames")
    general, textures = model.appearance.texture, np.array([s.sampled for s in seen])
    mean = textures.mean(0)
    own = (textures - mean) / np.float32(np.sqrt(len(seen)))
    borrowed = [GENERAL_WEIGHT * _factor(general.pca), _disturbances(general, mean)]
    if model.scheme.mirror_pairs:
        borrowed.append(MIRROR_WEIGHT * _moved(general, own, lambda grid: grid[:, ::-1]))
    whole = _factor(Pca.of_factor(mean, np.vstack([own, *borrowed])))
    pca = Pca.of_factor(mean, _localised(whole, general.mesh), max_modes=MAX_MODES)
    texture = TextureModel.of(general.mesh, pca, [s.lighting for s in seen])
    shape_params = model.shape.params_of(np.array([s.points for s in seen]))
    appearance = CombinedModel.fit(texture, shape_params, pca.project(textures))
    return replace(model, appearance=appearance, card=replace(model.card, personal=True))


def _factor(pca: Pca) -> Array:
    """F, where the covariance is FᵀF."""
    return np.asarray(pca.modes * pca.sigmas[:, None], np.float32)


def _moved(model: TextureModel, textures: Array, move: Callable[[Array], Array]) -> Array:
    """Colour textures, with their pixels rearranged as `move` rearranges a picture."""
    sources = model.mesh.flatten(move(model.nearest))
    return textures.reshape(len(textures), -1, 3)[:, sources].reshape(textures.shape)


def _disturbances(model: TextureModel, mean: Array) -> Array:
    """How the mean texture changes when a fit is a pixel off, or when the light changes."""
    rolls = (partial(np.roll, shift=step, axis=axis) for axis in (0, 1) for step in (-1, 1))
    shifts = [_moved(model, mean[None], roll)[0] - mean for roll in rolls]
    channels = LIGHT_WEIGHT * np.tile(np.eye(3, dtype=np.float32), len(mean) // 3)
    return np.vstack([SHIFT_WEIGHT * np.array(shifts), channels, channels * mean])


def _localised(whole: Array, mesh: WarpMesh) -> Array:
    """The rows of a factor, followed by its first rows within each neighbourhood."""
    main, windows = whole[:N_LOCAL_MODES], _windows(mesh)
    rows = np.empty((len(whole) + len(windows) * len(main), whole.shape[1]), np.float32)
    np.multiply(whole, WHOLE_WEIGHT, out=rows[: len(whole)])
    np.multiply(main, windows[:, None], out=rows[len(whole) :].reshape(len(windows), *main.shape))
    return rows


def _windows(mesh: WarpMesh) -> Array:
    """Smooth weights over a colour texture, one row for each neighbourhood. They sum to 1."""
    pixels = np.argwhere(mesh.mask) / (mesh.height, mesh.width)
    ticks = (np.arange(N_WINDOWS) + 0.5) / N_WINDOWS
    centres = np.stack(np.meshgrid(ticks, ticks), -1).reshape(-1, 1, 2)
    weights = np.exp(-2 * np.square((pixels - centres) * N_WINDOWS).sum(2))
    return np.asarray((weights / weights.sum(0)).repeat(3, axis=1), np.float32)
