"""One annotated object, cut out of its picture so that training holds no whole pictures."""

from dataclasses import dataclass
from enum import IntEnum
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


class Label(IntEnum):
    """What is known of a landmark in a picture."""

    TURNED_AWAY = 0
    """A point that is not placed, because it is on the far side of the object."""
    MISSING = 1
    """A point that is not placed, for no known reason."""
    COVERED = 2
    """A point that is placed, but lies behind something."""
    PASTED_OVER = 3
    """Placed in full view, and then hidden by training."""
    IN_VIEW = 4


@dataclass(frozen=True, eq=False)
class Sample:
    """A crop, held compressed, with the landmarks in its coordinates."""

    name: str
    jpeg: Array
    points: Points
    """NaN where there is no label, until `completed` fills those in."""
    labels: Array
    """The `Label` of each point."""
    size: float
    """The object's size in the crop, in pixels."""
    yaw: float = 0.0
    """How far it is turned sideways, in degrees, where that can be told."""

    @classmethod
    def cut(cls, name: str, image: Image, points: Points, covered: Array | None = None) -> Self:
        """Crop and shrink `image` around `points`."""
        unlabelled = np.isnan(points[:, 0])
        box = Box.around(points[~unlabelled])
        size = max(box.width, box.height)
        crop, to_crop = shrunk_region(image, box.grown(MARGIN * size), MAX_SIZE / size)
        _, jpeg = cv2.imencode(".jpg", to_colour(crop), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        labels = np.where(False if covered is None else covered, Label.COVERED, Label.IN_VIEW)
        labels = np.where(unlabelled, Label.MISSING, labels).astype(np.int8)
        return cls(name, jpeg, to_crop.apply(points), labels, size * to_crop.scale)

    def grey(self) -> Image:
        """The crop in grey."""
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_GRAYSCALE))

    def colour(self) -> Image:
        """The crop in BGR."""
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR))
