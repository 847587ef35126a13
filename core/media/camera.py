"""Cameras, which get busy, unplugged and stuck, and are reopened until they work again."""

import os
import queue
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..support.errors import FacefitError
from ..support.frame import Frame
from .sources import FALLBACK_RATE, Source, SourceKind

OPEN_SECONDS = 25.0
STALL_SECONDS = 2.0
"""A camera that gives nothing new for this long is reopened."""
RETRY_SECONDS = 1.0
RAW_PIXELS_PER_SECOND = 640 * 480 * 30
"""Past this, uncompressed frames exceed what USB 2 carries."""
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_BACKEND = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(
    sys.platform, cv2.CAP_ANY
)


@dataclass(frozen=True)
class CameraMode:
    """A size and a rate, asked for or granted."""

    width: int = 640
    height: int = 480
    rate: float = FALLBACK_RATE
    codec: str = ""

    def __str__(self) -> str:
        return f"{self.width}×{self.height} at {self.rate:g} fps {self.codec}".strip()


def list_cameras() -> dict[int, str]:
    """The connected cameras' names, by number."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index: camera.name for camera in enumerate_cameras(_BACKEND)}


class _Connection(threading.Thread):
    """One opening of a device. It has its own thread, since a stuck `read` cannot be ended."""

    def __init__(self, index: int, wanted: CameraMode) -> None:
        super().__init__(name="camera", daemon=True)
        self.events: queue.Queue[Frame | CameraMode | str] = queue.Queue(8)
        self.abandoned = threading.Event()
        self._index, self._wanted = index, wanted
        self.start()

    def run(self) -> None:
        capture = cv2.VideoCapture(self._index, _BACKEND)
        try:
            self.post(self._stream(capture) if capture.isOpened() else self._why_closed())
        except cv2.error:
            self.post("gave an error")
        finally:
            capture.release()

    def post(self, event: Frame | CameraMode | str) -> None:
        if self.events.full():
            with suppress(queue.Empty):
                self.events.get_nowait()
        with suppress(queue.Full):
            self.events.put_nowait(event)

    def _why_closed(self) -> str:
        device = Path(f"/dev/video{self._index}")
        if sys.platform == "linux" and device.exists() and not os.access(device, os.R_OK | os.W_OK):
            return "may not be used by you: join the `video` group"
        if self._index not in list_cameras():
            return "is not connected"
        return "is busy in another program, or access to it is denied in the privacy settings"

    def _stream(self, capture: cv2.VideoCapture) -> str:
        """Pass frames on until something goes wrong, and say what."""
        wanted = self._wanted
        if wanted.width * wanted.height * wanted.rate > RAW_PIXELS_PER_SECOND:
            capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, wanted.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, wanted.height)
        capture.set(cv2.CAP_PROP_FPS, wanted.rate)
        previous, changed_at = None, time.perf_counter()
        while not self.abandoned.is_set():
            decoded, image = capture.read()
            if not decoded:
                return "is busy in another program" if previous is None else "was unplugged"
            if previous is None or image.shape != previous.shape:
                code = (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
                codec = code.decode() if code.isalnum() else ""
                self.post(
                    CameraMode(
                        image.shape[1],
                        image.shape[0],
                        round(capture.get(cv2.CAP_PROP_FPS), 1),
                        codec,
                    )
                )
            elif np.array_equal(image[::8, ::8], previous[::8, ::8]):
                if time.perf_counter() - changed_at > 0.75 * STALL_SECONDS:
                    return "keeps giving the same picture"
                time.sleep(1 / wanted.rate)  # an unplugged device can answer at once, for ever
                self.post(Frame(image, 0, 0.0))
                continue
            previous, changed_at = image, time.perf_counter()
            self.post(Frame(image, 0, 0.0))
        return "was closed"


class Camera(Source):
    """A camera. Unless `patient`, one that does not work at first is an error."""

    kind = SourceKind.CAMERA

    def __init__(
        self, index: int, wanted: CameraMode | None = None, *, patient: bool = False
    ) -> None:
        self.name = list_cameras().get(index, f"Camera {index}")
        self.granted: CameraMode | None = None
        self._index, self._wanted, self._patient = index, wanted or CameraMode(), patient
        self._connection: _Connection | None = None
        self._stop = threading.Event()
        self._n_frames, self._began_at, self._trouble = 0, 0.0, ""

    @staticmethod
    def ask_permission(index: int) -> None:
        """Call on the main thread first: macOS asks the user only from there."""
        if sys.platform == "darwin":
            cv2.VideoCapture(index, _BACKEND).release()

    def read(self) -> Frame | None:
        """The next frame, however long that takes. `None` only after `interrupt`."""
        while not self._stop.is_set():
            patience = STALL_SECONDS if self._connection else OPEN_SECONDS
            connection = self._connection = self._connection or _Connection(
                self._index, self._wanted
            )
            try:
                event = connection.events.get(timeout=patience)
            except queue.Empty:
                event = "has stopped answering"
            if isinstance(event, Frame):
                self._began_at = self._began_at or event.taken_at
                self._n_frames += 1
                return Frame(
                    event.image,
                    self._n_frames - 1,
                    event.taken_at - self._began_at,
                    None,
                    event.taken_at,
                )
            if isinstance(event, CameraMode):
                self.granted, self.rate, self._trouble = event, event.rate or FALLBACK_RATE, ""
                self.notify(f"{self.name} gives {event}")
            elif not self._stop.is_set():
                self._recover(connection, event)
        return None

    def _recover(self, connection: _Connection, trouble: str) -> None:
        connection.abandoned.set()
        self._connection = None
        if not self._n_frames and not self._patient:
            raise FacefitError(f"{self.name} {trouble}")
        if trouble != self._trouble:
            self.notify(f"{self.name} {trouble}. Reconnecting…")
        self._trouble = trouble
        self._stop.wait(RETRY_SECONDS)

    def interrupt(self) -> None:
        """See `Source`."""
        self._stop.set()
        if connection := self._connection:
            connection.post("was closed")

    def close(self) -> None:
        """See `Source`."""
        self._stop.set()
        if connection := self._connection:
            connection.abandoned.set()
            connection.join(0.5)
