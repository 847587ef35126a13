"""What the user asks to see in place of the plain synthesized face."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..detection.building import build_detector
from ..fitting.methods import DEFAULT_METHOD
from ..geometry.box import Box
from ..geometry.pyramid import shrunk_region
from ..media.images import read_image
from ..model.model import Model
from ..statistics.local_modes import MODE_OF_PARAM, N_MODES
from ..statistics.portrait import Portrait
from ..support.arrays import Array
from ..support.errors import require
from ..tracking.stills import fit_picture

MAX_CARICATURE = 3.0
GLOBAL_SHARE = 0.7
"""The first part of the slider of modes, which adds global modes. The rest adds local ones."""
PHOTO_SIZE = 220
"""A photograph's object is kept at this many pixels."""
RANDOM_SPREAD = 0.7
N_LIGHT_MODES, LIGHT_SHARE = 8, 0.35
"""The first texture modes are the light and its colour. A random face gets only a share of them."""


class Mask(NamedTuple):
    """A face to wear: the parameters of its shape, and of its texture's global modes."""

    shape: Array
    texture: Array

    @classmethod
    def random(cls, model: Model) -> Mask:
        """A draw from the combined model."""
        sigmas = RANDOM_SPREAD * model.appearance.pca.sigmas
        shape, texture = model.appearance.split(np.random.default_rng().normal(0, sigmas))
        texture[:N_LIGHT_MODES] *= LIGHT_SHARE
        return cls(shape, texture)


@dataclass(frozen=True, eq=False)
class Effect:
    """The default leaves a face as the model reconstructs it."""

    modes: float = 1.0
    """From 0, the mean face, to 1, every mode. See `count_modes`."""
    caricature: float = 1.0
    """How far from the mean face: 0 is the mean, and 1 is the person."""
    other: Mask | Portrait | None = None
    """A face to wear, or a photograph to drive."""

    @property
    def is_plain(self) -> bool:
        """Whether it changes nothing."""
        return self.modes == self.caricature == 1 and self.other is None


class ModeCounts(NamedTuple):
    """How many modes of each kind are in use."""

    shape: int
    texture: int
    local: int
    """How many local modes each window of the texture has."""
    total: int


def count_modes(model: Model, share: float) -> ModeCounts:
    """The modes that `Effect.modes` stands for. The first few, which matter most, come slowly."""
    texture, local = model.appearance.texture.pca, model.appearance.texture.local
    whole = min(share / (GLOBAL_SHARE if local else 1), 1) ** 2
    n_shape, n_texture = (round(whole * pca.n_modes) for pca in (model.shape.pca, texture))
    n_local = round(N_MODES * max((share - GLOBAL_SHARE) / (1 - GLOBAL_SHARE), 0) ** 1.5)
    n_details = len(local.corners) * int(np.sum(n_local > MODE_OF_PARAM)) if local else 0
    return ModeCounts(n_shape, n_texture, n_local, n_shape + n_texture + n_details)


def open_photo(model: Model, path: Path) -> Portrait:
    """The largest object of a picture file, ready to be driven."""
    image = read_image(path)
    found = fit_picture(model, DEFAULT_METHOD, image, build_detector(model))
    require(found, f"{path}: nothing was found in this photograph")
    pose, params, points = found[0].fit
    box = Box(pose.x, pose.y, 0, 0).grown(2 * pose.scale)
    region, to_region = shrunk_region(image, box, PHOTO_SIZE / pose.scale)
    mesh = Portrait.mesh_around(model.shape.instance(params), model.scheme.contours, PHOTO_SIZE)
    return Portrait.cut(mesh, region, to_region.apply(points), to_region.after(pose))
