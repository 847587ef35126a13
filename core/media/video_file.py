"""Reading video. PyAV does it, because OpenCV silently stretches frames whose size changes."""

import math
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import cv2
from av.video.reformatter import VideoReformatter

from ..support.arrays import Image
from ..support.errors import FacefitError, require
from ..support.files import check_readable
from ..support.frame import Frame
from ..support.limits import MAX_PIXELS
from .sources import FALLBACK_RATE, Source, SourceKind

MAX_RATE = 1000.0
MISSING_SECONDS = 0.3
"""A video that ends this much sooner than it claims to has been cut off."""
SEEK_LEAD = 0.6
"""Some containers land late, so a seek aims this many seconds early and decodes forward."""
SQUARE_PIXELS = (0.88, 1.14)
_TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg plays a text file as a film of letters
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def _open(path: Path) -> Any:
    # Before version 19, which needs a newer Python, PyAV refuses a title that is not UTF-8.
    lenient: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(f"file:{path}", **lenient)


class VideoFile(Source):
    """A video as a player shows it: upright, and with square pixels."""

    kind = SourceKind.VIDEO

    def __init__(self, path: Path) -> None:
        check_readable(path)
        self.name, self._path = path.name, path
        undecodable = f"{path}: not a video that can be decoded"
        try:
            self._container = _open(path)
        except av.FFmpegError as error:
            raise FacefitError(undecodable) from error
        stream: Any = self._container.streams.best("video")
        codec = stream and stream.codec_context
        require(codec and codec.name not in _TEXT_CODECS, undecodable)
        require(
            codec.width * codec.height <= MAX_PIXELS,
            f"{path}: its frames are past the limit on pixels",
        )
        self._use(stream)
        self._converter = VideoReformatter()
        rates = (stream.average_rate, stream.guessed_rate)
        self.rate = next((float(r) for r in rates if r and r < MAX_RATE), FALLBACK_RATE)
        self._duration = float((stream.duration or 0) * stream.time_base)
        seconds = self._duration or (self._container.duration or 0) / av.time_base
        count = stream.frames or round(seconds * self.rate)
        self.n_frames = count if 0 < count < 2**31 else None
        self._index, self._time = 0, -math.inf
        self._times = array("d")
        self._frames = self._decode()
        self._next: Any = next(self._frames, None)
        if self._next is None:
            raise FacefitError(undecodable)
        self._start = self._next.time or 0.0

    def read(self) -> Frame | None:
        """See `Source`."""
        frame, self._next = self._next or next(self._frames, None), None
        if frame is None:
            n_missing = self._stream.frames - self._index
            seconds = max(self._duration, self._stream.frames / self.rate)
            if n_missing > 1 and 0 <= self._time < seconds - 1 / self.rate - MISSING_SECONDS:
                self.notify(
                    f"{self._path}: the video breaks off at {self._time:.1f} s of {seconds:.1f} s"
                )
            return None
        timestamp = max((frame.time or 0.0) - self._start, 0.0)
        # Some containers have no timestamps, or begin again where two files were joined.
        self._time = timestamp if timestamp > self._time else self._time + 1 / self.rate
        if self._index == len(self._times):
            self._times.append(self._time)
        self._index += 1
        return Frame(self._picture(frame), self._index - 1, self._time)

    def seek(self, index: int) -> None:
        """See `Source`. Past the frames read so far, it counts them at the average rate."""
        if index == self._index:
            return
        known = index < len(self._times)
        target = self._start + (self._times[index] - 1e-6 if known else (index - 0.5) / self.rate)
        if target - self._start < SEEK_LEAD or not self._jump(target - SEEK_LEAD):
            number = self._stream.index
            self._container.close()
            self._container = _open(self._path)
            self._use(self._container.streams[number])
        self._frames, self._index, self._time = self._decode(), index, -math.inf
        self._next = next((f for f in self._frames if f.time is None or f.time >= target), None)

    def _use(self, stream: Any) -> None:
        self._stream, codec = stream, stream.codec_context
        codec.thread_type, codec.options = "AUTO", {"max_pixels": str(MAX_PIXELS)}

    def _jump(self, seconds: float) -> bool:
        try:
            self._container.seek(int(seconds / self._stream.time_base), stream=self._stream)
        except av.FFmpegError:  # a bare stream, with no index
            return False
        return True

    def close(self) -> None:
        """See `Source`."""
        self._frames, self._next = iter(()), None  # a cycle, which would keep the decoder's buffers
        self._container.close()

    def _decode(self) -> Iterator[Any]:
        """Every frame that decodes, past any that do not."""
        with suppress(av.FFmpegError):
            for packet in self._container.demux(self._stream):
                with suppress(av.FFmpegError):
                    yield from packet.decode()

    def _picture(self, frame: Any) -> Image:
        aspect = float(self._stream.sample_aspect_ratio or 1)
        stretched = 0.2 < aspect < 5 and not SQUARE_PIXELS[0] < aspect < SQUARE_PIXELS[1]
        width = max(round(frame.width * aspect), 1) if stretched else frame.width
        image: Image = self._converter.reformat(frame, width, frame.height, "bgr24").to_ndarray()
        turn = _TURNS.get(frame.rotation % 360)
        return image if turn is None else cv2.rotate(image, turn)
