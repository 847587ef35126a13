"""Playing a file as if it were a camera: at its own rate, in a loop, with pause and seek."""

import threading
import time
from dataclasses import replace

from ..support.frame import Frame
from .sources import Source, SourceKind

MAX_LATENESS = 0.25
MAX_WAIT = 2.0


class Playback(Source):
    """Wraps a source that can seek. Any thread may set `paused` or call `seek`.

    With `once`, it plays from the start to the end, and no more.
    """

    def __init__(self, source: Source, *, once: bool = False) -> None:
        super().__init__(source.name)
        self.kind, self.rate, self.n_frames = source.kind, source.rate, source.n_frames
        self.source, self.paths = source, source.paths
        source.notify, source.on_problem = lambda message: self.notify(message), self.report
        self._changed = threading.Condition()
        self._once, self._paused = once, source.kind == SourceKind.PICTURES and not once
        self._wanted: int | None = 0 if self._paused else None
        self._stopped = False
        self._zero: float | None = None

    @property
    def paused(self) -> bool:
        """Whether frames come only on `seek`."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        with self._changed:
            self._paused, self._zero = paused, None
            self._changed.notify_all()

    def seek(self, index: int) -> None:
        """Show a frame next, even while paused."""
        with self._changed:
            self._wanted, self._zero = max(0, min(index, (self.n_frames or index + 1) - 1)), None
            self._changed.notify_all()

    def read(self) -> Frame | None:
        """The next frame, when it is due."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._stopped or self._wanted is not None or not self._paused
            )
            wanted, self._wanted = self._wanted, None
        if wanted is not None:
            self.source.seek(wanted)
        frame = self.source.read()
        if frame is None and not self._once:
            self.n_frames = self.source.n_frames
            self.source.seek(0)
            frame, self._zero = self.source.read(), None
        if frame is None:
            return None
        with self._changed:
            now = time.perf_counter()
            if (
                self._zero is None
                or not -MAX_LATENESS < self._zero + frame.timestamp - now < MAX_WAIT
            ):
                self._zero = now - frame.timestamp
            if not self._stopped and self._wanted is None:
                self._changed.wait(self._zero + frame.timestamp - now)
            return None if self._stopped else replace(frame, taken_at=time.perf_counter())

    def interrupt(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def close(self) -> None:
        self.source.close()
        # This ends the cycle, so that the source is freed at once.
        self.source.notify, self.source.on_problem = self.notify, self.on_problem
