"""Detection on a thread of its own, so that a scan never delays a tracked face."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from ..detection.detector import Detection, Detector, Passes
from ..detection.search import PERIOD
from ..support.arrays import Image

MAX_AGE = 0.5
"""Seconds after which a scan's detections are too old to start from."""
EAGER_DUTY = 0.3
"""The share of one core that looking for a face that was just lost may use."""


class BackgroundDetector(Detector):
    """Answers `search` at once, with the detections of an earlier frame if a scan has finished.

    While `is_paused()`, no later frame will come, so it searches in step. A scan's error is raised
    by the next `search`.
    """

    def __init__(self, detector: Detector, is_paused: Callable[[], bool]) -> None:
        self.scan_seconds = 0.0
        self._detector, self._is_paused = detector, is_paused
        self._thread = ThreadPoolExecutor(1, "detector")
        self._scan: Future[list[list[Detection]]] | None = None
        self._ended_at = self._rested_at = 0.0
        self._is_closed = False

    def search(self, frame: Image, timestamp: float | None, *, eager: bool = False) -> Passes:
        if self._is_paused():
            if self._scan is not None:
                self._scan.result()
            return self._detector.search(frame, None)
        found, now = [], time.perf_counter()
        if self._scan is not None and self._scan.done():
            found, self._scan = self._scan.result(), None
        is_fresh = now - self._ended_at < MAX_AGE
        if self._scan is None and not (eager and now < self._rested_at):
            self._scan = self._thread.submit(
                self._search, frame, timestamp or 0.0, eager or not is_fresh
            )
        return iter(found if is_fresh else [])

    def defer[Found](self, work: Callable[[], Found]) -> Callable[[], Found | None]:
        if self._is_closed:  # a snapshot may outlive it
            return super().defer(work)
        future = self._thread.submit(work)
        return lambda: future.result() if future.done() or self._is_paused() else None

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
        self._is_closed = True
        self._thread.shutdown()

    def _search(self, frame: Image, timestamp: float, eager: bool) -> list[list[Detection]]:
        began = time.perf_counter()
        found = list(self._detector.search(frame, timestamp, eager=eager))
        self._ended_at = time.perf_counter()
        self.scan_seconds = self._ended_at - began if found else self.scan_seconds
        self._rested_at = began + min((self._ended_at - began) / EAGER_DUTY, PERIOD)
        return found
