"""Variations of a training picture: other proportions, closed lids, bad light, blur, occluders."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ..geometry.box import Box
from ..geometry.pyramid import Pyramid
from ..geometry.warp import WarpMesh
from ..model.scheme import Scheme
from ..support.arrays import Array, Image, Points
from .samples import Sample

SIZES = (125, 185)
"""The range of an object's size in a variant, in pixels."""
MARGIN = 0.42
STRETCH = 0.035
"""The standard deviation of the change in proportions."""
LID_SHARE = 0.1
OCCLUDED_SHARE = 0.25
BLURRED_SHARE = 0.3
DARK_SHARE = 0.2
CUT_SHARE = 0.06


@dataclass(frozen=True, eq=False)
class Variant:
    """A grey picture with its true landmarks."""

    pyramid: Pyramid
    points: Points
    empty: bool = False


def vary(
    samples: Sequence[Sample], source: int, scheme: Scheme, triangles: Array, rng: Generator
) -> Variant:
    """Draw one random variant of a sample."""
    image, points = samples[source].grey(), samples[source].points
    if scheme.lids and rng.random() < LID_SHARE:
        image, points = close_lids(
            image, points, scheme, triangles, min(rng.uniform(0.5, 1.3), 0.97)
        )
    if scheme.mirror_pairs and rng.random() < 0.5:
        image, points = mirror(image, points, scheme)
    size = rng.uniform(*SIZES)
    image, points = _stretch(image, points, size, rng)
    if rng.random() < OCCLUDED_SHARE:
        _occlude(image, points, size, _any(samples, rng).grey(), rng)
    if rng.random() < BLURRED_SHARE:
        image = _blur(image, size, rng)
    image = _relight(image, rng)
    if rng.random() < CUT_SHARE:
        image, points = _cut(image, points, rng)
    return Variant(Pyramid(image), points)


def _any(samples: Sequence[Sample], rng: Generator) -> Sample:
    return samples[int(rng.integers(len(samples)))]


def plain(sample: Sample, scheme: Scheme, *, mirrored: bool) -> Variant:
    """A sample as it is, or its mirror image."""
    image, points = sample.grey(), sample.points
    if mirrored:
        image, points = mirror(image, points, scheme)
    return Variant(Pyramid(image), points)


def clutter(samples: Sequence[Sample], rng: Generator) -> Variant:
    """A picture with no object in it: scraps, blobs and lines, under points that mean nothing."""
    sample, size = _any(samples, rng), SIZES[0]
    sources = [sample.grey(), _any(samples, rng).grey()]
    side = int((1 + 2 * MARGIN) * size)
    image = _scrap(sources[0], (side, side), rng)
    for _ in range(rng.integers(3, 30)):
        ends, shade = rng.integers(0, side, (2, 2)), int(rng.integers(256))
        if (kind := rng.random()) < 0.3:
            _occlude(image, ends, size * rng.uniform(0.5, 1.5), sources[rng.integers(2)], rng)
        elif kind < 0.7:
            cv2.line(image, ends[0].tolist(), ends[1].tolist(), shade, int(rng.integers(1, 9)))
        else:
            outline = (
                ends[0].tolist(),
                (rng.uniform(0.03, 0.8, 2) ** 2 * side).tolist(),
                rng.uniform(0, 180),
            )
            cv2.ellipse(image, outline, shade, cv2.FILLED)
    points = sample.points - sample.points.mean(0)
    image = _relight(_blur(image, size, rng), rng)
    return Variant(
        Pyramid(image), points * size / np.ptp(points, axis=0).max() + side / 2, empty=True
    )


def mirror(image: Image, points: Points, scheme: Scheme) -> tuple[Image, Points]:
    """Flip a picture left to right, and rename its points."""
    return cv2.flip(image, 1), (points * (-1, 1) + (image.shape[1] - 1, 0))[scheme.mirror_order]


def close_lids(
    image: Image, points: Points, scheme: Scheme, triangles: Array, amount: float
) -> tuple[Image, Points]:
    """Pull the skin above each upper lid down over the eye. People rarely blink in photographs."""
    upper, lower = np.array(scheme.lids).T
    closed, gap = points.copy(), (points[lower] - points[upper]) * amount
    closed[upper] += 0.85 * gap
    closed[lower] -= 0.15 * gap
    moved = triangles[np.isin(triangles, scheme.lids).any(1)]
    mesh = WarpMesh(closed, moved, image.shape[1], image.shape[0])
    return np.where(mesh.mask, mesh.sample(image, points), image), closed


def _stretch(image: Image, points: Points, size: float, rng: Generator) -> tuple[Image, Points]:
    """Resample to `size`, with slightly other proportions."""
    linear = np.eye(2) + rng.normal(0, STRETCH, (2, 2)) * ((1, 0.5), (0.5, 1))
    linear *= size / np.ptp(points @ linear, axis=0).max()
    box = Box.around(points @ linear).grown(MARGIN * size)
    matrix, shape = np.column_stack([linear.T, (-box.x, -box.y)]), (int(box.width), int(box.height))
    resampled = cv2.warpAffine(image, matrix, shape, borderMode=cv2.BORDER_REPLICATE)
    return resampled, points @ linear - (box.x, box.y)


def _occlude(image: Image, points: Points, size: float, other: Image, rng: Generator) -> None:
    """Paste a piece of another picture over part of the object, as a hand or a book would lie."""
    centre = points[rng.integers(len(points))] + rng.normal(0, 0.15 * size, 2)
    outline = (
        centre.tolist(),
        (rng.uniform((0.15, 0.3), (0.55, 1.1)) * size).tolist(),
        rng.uniform(0, 180),
    )
    mask = np.zeros_like(image)
    if rng.random() < 0.5:
        cv2.ellipse(mask, outline, 255, cv2.FILLED)
    else:
        cv2.fillConvexPoly(mask, cv2.boxPoints(outline).astype(np.int32), 255)
    np.copyto(image, _scrap(other, image.shape[::-1], rng), where=mask > 0)


def _scrap(picture: Image, size: Sequence[int], rng: Generator) -> Image:
    """A part of a picture, on its side, so that it shows no upright object."""
    side = max(int(min(picture.shape) * rng.uniform(0.15, 0.6)), 1)
    top, left = (rng.integers(length - side + 1) for length in picture.shape)
    return cv2.resize(picture[top : top + side, left : left + side].T, size)


def _blur(image: Image, size: float, rng: Generator) -> Image:
    if rng.random() < 0.6:  # a small or unfocused object
        zoom = np.exp(rng.uniform(np.log(32), np.log(100))) / size
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        back = np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            small, back, image.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
    reach = int(rng.uniform(0.02, 0.07) * size)
    dx, dy = (
        np.rint(reach * np.sin(rng.uniform(0, np.pi) + np.array([0, np.pi / 2])))
        .astype(int)
        .tolist()
    )
    streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(streak, (reach - dx, reach - dy), (reach + dx, reach + dy), 1.0)
    return cv2.filter2D(image, -1, streak / streak.sum())


def _relight(image: Image, rng: Generator) -> Image:
    curve = (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.3)) * 255
    light = np.exp(rng.normal(0, 0.25, (3, 3))).astype(np.float32)
    light /= light.max()
    noise = rng.uniform(0, 5) if rng.random() < 0.4 else 0.0
    if rng.random() < DARK_SHARE:
        light, noise = light**2 * rng.uniform(0.1, 0.6), rng.uniform(0, 2.5)
    lit = cv2.LUT(image, curve.astype(np.float32)) * cv2.resize(light, image.shape[::-1])
    if noise:
        lit += (rng.random(image.shape, np.float32) - 0.5) * (noise * 12**0.5)
    return np.asarray((lit + 0.5).clip(0, 255), np.uint8)


def _cut(image: Image, points: Points, rng: Generator) -> tuple[Image, Points]:
    """Cut one side off, as the edge of a frame does."""
    axis, share = int(rng.integers(2)), rng.uniform(0, 0.5)
    low, high = points[:, axis].min(), points[:, axis].max()
    window = [slice(None), slice(None)]
    if rng.random() < 0.5:
        start = int(low + share * (high - low))
        window[1 - axis], points = slice(start, None), points - start * np.eye(2)[axis]
    else:
        window[1 - axis] = slice(int(high - share * (high - low)))
    return image[tuple(window)].copy(), points
