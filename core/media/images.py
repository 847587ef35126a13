"""Reading and writing pictures."""

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from ..geometry.pyramid import to_colour
from ..support.arrays import Array, Image
from ..support.errors import FacefitError, require
from ..support.files import check_readable, files_in, replacing
from ..support.limits import MAX_IMAGE_BYTES, MAX_PIXELS

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_PAGED = (".tif", ".tiff", ".webp")
_MAX_PAGES = 1 << 20
_AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH


def read_image(path: Path) -> Image:
    """A picture, or the first page of one, as 8-bit BGR, turned upright by its EXIF tag."""
    return read_pages(path, 0, 1)[0]


def read_pages(path: Path, first: int, count: int) -> list[Image]:
    """Up to `count` pages of a picture file, and at least one."""
    if not (pages := _decoded(path, first, count)):
        where = f"page {first + 1} is " if first else ""
        raise FacefitError(f"{path}: {where}not a picture that can be decoded")
    return [to_colour(_eight_bits(page)) for page in pages]


def count_pages(path: Path) -> int:
    """How many pages a file has. A second one of another size is a preview, and does not count."""
    with suppress(FacefitError):  # which `read_pages` raises again
        second = _decoded(path, 1, 1) if path.suffix.lower() in _PAGED else []
        if second and second[0].shape[:2] == read_image(path).shape[:2]:
            return bisect_left(range(_MAX_PAGES), True, key=lambda k: not _decoded(path, k, 1))
    return 1


def _decoded(path: Path, first: int, count: int) -> Sequence[Array]:
    check_readable(path, MAX_IMAGE_BYTES)
    too_large = f"{path}: more than the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        if path.suffix.lower() in _PAGED and (first, count) != (0, 1):
            data = np.memmap(path, np.uint8, "r")
            pages = cv2.imdecodemulti(data, _AS_STORED, None, (first, first + count))[1]
        else:
            only = cv2.imdecode(np.fromfile(path, np.uint8), _AS_STORED)
            pages = [] if only is None else [only]
    except cv2.error as error:  # raised only for a size in the header that OpenCV refuses
        raise FacefitError(too_large) from error
    require(all(page.shape[0] * page.shape[1] <= MAX_PIXELS for page in pages), too_large)
    return pages


def _eight_bits(image: Array) -> Image:
    """Cameras put 10, 12 or 14 bits in a 16-bit file, so the brightest pixel sets the range."""
    if image.dtype == np.uint8:
        return image
    image = np.nan_to_num(image, posinf=0).clip(0) if image.dtype.kind != "u" else image
    brightest = image.max()
    bits = max(int(brightest).bit_length(), 8)
    white = 1 if image.dtype.kind == "f" and brightest < 2 else 2 ** (bits + bits % 2) - 1
    return cv2.convertScaleAbs(image, alpha=255 / white)


def write_image(path: Path, image: Image) -> None:
    """Write a picture atomically, in the format that its name ends in."""
    require(path.suffix.lower() in IMAGE_SUFFIXES, f"{path}: name the picture .png or .jpg")
    with replacing(path) as temporary:
        temporary.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def fingerprint(image: Image) -> int:
    """64 bits of a grid of its pixels, which a picture has under any name."""
    step = max(image.shape) // 256 + 1
    return int.from_bytes(hashlib.sha256(image[::step, ::step].tobytes()).digest()[:8])


def images_in(folder: Path, *, deep: bool = False) -> list[Path]:
    """The pictures of a folder, in natural order."""
    paths = files_in(folder, IMAGE_SUFFIXES, deep=deep)
    require(paths, f"{folder}: no pictures in this folder")
    return paths
