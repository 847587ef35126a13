"""A decoded frame as a player shows it: in its true colours and proportions, and upright."""

from typing import Any

import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from ..support.arrays import Image

UNTAGGED = 2
HD_WIDTH, HD_HEIGHT = 1280, 720
"""From this width or height on, players take a video's untagged colours to be BT.709's."""
MAX_STRETCH = 5.0
_IDENTITY = (1, 0, 0, 0, 1)


class Display:
    """Converts the frames of one stream, whose `first` frame carries its display matrix."""

    def __init__(self, first: Any, pixel_aspect: float) -> None:
        self._converter = VideoReformatter()
        self._aspect = pixel_aspect if 1 / MAX_STRETCH < pixel_aspect < MAX_STRETCH else 1.0
        # The matrix takes (x, y) to (ax + cy, bx + dy). `frame.rotation` cannot tell of a flip.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else _IDENTITY
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get(
            (across < 0, down < 0)
        )

    def picture(self, frame: Any) -> Image:
        """A frame as BGR."""
        is_hd = frame.width >= HD_WIDTH or frame.height >= HD_HEIGHT
        colours = Colorspace.ITU709 if is_hd and frame.colorspace == UNTAGGED else None
        width = max(round(frame.width * self._aspect), 1)
        converted = self._converter.reformat(frame, width, frame.height, "bgr24", colours)
        image: Image = converted.to_ndarray()
        image = cv2.transpose(image) if self._transposed else image
        return image if self._flip is None else cv2.flip(image, self._flip)
