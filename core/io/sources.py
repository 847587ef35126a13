"""Where frames come from: the interface, and video files and pictures."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import cv2

from ..arrays import Image
from ..errors import FacefitError, require
from ..limits import MAX_PIXELS
from .files import check_readable
from .images import read_image

FALLBACK_RATE = 30.0
MAX_RATE = 1000.0
MAX_BAD_FRAMES = 30
"""A video ends after this many frames in a row that do not decode."""
_TEXT_CODECS = {cv2.VideoWriter.fourcc(*name) for name in ("ansi", "bint")}


class Kind(StrEnum):
    """The kinds of source."""

    CAMERA = "camera"
    VIDEO = "video"
    PICTURES = "pictures"
    DEMO = "demo"


@dataclass(frozen=True, eq=False)
class Shot:
    """One frame. `index` counts from 0 and `timestamp` is in seconds from the source's start."""

    image: Image
    index: int
    timestamp: float
    path: Path | None = None
    """Set for a picture of its own, which owes nothing to the frame before."""
    taken_at: float = field(default_factory=time.perf_counter)


class Source:
    """Gives frames in order. Only `interrupt` may be called from another thread than the reader."""

    name: str
    kind: Kind
    rate: float = FALLBACK_RATE
    n_frames: int | None = None
    notify: Callable[[str], None] = staticmethod(lambda _: None)
    """Receives what the user should hear of while the source carries on."""

    @property
    def paused(self) -> bool:
        """Whether the newest frame will stay the newest."""
        return False

    def read(self) -> Shot | None:
        """The next frame, or `None` at the end."""
        raise NotImplementedError

    def seek(self, index: int) -> None:
        """Make `index` the next frame, if this source can."""

    def interrupt(self) -> None:
        """Make a `read` that is waiting return."""

    def close(self) -> None:
        """Release the file or device."""


class VideoFile(Source):
    """A video, turned upright by its metadata."""

    kind = Kind.VIDEO

    def __init__(self, path: Path) -> None:
        check_readable(path)
        self.name, self._path = path.name, path
        self._capture = capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        undecodable = f"{path}: not a video that can be decoded"
        # FFmpeg will play a text file as a film of its letters.
        require(
            capture.isOpened() and int(capture.get(cv2.CAP_PROP_FOURCC)) not in _TEXT_CODECS,
            undecodable,
        )
        pixels = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        require(pixels <= MAX_PIXELS, f"{path}: its frames are past the limit on pixels")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        rate, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.rate = rate if 0 < rate < MAX_RATE else FALLBACK_RATE
        self.n_frames = int(count) if 0 < count < 2**31 else None
        self._duration = count / rate if self.n_frames and rate > 0 else 0.0
        self._index, self._time = 0, -math.inf
        self._first = self._decode()
        require(self._first, undecodable)

    def read(self) -> Shot | None:
        """See `Source`."""
        shot, self._first = self._first or self._decode(), None
        if shot is None and 0 <= self._time < 0.9 * self._duration - 1:
            self.notify(
                f"{self._path}: the video breaks off at {self._time:.1f} s of "
                f"{self._duration:.1f} s"
            )
        return shot

    def _decode(self) -> Shot | None:
        for _ in range(MAX_BAD_FRAMES):
            decoded, image = self._capture.read()
            if decoded:
                break
        else:
            return None
        timestamp = max(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, 0.0)
        # Some containers give 0 for their last frames.
        self._time = timestamp if timestamp > self._time else self._time + 1 / self.rate
        self._index += 1
        return Shot(image, self._index - 1, self._time)

    def seek(self, index: int) -> None:
        """See `Source`."""
        self._capture.set(cv2.CAP_PROP_POS_FRAMES, index)
        self._first, self._index, self._time = None, index, -math.inf

    def close(self) -> None:
        """See `Source`."""
        self._capture.release()


class Pictures(Source):
    """Unrelated pictures, one a second. One that cannot be read is reported and passed over."""

    kind = Kind.PICTURES
    rate = 1.0

    def __init__(self, name: str, paths: Sequence[Path]) -> None:
        self.name, self.n_frames, self.paths, self._index = name, len(paths), paths, 0
        self._n_read = 0

    def read(self) -> Shot | None:
        """See `Source`."""
        while self._index < len(self.paths):
            index, self._index = self._index, self._index + 1
            try:
                image = read_image(self.paths[index])
            except FacefitError as error:
                if not self._n_read and self._index == len(self.paths):
                    raise
                self.notify(str(error))
            else:
                self._n_read += 1
                return Shot(image, index, index / self.rate, self.paths[index])
        return None

    def seek(self, index: int) -> None:
        """See `Source`."""
        self._index = index
