"""Detection on a thread of its own, so that a scan never delays a tracked face."""

import threading
import time

from ..detection.hog import Detector
from ..geometry.box import Box
from ..support.arrays import Image
from ..support.errors import FacefitError
from .channel import Channel

DUTY = 0.09
"""The share of one core that scanning may use."""
MAX_REST = 0.35
MAX_AGE = 0.5
"""Seconds after which a scan's boxes are too old to start from."""


class BackgroundDetector:
    """Answers at once, with the boxes of an earlier frame if a scan has finished."""

    def __init__(self, detector: Detector) -> None:
        self.scan_seconds = 0.0
        self._detector = detector
        self._frames: Channel[Image] = Channel(1, lossy=True)
        self._found: list[tuple[float, list[Box] | FacefitError]] = []
        self._ready_at = 0.0
        self._thread = threading.Thread(target=self._scan, name="detector", daemon=True)
        self._thread.start()

    def detect(self, frame: Image) -> list[Box]:
        """See `Detector`."""
        now = time.perf_counter()
        if now >= self._ready_at:
            self._ready_at = float("inf")
            self._frames.put(frame)
        finished_at, found = self._found.pop() if self._found else (now, [])
        if isinstance(found, FacefitError):
            raise found
        return found if now - finished_at < MAX_AGE else []

    def close(self) -> None:
        """End the thread."""
        self._frames.close()
        self._thread.join()

    def _scan(self) -> None:
        while (frame := self._frames.get()) is not None:
            began = time.perf_counter()
            try:
                found: list[Box] | FacefitError = self._detector.detect(frame)
            except FacefitError as error:
                found = error
            ended = time.perf_counter()
            self.scan_seconds = ended - began
            self._found = [(ended, found)]
            self._ready_at = ended + min(self.scan_seconds * (1 / DUTY - 1), MAX_REST)
