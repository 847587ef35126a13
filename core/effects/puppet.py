"""One tracked object, drawn with an effect."""

import cmath
from dataclasses import replace

import numpy as np

from ..geometry.box import Box
from ..geometry.patch import Patch
from ..geometry.pose import Pose
from ..model.face68 import INNER_LIPS, LEFT_EYE, RIGHT_EYE
from ..model.model import Model
from ..statistics.local_modes import MODE_OF_PARAM
from ..statistics.portrait import FRAME, Portrait
from ..statistics.synthesis import Synthesis
from ..statistics.texture import normalise
from ..support.arrays import Array
from .effect import PHOTO_SIZE, Effect, Mask, count_modes

MEMORY = 600
"""The object's resting shape and pose are their means over about this many frames."""
TEXTURE_CARICATURE = 0.3
"""Beyond the person, the texture is exaggerated by this share of what the shape is."""
PHOTO_TURN, PHOTO_MOVE, PHOTO_REACH = 0.7, 0.5, 0.12
"""A flat picture follows only a share of a turn or a move, and moves at most so many sizes."""
_LIP_PAIRS = tuple(zip(INNER_LIPS[1:4], INNER_LIPS[:4:-1], strict=True))


class Puppet:
    """Follows one track, since another face takes over only how this one departs from its rest."""

    def __init__(self, model: Model) -> None:
        self._model, self._n_frames = model, 0
        self._rest, self._rest_factor, self._rest_shift = np.zeros(model.shape.n_modes), 0j, 0j
        mesh = model.appearance.texture.mesh
        rings = (INNER_LIPS, LEFT_EYE, RIGHT_EYE) if model.is_face68 else ((),)
        self._mouth = replace(
            mesh, triangles=mesh.triangles[np.isin(mesh.triangles, rings[0]).all(1)]
        )
        self._openings = model.appearance.texture.within(*rings)
        self._keeping_gaps = _keeping_gaps(model)

    def draw(self, effect: Effect, seen: Synthesis, frame: Box) -> list[Patch]:
        """What to draw for the next frame, from the back. A photograph is fitted into `frame`."""
        shape, textures = self._model.shape, self._model.appearance.texture
        pose, params = shape.pose_of(seen.points), shape.params_of(seen.points)
        self._n_frames += 1
        rate = 1 / min(self._n_frames, MEMORY)
        self._rest += rate * (params - self._rest)
        self._rest_factor += rate * (pose.factor - self._rest_factor)
        self._rest_shift += rate * (pose.shift - self._rest_shift)
        if isinstance(effect.other, Portrait):
            return self._drive(effect.other, seen, pose, params, frame)
        texture = self._simplified(seen, effect.modes)
        if isinstance(effect.other, Mask):
            offset = shape.padded(effect.other.shape) - self._rest
            params = params + self._keeping_gaps @ (offset - shape.view_of(offset))
            worn, _ = normalise(textures.narrow.instance(effect.other.texture))
            texture = worn + self._openings * (texture - worn)  # the eyes and teeth stay one's own
        view, amount = shape.view_of(params), effect.caricature
        own = shape.padded((params - view)[: count_modes(self._model, effect.modes).shape])
        gain = np.float32(min(amount, 1 + TEXTURE_CARICATURE * (amount - 1)))
        picture = textures.picture(
            textures.pca.mean + gain * (texture - textures.pca.mean), seen.lighting
        )
        return [textures.warp_onto(picture, pose.apply(shape.instance(view + amount * own)))]

    def _simplified(self, seen: Synthesis, share: float) -> Array:
        if share == 1:
            return seen.modelled
        textures, counts = seen.model, count_modes(self._model, share)
        texture = textures.narrow.instance(seen.params[: counts.texture])
        if textures.local and seen.details is not None and counts.local:
            details = seen.details * (counts.local > MODE_OF_PARAM)
            texture += textures.local.instance(textures.mesh, details)
        return texture

    def _drive(
        self, photo: Portrait, seen: Synthesis, pose: Pose, params: Array, frame: Box
    ) -> list[Patch]:
        shape, textures = self._model.shape, seen.model
        own, movement = shape.params_of(photo.points), params - self._rest
        movement -= (1 - PHOTO_TURN) * shape.view_of(movement)
        driven = self._rest + movement + self._keeping_gaps @ (own - self._rest)
        bounds = Box.around(FRAME)
        scale = min(frame.width / bounds.width, frame.height / bounds.height)
        x, y = np.subtract(frame.centre, np.multiply(scale, bounds.centre)).tolist()
        move = PHOTO_MOVE * (pose.shift - self._rest_shift) / pose.scale
        move /= max(abs(move) / PHOTO_REACH, 1)
        lean = PHOTO_MOVE * cmath.phase(self._rest_factor / pose.factor)
        frame_pose = Pose(x, y, scale)
        head = frame_pose.after(Pose(move.real, move.imag, 1.0, lean))
        points = head.apply(shape.instance(driven))
        patches = [photo.moved(points, head, frame_pose, 2 * PHOTO_SIZE)]
        if len(self._mouth.triangles):  # a photograph may have no teeth to show
            rows, columns = Box.around(photo.points).slices(photo.pixels.shape)
            brightness = min(photo.pixels[rows, columns][::4, ::4].mean(), seen.lighting[0])
            picture = textures.picture(seen.modelled, (brightness, seen.lighting[1]))
            patches.append(Patch.warped(self._mouth, picture, points, PHOTO_SIZE, feather=0.005))
        return patches


def _keeping_gaps(model: Model) -> Array:
    """The matrix that takes the likeliest part out of a change of shape that moves lids or lips.

    With it, another face's eyes and mouth are just as open as the tracked one's.
    """
    pca = model.shape.pca
    pairs = np.array([*model.scheme.lids, *(_LIP_PAIRS if model.is_face68 else ())], int)
    upper, lower = pairs.reshape(-1, 2).T
    gaps = (pca.modes[:, 2 * lower + 1] - pca.modes[:, 2 * upper + 1]).T
    spread = gaps * pca.variances
    return np.asarray(np.eye(pca.n_modes) - spread.T @ np.linalg.pinv(spread @ gaps.T, 1e-4) @ gaps)
