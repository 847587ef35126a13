"""One picture of a source with its place in time, and the check of a caller's picture."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .arrays import Image, read_only
from .errors import FacefitError
from .limits import MAX_PIXELS


@dataclass(frozen=True, eq=False)
class Frame:
    """`index` counts from 0, and `timestamp` is in seconds from the source's start."""

    image: Image
    index: int
    timestamp: float
    path: Path | None = None
    """Set for a picture of its own, which owes nothing to the frame before."""
    taken_at: float = field(default_factory=time.perf_counter)
    synthetic: bool = False
    """Whether the model drew it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "image", read_only(self.image))


def checked_image(frame: Image) -> Image:
    """A frame as `uint8` grey or BGR, or an error that says what is wrong with it."""
    if not isinstance(frame, np.ndarray):
        raise FacefitError(f"a frame is a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise FacefitError(
            f"a frame holds uint8 values from 0 to 255, not {frame.dtype}; convert it first"
        )
    channels = frame.shape[2:]
    if frame.ndim < 2 or channels not in ((), (1,), (3,), (4,)):
        raise FacefitError(
            f"a frame is (height, width) or (height, width, 3 or 4), not {frame.shape}"
        )
    if frame.size == 0:
        raise FacefitError(f"the frame is empty: its shape is {frame.shape}")
    if frame.shape[0] * frame.shape[1] > MAX_PIXELS:
        raise FacefitError(f"the frame is past the limit of {MAX_PIXELS // 10**6} megapixels")
    return frame[..., 0] if channels == (1,) else frame
