"""Detection on a thread of its own, so that a scan never delays a tracked face."""

import math
import threading
import time
from collections.abc import Callable

from ..detection.detector import Detection, Detector, Passes
from ..support.arrays import Image
from .channel import Channel

DUTY = 0.09
"""The share of one core that scanning may use."""
MAX_REST = 0.35
MAX_AGE = 0.5
"""Seconds after which a scan's detections are too old to start from."""


class BackgroundDetector(Detector):
    """Answers `search` at once, with the detections of an earlier frame if a scan has finished.

    While `is_paused()`, no later frame will come, so it searches in step. A scan's error is raised
    by the next `search`.
    """

    def __init__(self, detector: Detector, is_paused: Callable[[], bool]) -> None:
        self.scan_seconds = 0.0
        self._detector, self._is_paused = detector, is_paused
        self._frames: Channel[Image] = Channel(1, lossy=True)
        self._found: list[tuple[float, list[list[Detection]] | Exception]] = []
        self._ready_at = 0.0
        self._thread = threading.Thread(target=self._scan, name="detector", daemon=True)
        self._thread.start()

    def search(self, frame: Image, timestamp: float | None) -> Passes:
        if self._is_paused():
            return self._detector.search(frame, None)
        now = time.perf_counter()
        finished_at, found = self._found.pop() if self._found else (now, [])
        if isinstance(found, Exception):
            raise found
        if now >= self._ready_at:
            self._ready_at = math.inf
            self._frames.put(frame)
        return iter(found if now - finished_at < MAX_AGE else [])

    def search_still(self, image: Image) -> Passes:
        return self._detector.search_still(image)

    def search_harder(self, image: Image) -> Passes:
        return self._detector.search_harder(image)

    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        return self._detector.search_thumbnail(thumbnail, frame_size, smallest)

    def close(self) -> None:
        """End the thread."""
        self._frames.close()
        self._thread.join()

    def _scan(self) -> None:
        for frame in self._frames:
            began = time.perf_counter()
            try:
                found: list[list[Detection]] | Exception = (
                    [] if frame is None else list(self._detector.search(frame, began))
                )
            except Exception as error:  # this thread has nobody to tell
                found = error
            ended = time.perf_counter()
            self.scan_seconds = ended - began
            self._found = [(ended, found)]
            self._ready_at = ended + min(self.scan_seconds * (1 / DUTY - 1), MAX_REST)
