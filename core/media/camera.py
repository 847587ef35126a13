"""Cameras, which get busy, unplugged and stuck, and are reopened until they work again."""

import queue
import threading
from collections import deque
from dataclasses import replace

from ..support.errors import FacefitError
from ..support.frame import Frame
from . import capture
from .capture import CameraMode, Capture, Notice
from .sources import Source, SourceKind

OPEN_SECONDS = 25.0
RETRY_SECONDS = 1.0
RATE_SECONDS = 2.0
"""The rate is measured over this long, and is first given after half of it."""


class Camera(Source):
    """A camera. Unless `patient`, one that does not work at first is an error."""

    kind = SourceKind.CAMERA

    def __init__(
        self, index: int, wanted: CameraMode | None = None, *, patient: bool = False
    ) -> None:
        super().__init__(capture.list_cameras().get(index, f"Camera {index}"))
        self.granted: CameraMode | None = None
        """What it gives now, with the rate as measured."""
        self._index, self._wanted, self._patient = index, wanted or CameraMode(), patient
        self.rate = self._wanted.rate
        self._capture: Capture | None = None
        self._stop = threading.Event()
        self._recent: deque[float] = deque()
        self._n_frames, self._began_at, self._said = 0, 0.0, ""

    def read(self) -> Frame | None:
        """The next frame, however long that takes. `None` only after `interrupt`."""
        while not self._stop.is_set():
            opened = self._capture = self._capture or Capture(self._index, self._wanted)
            try:
                patience = 1.5 * capture.STALL_SECONDS if self.granted else OPEN_SECONDS
                event = opened.events.get(timeout=patience)
            except queue.Empty:
                event = capture.Trouble("has stopped answering")
            if isinstance(event, Frame):
                return self._numbered(event)
            if isinstance(event, CameraMode):
                self.granted = event
                self._recent.clear()
            elif isinstance(event, Notice):
                self._say(event)
            elif not self._stop.is_set():
                self._recover(opened, event)
        return None

    def interrupt(self) -> None:
        self._stop.set()
        if opened := self._capture:
            opened.post(Notice("was closed"))

    def close(self) -> None:
        self._stop.set()
        if opened := self._capture:
            opened.abandoned.set()
            opened.join(0.5)

    def _numbered(self, frame: Frame) -> Frame:
        recent, now, image = self._recent, frame.taken_at, frame.image
        recent.append(now)
        while len(recent) > 2 and now - recent[1] > RATE_SECONDS:
            recent.popleft()
        mode = self.granted or CameraMode(image.shape[1], image.shape[0], 0.0)
        if now - recent[0] >= RATE_SECONDS / 2:
            self.rate = (len(recent) - 1) / (now - recent[0])
            if not mode.rate:
                self._say(f"gives {replace(mode, rate=self.rate)}")
            mode = replace(mode, rate=self.rate)
        self.granted, self._began_at = mode, self._began_at or now
        self._n_frames += 1
        return Frame(image, self._n_frames - 1, now - self._began_at, None, now)

    def _recover(self, opened: Capture, trouble: str) -> None:
        opened.abandoned.set()
        self._capture = self.granted = None
        if not self._n_frames and not self._patient:
            raise FacefitError(f"{self.name} {trouble}")
        self._say(f"{trouble}. Reconnecting…")
        self._stop.wait(RETRY_SECONDS)

    def _say(self, words: str) -> None:
        if words != self._said and not self._stop.is_set():
            self.notify(f"{self.name} {words}")
        self._said = words
