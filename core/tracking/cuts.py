"""Noticing that a frame does not go on from the one before."""

from ..support.arrays import Array, Image
from ..support.kernels import kernel

ROWS, COLUMNS = 12, 16
LEAST_CHANGE = 14.0
"""The mean change of a pixel, in grey levels, below which nothing is a cut."""
SUDDEN = 3.0
"""A cut changes this many times more than the frames before it did, as a pan does not."""
FADE = 0.7
"""The share of the usual change that is remembered from one frame to the next."""


@kernel
def _mean_change(before: Array, after: Array) -> float:
    change = 0
    for i in range(len(before)):
        change += max(before[i], after[i]) - min(before[i], after[i])
    return change / len(before)


class CutWatch:
    """Compares a sparse grid of each frame's pixels with the last frame's.

    A flash, a jolt or a camera's new mode looks like a cut too, so what is seen afterwards has
    the last word on who is there.
    """

    def __init__(self) -> None:
        self._grid: Image | None = None
        self._usual = 0.0

    def is_cut(self, frame: Image) -> bool:
        """Take the next frame, and say whether a cut lies before it."""
        down, across = max(len(frame) // ROWS, 1), max(frame.shape[1] // COLUMNS, 1)
        grid = frame[down // 2 :: down, across // 2 :: across]
        last, self._grid = self._grid, grid.T.copy()  # rows of three channels would copy slowly
        if last is None or last.shape != self._grid.shape:
            return last is not None
        change = _mean_change(last.ravel(), self._grid.ravel())
        is_cut = change > max(LEAST_CHANGE, SUDDEN * self._usual)
        self._usual = max(min(change, LEAST_CHANGE) if is_cut else change, FADE * self._usual)
        return is_cut
