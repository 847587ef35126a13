"""The demo: faces that the model itself draws, so that their true landmarks are known."""

from collections.abc import Iterator

import cv2
import numpy as np

from ..geometry.pose import Pose
from ..model.face68 import FACE68, INNER_LIPS
from ..model.model import Model
from ..statistics.shape import follow_pins
from ..support.arrays import Array, Image, Points
from ..support.frame import Frame
from .sources import Source, SourceKind

WIDTH, HEIGHT = 640, 480
SECONDS = 12
SIZE = 200
"""The object's size in the middle of its movement."""
TURN, TURN_BEGINS = 0.62, 4.0
"""How far the head turns, as a share of a side view, and from which second on."""
N_PEOPLE, N_PICTURES = 6, 12
_BACKDROP = np.array(
    [[(150, 128, 112), (170, 150, 132)], [(104, 84, 70), (126, 104, 88)]], np.uint8
)
_HAIR, _SHIRT = (38, 44, 58), (96, 72, 44)


def render(
    model: Model, points: Points, texture: Array, size: tuple[int, int] = (WIDTH, HEIGHT)
) -> Image:
    """A picture of the model's `texture` on a shape. A face gets a plain head and shoulders."""
    image = cv2.resize(_BACKDROP, size, interpolation=cv2.INTER_LINEAR)
    textures = model.appearance.texture
    picture = textures.picture(texture)
    if model.is_face68:
        skin = np.median(picture[textures.mesh.mask][:, :3], axis=0)
        _draw_bust(image, points, model.shape.pose_of(points), skin)
    patch = textures.warp_onto(picture, points)
    layer = cv2.warpAffine(patch.pixels, patch.pose.matrix(), size)
    x, y, width, height = cv2.boundingRect(layer[..., 3].copy())
    if width:
        region = np.s_[y : y + height, x : x + width]
        inside = (layer[region][..., 3] == 255).astype(np.float32)
        weight = cv2.blur(inside, (5, 5), borderType=cv2.BORDER_CONSTANT) ** 2 * inside
        image[region] = cv2.blendLinear(layer[region][..., :3], image[region], weight, 1 - weight)
    return image


def _draw_bust(image: Image, points: Points, pose: Pose, skin: Array) -> None:
    def fill(outline: Points, colour: tuple[int, ...] | Array) -> None:
        cv2.fillPoly(
            image,
            [np.rint(outline * 16).astype(np.int32)],
            np.asarray(colour).tolist(),
            cv2.LINE_AA,
            4,
        )

    turn = np.linspace(0, 2 * np.pi, 48)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    ears = points[[0, 16]].mean(0) - pose.apply(np.array([[0.0, -0.25]]))[0]
    body = Pose(pose.x + ears[0] / 2, pose.y, pose.scale, pose.angle / 4)
    fill(body.apply(circle * (1.2, 0.8) + (0, 1.42)), _SHIRT)
    fill(body.apply(circle * (0.31, 0.42) + (0, 0.4)), skin * 0.72)
    upright = pose.inverse().apply(points)
    left, right = upright[:, 0].min(), upright[:, 0].max()
    half, level = (right - left) / 2, upright[[0, 16], 1].mean()
    skull = pose.after(Pose(left + half, level))
    fill(skull.apply(circle * (half + 0.06, 0.52) + (0, -0.15)), _HAIR)
    head = np.vstack([points, skull.apply(circle[:24] * (half, -0.46))])
    fill(cv2.convexHull(head.astype(np.float32))[:, 0], skin * 0.97)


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

    def truth(self, index: int) -> tuple[Points, Array]:
        """The true landmarks and the texture of a frame."""
        model, seconds = self._model, index / self.rate
        wave = np.sin(2 * np.pi * seconds / SECONDS * np.arange(8))
        sigmas = model.appearance.pca.sigmas[:4]
        c = (
            np.array([0.9 * wave[2], 0.5 * wave[3], 0.5 * wave[1], 0.4 * wave[4]])[: len(sigmas)]
            * sigmas
        )
        shape_params, texture_params = model.appearance.split(c)
        blink = float(np.exp(-(((seconds % 3 - 2) / 0.09) ** 2)))
        shape_params, turn = model.shape.padded(shape_params), _turn(seconds)
        shape_params += _turned(model, turn) - abs(turn) * model.shape.view_of(shape_params)
        shape = _expression(
            model, model.shape.instance(shape_params), blink=blink, jaw=max(wave[5], 0) ** 2
        )
        pose = Pose(
            WIDTH / 2 + 70 * wave[1],
            HEIGHT * 0.53 + 18 * wave[2],
            SIZE * (1 + 0.1 * wave[3]),
            0.16 * wave[2],
        )
        return pose.apply(shape), model.appearance.texture.pca.instance(texture_params)

    def read(self) -> Frame | None:
        """See `Source`."""
        if self._index >= SECONDS * self.rate:
            return None
        index, self._index = self._index, self._index + 1
        return Frame(
            render(self._model, *self.truth(index)), index, index / self.rate, synthetic=True
        )

    def seek(self, index: int) -> None:
        """See `Source`."""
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
