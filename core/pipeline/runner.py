"""The threads that carry frames from a source, through the tracker, to sinks."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from threadpoolctl import threadpool_limits

from ..media.sources import Source
from ..outputs.sinks import Sink
from ..support.frame import Frame
from ..tracking.result import Result, Settings
from ..tracking.tracker import Tracker
from .channel import Channel
from .stage import Stage
from .writer import Writer

READ_AHEAD = 4


class Pipeline:
    """A capture thread feeds a tracking thread, which feeds `on_result` and the writers.

    A `live` pipeline tracks only the newest frame, detects in the background, and lets a slow
    writer drop frames. Otherwise every frame is tracked and written, the same in every run.
    With `seconds`, it ends at that timestamp.
    Any thread may call the methods. `on_result` and `on_end` are called on the tracking thread.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        sinks: Iterable[Sink] = (),
        *,
        live: bool,
        seconds: float | None = None,
        on_result: Callable[[Result], None] = lambda _: None,
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self.source, self.settings = source, settings
        self._end = math.inf if seconds is None else seconds
        self.error: Exception | None = None
        self.writers = [Writer(sink, lossy=live) for sink in sinks]
        self._live, self._on_result, self._on_end = live, on_result, on_end
        self._frames: Channel[tuple[Frame, float]] = Channel(1 if live else READ_AHEAD, lossy=live)
        self._commands: deque[Callable[[Tracker], None]] = deque()
        self._threads = [
            threading.Thread(target=self._guarded, args=(work,), name=name, daemon=True)
            for name, work in (("capture", self._capture), ("tracking", self._track))
        ]
        threadpool_limits(1, "blas")  # a frame's products are too small to share out

    def start(self) -> None:
        """Begin."""
        for thread in self._threads:
            thread.start()

    def configure(self, settings: Settings) -> None:
        """Use other settings from now on. A paused frame is tracked again."""
        self.settings = settings
        self._frames.wake()

    def command(self, action: Callable[[Tracker], None]) -> None:
        """Have the tracking thread call `action` before its next frame."""
        self._commands.append(action)
        self._frames.wake()

    def record(self, sink: Sink) -> Writer:
        """Add a sink while running. Close the writer to end it."""
        writer = Writer(sink, lossy=self._live)
        self.writers = [*(other for other in self.writers if not other.finished), writer]
        return writer

    def stop(self) -> None:
        """Ask everything to end, without waiting."""
        self.source.interrupt()
        self._frames.close()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until the threads have ended and the outputs are finished; say whether they have."""
        for thread in self._threads:
            thread.join(seconds)
            if thread.is_alive():
                return False
        for writer in self.writers:
            writer.close()
            writer.wait()
        return True

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # the owner reports it; this thread has nobody to tell
            self.error = self.error or error
            self.source.interrupt()
        finally:
            self._frames.close()
            if work == self._track:
                self._on_end()

    def _capture(self) -> None:
        try:
            while not self._frames.closed:
                began = time.thread_time()
                if (frame := self.source.read()) is None or frame.timestamp >= self._end:
                    break
                self._frames.put((frame, time.thread_time() - began))
        finally:
            self.source.close()

    def _track(self) -> None:
        stage, last = Stage(self.settings, live=self._live), None
        try:
            while (item := self._frames.get()) or not self._frames.closed:
                paused = self.source.paused
                if (last := item or last) is None or (item is None and not paused):
                    continue
                while self._commands:
                    self._commands.popleft()(stage.tracker)
                result = stage.process(last[0], self.settings, hurried=not paused)
                result = replace(
                    result, milliseconds={"read": 1000 * last[1], **result.milliseconds}
                )
                for writer in self.writers if item else ():
                    writer.send(result)
                self._on_result(result)
        finally:
            stage.close()
