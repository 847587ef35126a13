"""Checks of what callers pass to a tracker."""

from numbers import Integral

import numpy as np

from ..support.arrays import Image
from ..support.errors import FacefitError, require
from ..support.limits import MAX_FACES, MAX_PIXELS


def check_settings(max_faces: int, smoothing: float, field_of_view: float) -> None:
    """Refuse settings that are out of range."""
    require(
        isinstance(max_faces, Integral) and 1 <= int(max_faces) <= MAX_FACES,
        f"the number of faces must be 1 to {MAX_FACES}",
    )
    require(0 <= smoothing <= 1, "smoothing must be 0 to 1")
    require(5 <= field_of_view <= 170, "the field of view must be 5 to 170 degrees")


def checked_frame(frame: Image) -> Image:
    """A frame as `uint8` grey or BGR, or an error that says what is wrong with it."""
    require(isinstance(frame, np.ndarray), f"a frame is a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise FacefitError(
            f"a frame holds uint8 values from 0 to 255, not {frame.dtype}; convert it first"
        )
    channels = frame.shape[2:]
    if frame.ndim < 2 or channels not in ((), (1,), (3,), (4,)) or frame.size == 0:
        raise FacefitError(f"a frame is (height, width) or (height, width, 3), not {frame.shape}")
    require(frame.shape[0] * frame.shape[1] <= MAX_PIXELS, "the frame is past the limit on pixels")
    return frame[..., 0] if channels == (1,) else frame
