"""Reading a grey image between its pixels, onto the canvas that a fitter looks at.

A canvas's width is a multiple of `WIDE`. Any position is safe, finite or not: it is clamped to the
image.
"""

import numpy as np

from ..geometry.warp import RAMP, WIDE, locate
from ..support.arrays import Array, Image
from ..support.kernels import subroutine
from ..support.lanes import at_least, at_most, floor, load, neighbours, store, zeros

BATCH = 512
"""Pixels whose places are all worked out before any is read, so that no read waits."""
_ROW = BATCH + WIDE


@subroutine
def _read(image: Image, positions: Array, offsets: Array, canvas: Array, first: int) -> None:
    """Fill a batch of the canvas, bilinearly. `positions` and `offsets` are written over."""
    (rows, columns), count = image.shape, min(BATCH, canvas.size - first)
    if rows < 2 or columns < 2 or image.size >= 1 << 24:  # float32 must count every pixel
        for i in range(0, count, WIDE):
            store(canvas, first + i, zeros(WIDE))
        return
    for i in range(0, count, WIDE):
        x = at_most(at_least(load(positions, i, WIDE), 0), columns - 1)
        y = at_most(at_least(load(positions, _ROW + i, WIDE), 0), rows - 1)
        left, top = at_most(floor(x), columns - 2), at_most(floor(y), rows - 2)
        store(offsets, i, top * columns + left)
        store(positions, i, x - left)
        store(positions, _ROW + i, y - top)
    for i in range(0, count, WIDE):
        a, b, c, d = neighbours(image, offsets, i, columns, WIDE)
        right, down = load(positions, i, WIDE), load(positions, _ROW + i, WIDE)
        upper, lower = a + (b - a) * right, c + (d - c) * right
        store(canvas, first + i, upper + (lower - upper) * down)


@subroutine
def _buffers(width: int, height: int) -> tuple[Array, Array, Array]:
    positions, offsets = np.empty((2, _ROW), np.float32), np.empty(BATCH, np.int32)
    return positions, offsets, np.empty((height, width), np.float32)


@subroutine
def sample_grid(
    image: Image, corner: complex, across: complex, down: complex, width: int, height: int
) -> Array:
    """A canvas that begins at `corner`, with these steps in the image from pixel to pixel."""
    (positions, offsets, canvas), x, y = _buffers(width, height), 0, 0
    for first in range(0, canvas.size, BATCH):
        for i in range(0, BATCH, WIDE):
            columns = load(RAMP, 0, WIDE) + x
            store(positions, i, columns * across.real + (corner.real + y * down.real))
            store(positions, _ROW + i, columns * across.imag + (corner.imag + y * down.imag))
            x, y = (x + WIDE, y) if x + WIDE < width else (0, y + 1)
        _read(image, positions, offsets, canvas, first)
    return canvas


@subroutine
def sample_mesh(image: Image, runs: Array, affine: Array, width: int, height: int) -> Array:
    """The canvas of a `WarpMesh`, with its `runs` and its `affine_maps`."""
    (positions, offsets, canvas), run = _buffers(width, height), 0
    for first in range(0, canvas.size, BATCH):
        run = locate(runs, run, affine, positions)
        _read(image, positions, offsets, canvas, first)
    return canvas
