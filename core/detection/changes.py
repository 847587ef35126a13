"""Which parts of a video's frame have changed since they were last searched."""

import cv2
import numpy as np

from ..geometry.box import Box
from ..support.arrays import Array, Image

N_ROWS = 60
"""A frame is compared as a grid of square cells, with this many rows. A face that the usual scan
finds is then at least ten cells high."""
DARK = 12.0
"""Grey levels that are added before the logarithm, so that noise in the dark is no change."""
LEAST_CHANGE = 0.06
"""A cell has changed if its log brightness, less that of the cells around it, moves this much."""
LEAST_SHARE, MARGIN = 0.12, 0.3
"""A change matters if it covers this share of an object's area. It is then searched with this
margin, in object sizes."""


def pattern_of(frame: Image) -> Array:
    """A coarse picture of local contrast, which light and soft shadows hardly change."""
    stride = max(len(frame) // (4 * N_ROWS), 1)
    green = (frame if frame.ndim == 2 else frame[..., 1])[::stride, ::stride]
    size = max(round(N_ROWS * frame.shape[1] / len(frame)), 1), N_ROWS
    cells = np.log(cv2.resize(green, size, interpolation=cv2.INTER_AREA) + np.float32(DARK))
    return np.asarray(cells - cv2.blur(cells, (5, 5)))


class Changes:
    """Remembers how each part of the frame looked when one kind of scan last found nothing."""

    def __init__(self, frame_shape: tuple[int, ...], smallest: float) -> None:
        """The scan finds objects of `smallest` pixels and up."""
        self._cell = frame_shape[0] / N_ROWS
        self._smallest = smallest / self._cell
        self._searched: Array | None = None

    def forget(self, box: Box | None = None) -> None:
        """Have a part of the frame searched again, or all of it."""
        if box is None:
            self._searched = None
        elif self._searched is not None:
            self._searched[Box(*np.divide(box, self._cell)).slices(self._searched.shape)] = np.inf

    def take(self, pattern: Array) -> list[Box]:
        """The parts to search, in the frame's pixels. They count as searched from now on."""
        if self._searched is None:
            self._searched = np.full_like(pattern, np.inf)
        changed = (np.abs(pattern - self._searched) > LEAST_CHANGE).view(np.uint8)
        side = 2 * round(MARGIN * self._smallest) + 1
        least = max(LEAST_SHARE * self._smallest**2, 2)
        if cv2.countNonZero(changed) < least:
            return []
        _, labels, blobs, _ = cv2.connectedComponentsWithStats(
            cv2.dilate(changed, np.ones((side, side)))
        )
        counts = np.bincount(labels[changed > 0].astype(int), minlength=len(blobs))
        boxes = [Box(*blob) for blob in blobs[counts >= least, :4].tolist()]
        for x, y, width, height in (map(int, box) for box in boxes):
            self._searched[y : y + height, x : x + width] = pattern[y : y + height, x : x + width]
        return [Box(*np.multiply(box, self._cell).tolist()) for box in boxes]
