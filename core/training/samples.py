"""One annotated object, cut out of its picture so that training holds no whole pictures."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..geometry.box import Box
from ..geometry.pyramid import shrunk_region, to_colour
from ..support.arrays import Array, Image, Points

MAX_SIZE = 190
"""A larger object is shrunk to this many pixels."""
MARGIN = 0.55
"""The background kept on each side, in object sizes."""
JPEG_QUALITY = 96


@dataclass(frozen=True, eq=False)
class Sample:
    """A crop, held compressed, with the landmarks in its coordinates."""

    name: str
    jpeg: Array
    points: Points

    @classmethod
    def cut(cls, name: str, image: Image, points: Points) -> Self:
        """Crop and shrink `image` around `points`."""
        box = Box.around(points)
        size = max(box.width, box.height)
        crop, to_crop = shrunk_region(image, box.grown(MARGIN * size), MAX_SIZE / size)
        _, jpeg = cv2.imencode(".jpg", to_colour(crop), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        return cls(name, jpeg, to_crop.apply(points))

    def grey(self) -> Image:
        """The crop in grey."""
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_GRAYSCALE))

    def colour(self) -> Image:
        """The crop in BGR."""
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR))
