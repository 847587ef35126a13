"""What a timeline and plots show of the columns of `Tracks`."""

import math
from collections.abc import Iterable

import numpy as np

from ..measures.visibility import COVERED
from ..support.arrays import Array
from ..tracking.states import SURE
from .columns import Columns

MIN_GAP = 15
"""Doubtful frames that are nearer together than this many are one stretch."""


def extremes(columns: Columns, values: Array, edges: Array) -> tuple[Array, Array]:
    """The least and the greatest of one value for each row, between neighbouring `edges`.

    `edges` are rising frame indices. A span covers at least the frame that it begins with, and
    one that has no number gives NaN.
    """
    spans = np.column_stack([edges[:-1], np.maximum(edges[1:], edges[:-1] + 1)])
    rows = columns["index"].searchsorted(spans.astype(np.float32))
    padded = np.append(values[: rows.max()], np.float32(np.nan))
    least, most = (
        np.where(rows[:, 0] < rows[:, 1], extreme.reduceat(padded, rows.ravel())[::2], np.nan)
        for extreme in (np.fmin, np.fmax)
    )
    return least, most


def doubtful(columns: Columns, exclusions: Iterable[tuple[int, int]]) -> Array:
    """The first and last frame index of each stretch with no face, or an unsure or covered one."""
    indices = columns["index"].astype(int)
    doubts = np.ones(indices[-1] + 1 if len(indices) else 0, bool)
    doubts[indices] = False
    is_bad = ~(columns["confidence"] >= SURE) | (columns["covered"] >= COVERED)
    doubts[indices[is_bad & (columns["corrected"] != 1)]] = True
    for first, last in exclusions:
        doubts[first : last + 1] = False
    frames = np.flatnonzero(doubts)
    apart = np.diff(frames, prepend=-math.inf, append=math.inf) >= MIN_GAP
    return np.column_stack([frames[apart[:-1]], frames[apart[1:]]])
