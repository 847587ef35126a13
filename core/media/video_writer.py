"""H.264 video with real timestamps, in a container that stays readable if writing stops."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np
lazy import av
lazy from av.video.reformatter import VideoReformatter

from ..geometry.pose import Pose
from ..support.arrays import Image
from ..support.errors import require

TICKS = 90_000
MAX_SIDE = 4096
_BT709 = _LIMITED_RANGE = 1
_FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
CONTAINERS = {".mp4": ("mp4", _FRAGMENTED), ".mov": ("mov", _FRAGMENTED), ".mkv": ("matroska", {})}


def check_video_name(path: Path) -> None:
    """Refuse a name whose container cannot be written."""
    require(path.suffix.lower() in CONTAINERS, f"{path}: end the name in {', '.join(CONTAINERS)}")


class VideoWriter:
    """The first frame sets the size. Frames of another size are fitted into it."""

    def __init__(self, path: Path, rate: float) -> None:
        check_video_name(path)
        container, options = CONTAINERS[path.suffix.lower()]
        self._container: Any = av.open(f"file:{path}", "w", container, options=options)
        self._rate = Fraction(rate).limit_denominator(1001)
        self._stream: Any = None
        self._converter = VideoReformatter()
        self._tick, self._time = 0, 0.0

    def write(self, image: Image, timestamp: float) -> None:
        """Add a BGR frame. After a jump back in time, the video goes on at its usual rate."""
        if self._stream is None:
            self._begin(image)
        else:
            seconds = timestamp - self._time
            self._tick += max(round((seconds if seconds > 0 else 1 / self._rate) * TICKS), 1)
        self._time = timestamp
        frame = av.VideoFrame.from_ndarray(self._fitted(image), "bgr24")
        frame = self._converter.reformat(
            frame, format="yuv420p", dst_colorspace=_BT709, dst_color_range=_LIMITED_RANGE
        )
        frame.pts, frame.time_base = self._tick, Fraction(1, TICKS)
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        """Finish the file."""
        try:
            if self._stream is not None:
                self._container.mux(self._stream.encode())
        finally:
            self._container.close()

    def _begin(self, image: Image) -> None:
        options = {
            "preset": "veryfast",
            "crf": "20",
            "bf": "0",
            "g": str(max(round(self._rate), 1)),
        }
        self._stream = stream = self._container.add_stream("libx264", self._rate, options)
        self._codec = codec = stream.codec_context
        zoom = min(1.0, MAX_SIDE / max(image.shape))
        codec.height, codec.width = (
            max(int(side * zoom + 1) // 2 * 2, 2) for side in image.shape[:2]
        )
        codec.pix_fmt, codec.time_base = "yuv420p", Fraction(1, TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = _LIMITED_RANGE

    def _fitted(self, image: Image) -> Image:
        size = np.array([self._codec.width, self._codec.height])
        given = np.array(image.shape[1::-1])
        if np.array_equal(size, given):
            return np.ascontiguousarray(image)
        zoom = 1.0 if np.abs(size - given).max() <= 1 else (size / given).min()
        pose = Pose.of(zoom, complex(*(size - given * zoom) // 2))
        return cv2.warpAffine(image, pose.matrix(), size.tolist())
