"""Variations of a training picture: other proportions, closed lids, bad light, blur, occluders."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ..geometry.box import Box
from ..geometry.pyramid import Pyramid
from ..geometry.warp import WarpMesh
from ..model.face68 import NOSE_BRIDGE, is_face68
from ..model.scheme import Scheme
from ..support.arrays import Array, Image, Points
from .bending import Bend
from .samples import Label, Sample

SIZES = (125, 185)
"""The range of an object's size in a variant, in pixels."""
SMALL = 110
SMALL_SIZES = (100, 135)
"""A sample under `SMALL` pixels is enlarged only so far, and blurred and covered half as often."""
MARGIN = 0.42
STRETCH = 0.035
"""The standard deviation of the change in proportions."""
LID_SHARE = 0.22
WINK_SHARE = 0.68
"""The share of closed lids that are winks. Real lids move together, which only this unteaches."""
OCCLUDED_SHARE = 0.25
MASKED_SHARE = 0.04
BLURRED_SHARE = 0.3
DARK_SHARE = 0.2
SHADOW_SHARE = 0.06
CUT_SHARE = 0.08


@dataclass(frozen=True, eq=False)
class Variant:
    """A grey picture with its true landmarks, and the `Label` of each."""

    pyramid: Pyramid
    points: Points
    labels: Array
    empty: bool = False


def vary(
    samples: Sequence[Sample],
    source: int,
    scheme: Scheme,
    triangles: Array,
    rng: Generator,
    bending: float = 0.0,
) -> Variant:
    """Draw one random variant of a sample. `Bend.random` describes `bending`."""
    sample = samples[source]
    image, points, labels = sample.grey(), sample.points, sample.labels
    often = 0.5 if sample.size < SMALL else 1.0
    if scheme.lids and rng.random() < LID_SHARE:
        lids = _some_lids(scheme, labels, rng)
        image, points = close_lids(image, points, lids, triangles, _closure(rng))
    if scheme.mirror_pairs and rng.random() < 0.5:
        (image, points), labels = mirror(image, points, scheme), labels[scheme.mirror_order]
    size = rng.uniform(*(SMALL_SIZES if sample.size < SMALL else SIZES))
    image, points = _stretch(image, points, size, rng)
    if bending:
        bend = Bend.random(points, bending, rng)
        image, points = bend.of_image(image), bend.of_points(points)
    clear = np.full_like(image, 255)
    if rng.random() < OCCLUDED_SHARE * often:
        clear -= _occlude(image, points, size, _any(samples, rng).grey(), rng)
    elif is_face68(scheme) and rng.random() < MASKED_SHARE:
        clear -= _wear_mask(image, points, _any(samples, rng).grey(), rng)
    if rng.random() < BLURRED_SHARE * often:
        image = _blur(image, size, rng)
    if rng.random() < SHADOW_SHARE:
        image = _shade(image, points, size, rng)
    image = _relight(image, rng)
    if rng.random() < CUT_SHARE:
        window, points = _cut(points, rng)
        image, clear = image[window].copy(), clear[window]
    xs, ys = points.astype(np.float32).T[:, None].copy()
    hidden = cv2.remap(clear, xs, ys, cv2.INTER_NEAREST)[0] == 0
    labels = np.where(hidden & (labels == Label.IN_VIEW), np.int8(Label.PASTED_OVER), labels)
    return Variant(Pyramid(image), points, labels)


def varied_shape(sample: Sample, scheme: Scheme, rng: Generator, bending: float = 0.0) -> Points:
    """The points of a random variant, in no particular pose, without the work on its picture."""
    points = sample.points
    if scheme.lids and rng.random() < LID_SHARE:
        points = _closed(points, _some_lids(scheme, sample.labels, rng), _closure(rng))
    if scheme.mirror_pairs and rng.random() < 0.5:
        points = (points * (-1, 1))[scheme.mirror_order]
    if bending:
        points = Bend.random(points, bending, rng).of_points(points)
    return np.asarray(points @ _proportions(rng))


def _closure(rng: Generator) -> float:
    return min(rng.uniform(0.5, 1.3), 0.97)


def _proportions(rng: Generator) -> Array:
    return np.asarray(np.eye(2) + rng.normal(0, STRETCH, (2, 2)) * ((1, 0.5), (0.5, 1)))


def _closed(points: Points, lids: Array, amount: float) -> Points:
    upper, lower = lids.T
    closed, gap = points.copy(), (points[lower] - points[upper]) * amount
    closed[upper] += 0.85 * gap
    closed[lower] -= 0.15 * gap
    return closed


def _some_lids(scheme: Scheme, labels: Array, rng: Generator) -> Array:
    """The `(upper, lower)` pairs of one contour, as in a wink, or of all. Only those in view."""
    lids = np.array(scheme.lids)
    if rng.random() < WINK_SHARE:
        chosen = rng.choice(lids)[0]
        lids = lids[np.isin(lids[:, 0], next((c for c in scheme.contours if chosen in c), lids))]
    return np.asarray(lids[(labels[lids] == Label.IN_VIEW).all(1)])


def _any(samples: Sequence[Sample], rng: Generator) -> Sample:
    return samples[int(rng.integers(len(samples)))]


def plain(sample: Sample, scheme: Scheme, *, mirrored: bool) -> Variant:
    """A sample as it is, or its mirror image."""
    image, points = sample.grey(), sample.points
    if mirrored:
        image, points = mirror(image, points, scheme)
    return Variant(
        Pyramid(image), points, sample.labels[scheme.mirror_order if mirrored else slice(None)]
    )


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
        Pyramid(image),
        points * size / np.ptp(points, axis=0).max() + side / 2,
        sample.labels,
        empty=True,
    )


def mirror(image: Image, points: Points, scheme: Scheme) -> tuple[Image, Points]:
    """Flip a picture left to right, and rename its points."""
    return cv2.flip(image, 1), (points * (-1, 1) + (image.shape[1] - 1, 0))[scheme.mirror_order]


def close_lids(
    image: Image, points: Points, lids: Array, triangles: Array, amount: float
) -> tuple[Image, Points]:
    """Pull the skin above each upper lid down over the eye. People rarely blink in photographs."""
    if not len(lids):
        return image, points
    closed = _closed(points, lids, amount)
    moved = triangles[np.isin(triangles, lids).any(1)]
    mesh = WarpMesh(closed, moved, image.shape[1], image.shape[0])
    return np.where(mesh.mask, mesh.sample(image, points), image), closed


def _stretch(image: Image, points: Points, size: float, rng: Generator) -> tuple[Image, Points]:
    """Resample to `size`, with slightly other proportions."""
    linear = _proportions(rng)
    linear *= size / np.ptp(points @ linear, axis=0).max()
    box = Box.around(points @ linear).grown(MARGIN * size)
    matrix, shape = np.column_stack([linear.T, (-box.x, -box.y)]), (int(box.width), int(box.height))
    # Around a tight crop, a repeated border would give away where the object is.
    resampled = cv2.warpAffine(image, matrix, shape, borderMode=cv2.BORDER_REFLECT)
    return resampled, points @ linear - (box.x, box.y)


def _occlude(image: Image, points: Points, size: float, other: Image, rng: Generator) -> Image:
    """Paste a piece of another picture over part of the object, as a hand or a book would lie.

    Returns 255 where it lies, and 0 elsewhere.
    """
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
    return mask


def _wear_mask(image: Image, points: Points, other: Image, rng: Generator) -> Image:
    """Cover a face from the nose down with plain or faintly patterned cloth. See `_occlude`."""
    first, top = rng.integers(1, 4), NOSE_BRIDGE[rng.integers(1, len(NOSE_BRIDGE))]
    outline = points[[*range(first, 17 - first), top]]
    outline = outline + (outline - outline.mean(0)) * rng.uniform(0, 0.12)
    mask = cv2.fillPoly(np.zeros_like(image), [np.rint(outline).astype(np.int32)], 255)
    pattern = rng.uniform(0, 0.7) ** 2
    cloth = _scrap(other, image.shape[::-1], rng) * pattern + (1 - pattern) * rng.uniform(10, 250)
    np.copyto(image, cloth.astype(np.uint8), where=mask > 0)
    return np.asarray(mask)


def _shade(image: Image, points: Points, size: float, rng: Generator) -> Image:
    """Put one side in deep shadow, with a hard or a soft edge."""
    angle = rng.normal(0, 0.5) + np.pi * rng.integers(2)
    x, y = points.mean(0) + rng.normal(0, 0.12 * size, 2)
    rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
    across = (columns - x) * np.cos(angle) + (rows - y) * np.sin(angle)
    lit = (across.astype(np.float32) / np.float32(1 + size * rng.uniform(0, 0.6) ** 2)).clip(0, 1)
    shaded = image * (lit + (1 - lit) * np.float32(rng.uniform(0.04, 0.3)))
    noise = (rng.random(image.shape, np.float32) - 0.5) * rng.uniform(0, 8)
    return np.asarray((shaded + noise + 0.5).clip(0, 255), np.uint8)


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


def _cut(points: Points, rng: Generator) -> tuple[tuple[slice, ...], Points]:
    """The window that cuts one side off, as the edge of a frame does, and the points within it."""
    axis, share = int(rng.integers(2)), rng.uniform(0, 0.5)
    low, high = points[:, axis].min(), points[:, axis].max()
    window = [slice(None), slice(None)]
    if rng.random() < 0.5:
        start = int(low + share * (high - low))
        window[1 - axis], points = slice(start, None), points - start * np.eye(2)[axis]
    else:
        window[1 - axis] = slice(int(high - share * (high - low)))
    return tuple(window), points
