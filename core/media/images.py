"""Reading and writing pictures."""

from pathlib import Path

import cv2
import numpy as np

from ..support.arrays import Image
from ..support.errors import FacefitError, require
from ..support.files import check_readable, files_in, replacing
from ..support.limits import MAX_IMAGE_BYTES, MAX_PIXELS

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


def read_image(path: Path) -> Image:
    """A picture as 8-bit BGR, turned upright by its EXIF tag."""
    check_readable(path, MAX_IMAGE_BYTES)
    too_large = f"{path}: more than the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error as error:  # raised only for a size in the header that OpenCV refuses
        raise FacefitError(too_large) from error
    if image is None:
        raise FacefitError(f"{path}: not a picture that can be decoded")
    require(image.shape[0] * image.shape[1] <= MAX_PIXELS, too_large)
    return image


def write_image(path: Path, image: Image) -> None:
    """Write a picture atomically, in the format that its name ends in."""
    require(path.suffix.lower() in IMAGE_SUFFIXES, f"{path}: name the picture .png or .jpg")
    with replacing(path) as temporary:
        temporary.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def images_in(folder: Path) -> list[Path]:
    """The pictures of a folder, in natural order."""
    paths = files_in(folder, IMAGE_SUFFIXES)
    require(paths, f"{folder}: no pictures in this folder")
    return paths
