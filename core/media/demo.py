"""The demo: faces that the model itself draws, so that their true landmarks are known."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from ..geometry.patch import Patch
from ..geometry.pose import Pose
from ..model.face68 import FACE68, INNER_LIPS
from ..model.model import Model
from ..statistics.portrait import Portrait
from ..statistics.shape import follow_pins
from ..statistics.texture import TextureModel
from ..support.arrays import Array, Image, Points
from ..support.frame import Frame
from .sources import Source, SourceKind

WIDTH, HEIGHT = 640, 480
SECONDS = 12
SIZE = 200
"""The object's size in the middle of its movement."""
TURN, TURN_BEGINS = 0.45, 4.0
"""How far the head turns, as a share of a side view, and from which second on."""
N_PEOPLE, N_PICTURES = 6, 12
_BACKDROP = (19, 16, 14)
FEATHER = 0.045
SHADE = (0.35, 0.6), (1.0, 0.55)
"""Heights down the portrait, and the light around the face at each. This sets the jaw off."""
MOUTH_SHADOW = 1.8
LIGHT_CELLS = 10
"""The portrait's light is matched to the texture's on a grid of this many cells a side."""


def render(
    model: Model, points: Points, texture: Array, size: tuple[int, int] = (WIDTH, HEIGHT)
) -> Image:
    """A picture of the model's `texture` on a shape. A face gets the mean hair and neck."""
    image = np.tile(np.full((size[0], 3), _BACKDROP, np.uint8), (size[1], 1, 1))
    textures = model.appearance.texture
    picture = textures.picture(texture)
    if model.portrait is None:
        Patch.warped(textures.mesh, picture, points, max(size)).paste(image)
        return image
    portrait = replace(model.portrait, pixels=_wearing(model.portrait, textures, picture))
    pose = model.shape.pose_of(points)
    patch = portrait.moved(points, pose, pose, 2 * max(size))
    glow = cv2.warpAffine(patch.pixels, patch.pose.matrix(), size)
    return np.asarray(cv2.add(image, cv2.cvtColor(glow, cv2.COLOR_BGRA2BGR)))


def _wearing(portrait: Portrait, textures: TextureModel, picture: Image) -> Image:
    """The portrait with another face, lit as that face is, and fading to black all around."""
    face = Patch.warped(textures.mesh, picture, portrait.points, WIDTH, FEATHER)
    size = portrait.pixels.shape[1::-1]
    pixels = portrait.pixels.copy()
    face.paste(pixels)
    before, after = (
        cv2.resize(image[::8, ::8], (LIGHT_CELLS,) * 2, interpolation=cv2.INTER_AREA)
        for image in (portrait.pixels, pixels)
    )
    # Only the face differs between the two, so a blur carries its change of light outwards.
    differs = (before != after).any(2, keepdims=True).astype(np.float32)
    old, new = (cv2.GaussianBlur(a * differs, (0, 0), 0.8) + 0.1 for a in (before, after))
    shade = np.interp(np.linspace(0, 1, LIGHT_CELLS), *SHADE).astype(np.float32)[:, None, None]
    pixels = cv2.multiply(portrait.pixels, cv2.resize(shade * new / old, size), dtype=cv2.CV_8U)
    face.paste(pixels)
    return cv2.multiply(pixels, _vignette(size), dtype=cv2.CV_8U)


@cache
def _vignette(size: tuple[int, int]) -> Image:
    x, y = np.meshgrid(np.linspace(-1, 1, size[0]), np.linspace(-1, 1, size[1]))
    light = ((0.99 - np.hypot(1.22 * x, y - 0.04)) / 0.58).clip(0, 1)
    return np.dstack([light**2 * (3 - 2 * light)] * 3).astype(np.float32)


def _expression(model: Model, shape: Points, *, blink: float, jaw: float) -> Points:
    """Close the lids and open the mouth of a 68-point face."""
    if not model.is_face68:
        return shape
    upper_lip, lower_lip = list(INNER_LIPS[1:4]), list(INNER_LIPS[:4:-1])
    targets = np.vstack([shape[upper_lip], shape[upper_lip] + (0, 0.012 + 0.075 * jaw)])
    shape = follow_pins(model.shape, shape, np.array(upper_lip + lower_lip), targets)
    upper, lower = np.array(FACE68.lids).T
    shape[upper] += 0.9 * blink * (shape[lower] - shape[upper])
    return shape


def _turn(seconds: float) -> float:
    """From -1 to 1: one look to each side, which begins and ends at rest."""
    phase = 2 * np.pi * np.clip((seconds - TURN_BEGINS) / (SECONDS - TURN_BEGINS), 0, 1)
    return float(np.sin(phase) * (1 - np.cos(phase)) / 1.3)


def _turned(model: Model, amount: float) -> Array:
    """The shape parameters on the parabola through the front view and both side views."""
    if len(model.side_views) != 2:
        return np.zeros(model.shape.n_modes)
    (one, other), share = (view.params for view in model.side_views), TURN * amount
    return np.asarray(share * (one - other) / 2 + share**2 * (one + other) / 2)


class Demo(Source):
    """A synthetic face that moves, turns, talks and blinks. It ends where it began."""

    kind = SourceKind.DEMO

    def __init__(self, model: Model) -> None:
        super().__init__("Demo")
        self.n_frames = round(SECONDS * self.rate)
        self._model, self._index = model, 0
        self._mouth = model.appearance.texture.within(INNER_LIPS if model.is_face68 else ())

    def truth(self, index: int) -> tuple[Points, Array]:
        """The true landmarks and the texture of a frame."""
        model, seconds = self._model, index / self.rate
        wave = np.sin(2 * np.pi * seconds / SECONDS * np.arange(8))
        sigmas = model.appearance.pca.sigmas[:4]
        c = (
            np.array([0.5 * wave[2], 0.3 * wave[3], 0.3 * wave[1], 0.3 * wave[4]])[: len(sigmas)]
            * sigmas
        )
        shape_params, texture_params = model.appearance.split(c)
        blink = float(np.exp(-(((seconds % 3 - 2) / 0.09) ** 2)))
        shape_params, turn = model.shape.padded(shape_params), _turn(seconds)
        shape_params += _turned(model, turn) - abs(turn) * model.shape.view_of(shape_params)
        jaw = max(wave[5], 0) ** 2
        shape = _expression(model, model.shape.instance(shape_params), blink=blink, jaw=jaw)
        pose = Pose(
            WIDTH / 2 + 70 * wave[1],
            HEIGHT * 0.53 + 18 * wave[2],
            SIZE * (1 + 0.1 * wave[3]),
            0.16 * wave[2],
        )
        texture = model.appearance.texture.pca.instance(texture_params)
        return pose.apply(shape), texture - np.float32(MOUTH_SHADOW * jaw) * self._mouth

    def read(self) -> Frame | None:
        if self._index >= SECONDS * self.rate:
            return None
        index, self._index = self._index, self._index + 1
        return Frame(
            render(self._model, *self.truth(index)), index, index / self.rate, synthetic=True
        )

    def seek(self, index: int) -> None:
        self._index = index


def synthetic_people(
    model: Model, n_people: int = N_PEOPLE, n_pictures: int = N_PICTURES, seed: int = 0
) -> Iterator[tuple[str, Image, Points]]:
    """Labelled pictures, with true landmarks. People differ in the model's later modes, and each
    one's pictures in the first few, as pose and light outweigh identity in real photographs."""
    rng, appearance = np.random.default_rng(seed), model.appearance
    sigmas = appearance.pca.sigmas
    major = np.arange(len(sigmas)) < min(4, len(sigmas) // 2)
    for person in range(n_people):
        identity = rng.normal(0, np.where(major, 0.15, 0.6))
        for _ in range(n_pictures):
            c = (identity + rng.normal(0, np.where(major, 0.7, 0.3))) * sigmas
            shape_params, texture_params = appearance.split(c)
            pose = Pose(
                rng.normal(160, 6), rng.normal(160, 6), rng.uniform(130, 150), rng.normal(0, 0.08)
            )
            points = pose.apply(model.shape.instance(shape_params))
            image = render(
                model, points, appearance.texture.pca.instance(texture_params), (320, 320)
            )
            yield f"synthetic {person + 1}", image, points
