"""One opening of a camera through OpenCV, with what each system's backend needs."""

import logging
import os
import queue
import sys
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
lazy import AVFoundation
lazy from cv2_enumerate_cameras import enumerate_cameras

from ..support.arrays import Image
from ..support.frame import Frame
from .sources import FALLBACK_RATE

PLATFORM: str = sys.platform
FIRST_FRAME_SECONDS = 10.0
"""For this long after opening, reads may fail."""
STALL_SECONDS = 3.0
"""A camera that gives nothing new for this long is reopened."""
POLL_SECONDS = 0.005
MIN_WAIT = 0.002
N_WAITS = 3
"""A repeated picture is a frame if this many reads in a row each waited `MIN_WAIT` seconds, as for
a shutter or a virtual camera. A device that is gone answers at once."""
RAW_PIXELS_PER_SECOND = 640 * 480 * 30
"""Past this, uncompressed frames exceed what USB 2 carries."""
_BACKENDS = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
_in_use: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
"""A second capture of a camera fails, or on DirectShow crashes when the first is released."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CameraMode:
    """A size and a rate, asked for or measured. A rate of 0 is not known yet."""

    width: int = 640
    height: int = 480
    rate: float = FALLBACK_RATE
    codec: str = ""

    def __str__(self) -> str:
        rate = f" at {self.rate:.0f} fps" if self.rate else ""
        return f"{self.width}×{self.height}{rate} {self.codec}".strip()


class Trouble(str):
    """Why a capture has ended, in words that follow the camera's name."""


class Notice(str):
    """What a capture is waiting for, in words that follow the camera's name."""


class _Permission(IntEnum):
    """AVFoundation's `AVAuthorizationStatus`."""

    NOT_ASKED = 0
    RESTRICTED = 1
    DENIED = 2
    GRANTED = 3


def _permission() -> _Permission:
    if PLATFORM != "darwin":
        return _Permission.GRANTED
    device = AVFoundation.AVCaptureDevice
    return _Permission(device.authorizationStatusForMediaType_(AVFoundation.AVMediaTypeVideo))


def _backend() -> int:
    return _BACKENDS.get(PLATFORM, cv2.CAP_ANY)


def ask_permission(index: int) -> None:
    """Have macOS show its dialog, if it never has. It does so only for the main thread."""
    if _permission() == _Permission.NOT_ASKED:
        cv2.VideoCapture(index, _backend()).release()


def list_cameras() -> dict[int, str]:
    """The connected cameras' names, by number."""
    return {camera.index: camera.name for camera in enumerate_cameras(_backend())}


class Capture(threading.Thread):
    """Posts `events` until one is a `Trouble`. It is a thread, as a stuck read cannot be ended."""

    def __init__(self, index: int, wanted: CameraMode) -> None:
        super().__init__(name="camera", daemon=True)
        self.events: queue.Queue[Frame | CameraMode | Notice | Trouble] = queue.Queue(8)
        self.abandoned = threading.Event()
        self._index, self._wanted = index, wanted
        self.start()

    def run(self) -> None:
        while _permission() == _Permission.NOT_ASKED and not self.abandoned.wait(0.1):
            self.post(Notice("is waiting for your permission"))
        while not self.abandoned.is_set():
            if _in_use[self._index].acquire(timeout=0.1):
                try:
                    self.post(Trouble(self._open_and_stream()))
                finally:
                    _in_use[self._index].release()
                return

    def post(self, event: Frame | CameraMode | Notice | Trouble) -> None:
        """Add an event, in place of the oldest if there are too many."""
        if self.events.full():
            with suppress(queue.Empty):
                self.events.get_nowait()
        with suppress(queue.Full):
            self.events.put_nowait(event)

    def _open_and_stream(self) -> str:
        capture = cv2.VideoCapture(self._index, _backend())
        try:
            if not capture.isOpened():
                return self._why_closed()
            self._ask_for_mode(capture)
            return self._stream(capture)
        except cv2.error:
            _log.debug("Camera %d failed", self._index, exc_info=True)
            return "gave an error"
        finally:
            capture.release()

    def _why_closed(self) -> str:
        device = Path(f"/dev/video{self._index}")
        if PLATFORM == "linux" and device.exists() and not os.access(device, os.R_OK | os.W_OK):
            return "may not be used by you: join the `video` group"
        if _permission() != _Permission.GRANTED:
            return "may not be used: allow it in System Settings > Privacy & Security > Camera"
        if self._index not in list_cameras():
            return "is not connected"
        return "is busy in another program, or access to it is denied in the privacy settings"

    def _ask_for_mode(self, capture: cv2.VideoCapture) -> None:
        wanted = self._wanted
        size = [
            (cv2.CAP_PROP_FRAME_WIDTH, wanted.width),
            (cv2.CAP_PROP_FRAME_HEIGHT, wanted.height),
        ]
        rate, codec = [(cv2.CAP_PROP_FPS, wanted.rate)], []
        if wanted.width * wanted.height * wanted.rate > RAW_PIXELS_PER_SECOND:
            codec = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))]
        # DirectShow forgets the codec at any later change. Elsewhere, the codec decides which
        # sizes there are, and the size which rates.
        requests = [*rate, *size, *codec] if PLATFORM == "win32" else [*codec, *size, *rate]
        for key, value in requests:
            capture.set(key, value)

    def _stream(self, capture: cv2.VideoCapture) -> str:
        """Pass frames on until something goes wrong, and say what."""
        previous: Image | None = None
        mode, trouble = None, "is busy in another program"
        waits: deque[float] = deque([0.0] * N_WAITS, N_WAITS)
        deadline = time.perf_counter() + FIRST_FRAME_SECONDS
        while not self.abandoned.is_set() and time.perf_counter() < deadline:
            idle = time.perf_counter() - time.thread_time()
            decoded, image = capture.read()
            waits.append(time.perf_counter() - time.thread_time() - idle)
            if not decoded:
                trouble = trouble if previous is None else "was unplugged"
            # The first picture may be left over, so it serves only to judge the next.
            elif previous is None or (min(waits) < MIN_WAIT and _same(image, previous)):
                previous, trouble = image, "keeps giving the same picture"
            else:
                if mode is None or image.shape != previous.shape:
                    self.post(mode := _mode_of(capture, image))
                self.post(Frame(image, 0, 0.0))
                previous, deadline = image, time.perf_counter() + STALL_SECONDS
                continue
            time.sleep(POLL_SECONDS)
        return trouble


def _same(image: Image, other: Image) -> bool:
    return np.array_equal(image[::8, ::8], other[::8, ::8])


def _mode_of(capture: cv2.VideoCapture, image: Image) -> CameraMode:
    """Without the rate, which backends report as asked for, as -1 or as infinity."""
    code = (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
    return CameraMode(image.shape[1], image.shape[0], 0.0, code.decode() if code.isalnum() else "")
