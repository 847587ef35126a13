"""Gradient-orientation features: what the fast fitters and the confidence see of an image."""

import numpy as np

from ..geometry.warp import WIDE
from ..support.arrays import Array, Points
from ..support.kernels import kernel, subroutine
from ..support.lanes import (
    at_least,
    fold,
    load,
    sqrt,
    store,
    tile,
    total,
    zeros,
)

N_CHANNELS = 8
GRID = 4
"""A region is GRID by GRID cells."""
CELL = 4.0
"""The side of a cell, in pixels of the level."""
ROW = GRID * N_CHANNELS
N_FEATURES = GRID * ROW
RADIUS = GRID * CELL / 2
MARGIN = RADIUS + 2
"""How much canvas a region needs on each side of its centre."""
FLOOR = 30.0
"""Added to a region's total gradient before dividing by it, so that flat regions stay faint."""

_PAIRED = 2 * N_CHANNELS
_BLOCKS = int(CELL) // 2
_ANGLES = np.arange(N_CHANNELS).repeat(2) * 2 * np.pi / N_CHANNELS
_COSINES, _SINES = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
_NEIGHBOUR = np.cos(2 * np.pi / N_CHANNELS)


@subroutine
def integrate(canvas: Array) -> Array:
    """The integral image of the orientation channels, over blocks of 2 by 2 pixels.

    Entry `[i, j]` sums rows 1 to 2i and columns 0 to 2j - 1. A gradient is shared between the two
    channels nearest to its direction. The lanes hold each channel of two neighbouring pixels.
    """
    height, width = canvas.shape
    sums = np.empty((height // 2, width // 2 + 1, N_CHANNELS), np.float32)
    stride = sums.shape[1] * N_CHANNELS
    for index in range(0, stride, N_CHANNELS):
        store(sums, index, zeros(N_CHANNELS))
    gradients = np.empty((3, 2 * width), np.float32)  # of two rows: across, down, and the cut-off
    cosines, sines = load(_COSINES, 0, _PAIRED), load(_SINES, 0, _PAIRED)
    for i in range(1, len(sums)):
        for x in range(0, 2 * width, WIDE):
            at = (2 * i - 1) * width + x
            across = load(canvas, at + 1, WIDE) - load(canvas, at - 1, WIDE)
            down = load(canvas, at + width, WIDE) - load(canvas, at - width, WIDE)
            store(gradients, x, across)
            store(gradients, 2 * width + x, down)
            store(gradients, 4 * width + x, sqrt(across * across + down * down) * _NEIGHBOUR)
        running = zeros(_PAIRED)
        store(sums, i * stride, zeros(N_CHANNELS))
        for j in range(1, sums.shape[1]):
            block = zeros(_PAIRED)
            for row in range(2):
                x = row * width + 2 * j - 2
                dx = tile(load(gradients, x, 2), N_CHANNELS)
                dy = tile(load(gradients, 2 * width + x, 2), N_CHANNELS)
                cut = tile(load(gradients, 4 * width + x, 2), N_CHANNELS)
                block += at_least(cosines * dx - cut + sines * dy, 0)
            running += block
            at = i * stride + j * N_CHANNELS
            store(sums, at, fold(running) + load(sums, at - stride, N_CHANNELS))
    return sums


@subroutine
def pool(sums: Array, centres: Points, softening: float) -> Array:
    """The normalised cells around each of `centres`, `(n_centres, N_FEATURES)`.

    Each is the root of its share of the region's gradient, plus `softening`. A root is steepest
    at 0, where a cell holds only noise, so softening makes a fit steadier.
    """
    boost = 1 + 2 * N_FEATURES * softening  # so that they vary about as much as without it
    features = np.empty((len(centres), N_FEATURES), np.float32)
    corners = np.empty((GRID + 1, GRID + 1, N_CHANNELS), np.float32)
    height, width, _ = sums.shape
    stride = width * N_CHANNELS
    for region in range(len(centres)):
        x, y = (centres[region, 0] - RADIUS + 0.5) / 2, (centres[region, 1] - RADIUS - 0.5) / 2
        x = min(x, width - GRID * _BLOCKS - 1.001) if x > 0 else 0.0
        y = min(y, height - GRID * _BLOCKS - 1.001) if y > 0 else 0.0
        right, down = x - int(x), y - int(y)
        origin = int(y) * stride + int(x) * N_CHANNELS
        for row in range(GRID + 1):
            for column in range(GRID + 1):
                above = origin + _BLOCKS * (row * stride + column * N_CHANNELS)
                below = above + stride
                a, b = load(sums, above, N_CHANNELS), load(sums, above + N_CHANNELS, N_CHANNELS)
                c, d = load(sums, below, N_CHANNELS), load(sums, below + N_CHANNELS, N_CHANNELS)
                upper, lower = a + (b - a) * right, c + (d - c) * right
                corner = (row * (GRID + 1) + column) * N_CHANNELS
                store(corners, corner, upper + (lower - upper) * down)
        first, strength = region * N_FEATURES, zeros(ROW)
        for row in range(GRID):
            top, bottom = row * (ROW + N_CHANNELS), (row + 1) * (ROW + N_CHANNELS)
            lefts = load(corners, bottom, ROW) - load(corners, top, ROW)
            rights = load(corners, bottom + N_CHANNELS, ROW) - load(corners, top + N_CHANNELS, ROW)
            cells = at_least(rights - lefts, 0)
            store(features, first + row * ROW, cells)
            strength += cells
        gain = boost / (total(strength) + FLOOR)
        for at in range(first, first + N_FEATURES, ROW):
            store(features, at, sqrt(load(features, at, ROW) * gain + boost * softening))
    return features


@kernel
def describe(canvas: Array, centres: Points, softening: float) -> Array:
    """The features of the regions of a canvas."""
    return pool(integrate(canvas), centres, softening)
