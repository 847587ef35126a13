"""Eyes whose iris is known, since it is painted between the real lids of an annotated face."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ..fitting.iris import FACE_SIZE
from ..geometry.pose import Pose, as_complex
from ..support.arrays import Array, Image, Points

ZOOM = 1.6
"""Eyes are painted at this many times the resolution at which they are searched."""
SIDES = 88, 64
CENTRE = complex(*SIDES) / 2
_Y, _X = np.indices(SIDES[::-1], np.float32)
IRIS_RADIUS = 0.04 * FACE_SIZE * ZOOM
"""An iris is 12 mm across, on a face of 150."""


class Eye(NamedTuple):
    """A grey right eye, upright and centred, with its six landmarks from the outer corner."""

    pixels: Image
    lids: Points

    @classmethod
    def cut(cls, image: Image, lids: Points, pose: Pose) -> Eye:
        """A right eye of a face at `pose`."""
        factor = pose.factor / (FACE_SIZE * ZOOM)
        onto = Pose.of(factor, as_complex(lids[::3]).mean() - factor * CENTRE).inverse()
        pixels = cv2.warpAffine(
            image, onto.matrix(), SIDES, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return cls(pixels, onto.apply(lids))


def stretched(eye: Eye, rng: Generator) -> Eye:
    """The eye as narrow as a turn makes it, and wider or less wide open."""
    gains = np.array([1 - 0.5 * rng.random() ** 3, np.exp(rng.normal(0.05, 0.17))])
    shift = (1 - gains) * (CENTRE.real, CENTRE.imag)
    matrix = np.column_stack([np.diag(gains), shift])
    pixels = cv2.warpAffine(eye.pixels, matrix, SIDES, borderMode=cv2.BORDER_REPLICATE)
    return Eye(pixels, eye.lids * gains + shift)


def paint(eye: Eye, rng: Generator) -> tuple[Image, complex]:
    """The eye with a new white, iris, pupil, shadow and highlight, and that iris's centre."""
    (left, right), half = eye.lids[::3, 0], np.ptp(eye.lids[::3, 0]) / 2
    xs = _X[0].clip(left, right)
    upper, lower = (
        np.polyval(np.polyfit(eye.lids[points, 0], eye.lids[points, 1], 2), xs).astype(np.float32)
        + rng.normal(0, 0.6)
        for points in ([0, 1, 2, 3], [3, 4, 5, 0])
    )
    depth = np.minimum(np.minimum(_Y - upper, lower - _Y), np.minimum(_X - left, right - _X))
    opening = (depth / 1.5 + 0.6).clip(0, 1)
    sideways = np.clip(rng.normal(0, 0.42), -0.8, 0.8)
    x = CENTRE.real + sideways * half
    top, bottom = upper[round(x)], lower[round(x)]
    radius = IRIS_RADIUS * rng.uniform(0.85, 1.15)
    # The lower lid rests at the iris's lower edge or a little over it, unless the eye looks away.
    y = bottom - max(0.8 * radius, 0.55 * (bottom - top)) + rng.normal(0, 0.27 * radius)
    y = np.clip(y, top - 0.15 * radius, max(bottom - 0.1 * radius, top))
    squeeze = np.cos(np.clip(0.7 * sideways + rng.normal(0, 0.35), -1, 1))
    distance = np.hypot((_X - x) / squeeze, _Y - y).astype(np.float32) / np.float32(radius)
    skin = np.median(eye.pixels[-14:, 20:-20])
    white = min(skin * rng.uniform(0.7, 1.35), 250) * (
        1 - rng.uniform(0, 0.55) * np.square((_X - CENTRE.real - rng.normal(0, 4)) / half)
    ).clip(0.2)
    iris = skin * (0.08 + 0.8 * rng.random() ** 1.8)
    rim = 1 - rng.uniform(0, 0.5) * ((distance - 0.6) / 0.4).clip(0, 1)
    ball = _over(white, iris * rim, (1 - distance) * 7 + 0.5)
    ball = _over(
        ball, skin * rng.uniform(0.02, 0.12), (rng.uniform(0.25, 0.55) - distance) * 9 + 0.5
    )
    ball *= 1 - rng.uniform(0.2, 0.8) * np.exp((upper - _Y).clip(None, 0) / rng.uniform(1.5, 5))
    for _ in range(rng.integers(3)):
        gx, gy = rng.normal((x, y - 0.15 * radius), 0.3 * radius)
        glint = (rng.uniform(1, 2.6) - np.hypot(_X - gx, _Y - gy)).clip(0, rng.uniform(0.3, 1))
        ball = _over(ball, 250, glint)
    return _over(eye.pixels, ball, opening).clip(0, 255).astype(np.uint8), complex(x, y)


def _over(under: Array, paint: Array | float, opacity: Array) -> Array:
    return np.asarray(under + (paint - under) * opacity.clip(0, 1))


def degraded(pixels: Image, rng: Generator) -> Image:
    """An eye as a worse camera gives it, in another light."""
    curve = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.3))
    lit = cv2.LUT(pixels, curve.astype(np.uint8))
    return cv2.GaussianBlur(lit, (0, 0), 0.8 + 2 * rng.random() ** 2)
