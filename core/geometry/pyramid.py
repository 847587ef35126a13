"""The region of a frame around one object, at ever smaller sizes."""

from typing import Self

import cv2
import numpy as np

from ..support.arrays import Array, Image, Points
from ..support.errors import require
from ..support.kernels import kernel
from ..support.lanes import prefetch
from .box import Box
from .pose import Pose

REACH = 0.85
"""How far the region extends from the object's centre, in object sizes."""
FINEST = 128
"""No level reads an object larger than this many pixels, so a larger one is shrunk."""
CACHE_LINE, ROWS_AHEAD = 64, 8
_BLUE, _GREEN, _RED, _HALF, _BITS = np.array([3735, 19235, 9798, 1 << 14, 15], np.uint32)
"""OpenCV's weights for grey, in fixed point."""
MIN_STEP = 0.8
"""An octave serves a level while one pixel of the level spans at least this many of its own."""


def check_size(size: int) -> None:
    """Refuse a level's size that no training gives."""
    require(8 <= size <= 4 * FINEST, f"a level of {size} pixels is out of range")


def to_grey(image: Image) -> Image:
    """A grey image as it is, or a BGR one converted."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def to_colour(image: Image) -> Image:
    """A BGR image as it is, or a grey one converted."""
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


@kernel
def _grey_region(rows: Array, top: int, bottom: int, step: int, left: int, right: int) -> Image:
    """`to_grey` of a region of a BGR frame, whose `rows` are flat.

    A new frame is seldom in the cache. Fetching each row ahead of its turn halves the time.
    """
    grey = np.empty(((bottom - top + step - 1) // step, right - left), np.uint8)
    for y in range(len(grey)):
        ahead = (top + (y + ROWS_AHEAD) * step) * rows.shape[1]
        for at in range(ahead + 3 * left, ahead + 3 * right, CACHE_LINE):
            prefetch(rows, at)
        row, out = rows[top + y * step, 3 * left :], grey[y]
        for x in range(len(out)):
            weighted = row[3 * x] * _BLUE + row[3 * x + 1] * _GREEN + row[3 * x + 2] * _RED
            out[x] = np.uint32(weighted + _HALF) >> _BITS
    return grey


@kernel
def _halved(image: Image) -> Image:
    half = np.empty((len(image) // 2, image.shape[1] // 2), np.uint8)
    for y in range(len(half)):
        upper, lower, out = image[2 * y], image[2 * y + 1], half[y]
        for x in range(len(out)):
            block = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
            out[x] = np.uint16(block + np.uint8(2)) >> 2
    return half


def _halve(image: Image) -> Image:
    half = _halved(image)
    half.setflags(write=False)
    return half


class Pyramid:
    """Grey octaves of a region. Pixel `(0, 0)` of the first lies at `origin` in the frame.

    A pyramid takes `grey` over, and makes it read-only.
    """

    __slots__ = ("octaves", "origin", "spacing")

    def __init__(self, grey: Image, origin: complex = 0j, spacing: int = 1) -> None:
        grey.setflags(write=False)
        self.octaves = [grey]
        self.origin = origin
        self.spacing = spacing

    @classmethod
    def around(cls, frame: Image, pose: Pose) -> Self:
        """Read only the surroundings of `pose`, so that the frame's size costs nothing."""
        # Every second to fourth pixel of a huge object is enough to average the finest level from.
        spacing = 1
        while pose.scale > 4 * MIN_STEP * FINEST * spacing and spacing < 64:
            spacing *= 2
        # A fixed grid keeps each octave's pixels the same from one frame to the next.
        grid, reach = 16 * spacing, REACH * pose.scale
        left, top = (pose.x - reach) // grid * grid, (pose.y - reach) // grid * grid
        box = Box(left, top, pose.x + reach - left, pose.y + reach - top)
        rows, columns = box.slices(frame.shape)
        if frame.flags.c_contiguous and frame.shape[2:] == (3,):
            flat = frame.reshape(len(frame), -1)
            flat.setflags(write=False)  # so that one compiled kernel serves every frame
            grey = _grey_region(flat, rows.start, rows.stop, spacing, columns.start, columns.stop)
        else:
            grey = np.array(to_grey(frame[rows.start : rows.stop : spacing, columns]), order="C")
        grey = grey[:, ::spacing].copy() if spacing > 1 else grey
        whole = cls(grey, complex(columns.start, rows.start), spacing)
        return cls(*whole.octave(pose.scale / FINEST))

    def octave(self, step: float) -> tuple[Image, complex, int]:
        """The octave to sample every `step` frame pixels, with its origin and its spacing."""
        index, spacing = 0, self.spacing
        while step >= 2 * MIN_STEP * spacing and min(self.octaves[index].shape) >= 8:
            index, spacing = index + 1, spacing * 2
            if index == len(self.octaves):
                # Not `append`: two threads may both get here, and both must write the same place.
                self.octaves[index : index + 1] = [_halve(self.octaves[index - 1])]
        return self.octaves[index], self.origin + (spacing - self.spacing) * (0.5 + 0.5j), spacing

    def view(self, points: Points, step: float) -> tuple[Image, Points]:
        """The octave for `step`, with `points` in its coordinates."""
        image, origin, spacing = self.octave(step)
        return image, (points - (origin.real, origin.imag)) / spacing


def shrunk_region(image: Image, box: Box, zoom: float) -> tuple[Image, Pose]:
    """A copy of `box`, shrunk by area if `zoom` < 1, with the pose that maps the image onto it."""
    rows, columns = box.slices(image.shape)
    region = image[rows, columns]
    if zoom >= 1 or min(region.shape[:2]) * zoom < 1:
        return np.array(region, order="C"), Pose(-columns.start, -rows.start)
    small = cv2.resize(region, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return small, Pose((0.5 - columns.start) * zoom - 0.5, (0.5 - rows.start) * zoom - 0.5, zoom)
