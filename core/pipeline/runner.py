"""The threads that carry frames from a source, through the tracker, to sinks."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from typing import Concatenate, Self

from ..media.playback import Playback
from ..media.sources import Source
from ..outputs.output import Sink
from ..support.frame import Frame
from ..support.parallel import one_blas_thread
from ..tracking.result import Result
from .channel import Channel
from .stage import Stage
from .writer import Writer

READ_AHEAD = 4
_log = logging.getLogger(__name__)


class Pipeline:
    """A capture thread feeds a tracking thread, which feeds `on_result` and the writers.

    No thread runs outside a `with` block. Leaving the block stops them, closes the source, and
    finishes every output.

    When a `live` pipeline falls behind, it drops older frames, and so does each slow writer.
    Otherwise every frame is tracked and written, the same in every run. With `seconds`, it ends at
    that timestamp. Any thread may call the methods. `on_result` and `on_end` are called on the
    tracking thread.
    """

    def __init__(
        self,
        source: Source,
        stage: Stage,
        sinks: Iterable[Sink] = (),
        *,
        live: bool,
        seconds: float | None = None,
        on_result: Callable[[Result], None] = lambda _: None,
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self.source, self._stage = source, stage
        self.error: Exception | None = None
        self.writers: list[Writer] = []
        self._sinks, self._end = list(sinks), math.inf if seconds is None else seconds
        self._live, self._on_result, self._on_end = live, on_result, on_end
        # Waking each thread for each frame costs up to a sixth, so only real time gets that.
        self._bursts = not (live or isinstance(source, Playback))
        self._frames: Channel[tuple[Frame, float]] = Channel(
            1 if live else READ_AHEAD, lossy=live, bursts=self._bursts
        )
        self._commands: deque[Callable[[Stage], None]] = deque()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(one_blas_thread())  # a frame's products are too small to share out
            stack.callback(self._finish)
            for sink in self._sinks:
                self.record(sink)
            for name, work in (("capture", self._capture), ("tracking", self._track)):
                thread = threading.Thread(target=self._guarded, args=[work], name=name, daemon=True)
                thread.start()
                self._threads.append(thread)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def call[**Arguments](
        self,
        method: Callable[Concatenate[Stage, Arguments], None],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> None:
        """Call a method of the stage, on its own thread. A paused frame is then tracked again."""
        self._commands.append(lambda stage: method(stage, *arguments, **options))
        self._frames.wake()

    def record(self, sink: Sink) -> Writer:
        """Add a sink while running. Close the writer to end it."""
        writer = Writer(sink, lossy=self._live, bursts=self._bursts)
        self.writers = [*(other for other in self.writers if not other.finished), writer]
        return writer

    def stop(self) -> None:
        """Ask the source and the tracker to end, without waiting."""
        self.source.interrupt()
        self._frames.close()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until the source and the tracker have ended, and say whether they have."""
        for thread in self._threads:
            thread.join(seconds)
            if thread.is_alive():
                return False
        return True

    def _finish(self) -> None:
        self.stop()
        self.wait()
        for writer in self.writers:
            writer.close()
            writer.wait()

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # the owner reports it; this thread has nobody to tell
            _log.debug("The %s thread failed", threading.current_thread().name, exc_info=True)
            self.error = self.error or error
            self.source.interrupt()
        finally:
            self._frames.close()
            if work == self._track:
                self._on_end()

    def _capture(self) -> None:
        with closing(self.source):
            while not self._frames.closed:
                began = time.thread_time()
                if (frame := self.source.read()) is None or frame.timestamp >= self._end:
                    break
                self._frames.put((frame, time.thread_time() - began))

    def _track(self) -> None:
        last = None
        with closing(self._stage) as stage:
            for item in self._frames:
                if (last := item or last) is None or not (item or self.source.paused):
                    continue
                while self._commands:
                    self._commands.popleft()(stage)
                self._deliver(stage.process(*last), is_new=item is not None)
            self._deliver(stage.flush(), is_new=True)

    def _deliver(self, results: Iterable[Result], *, is_new: bool) -> None:
        for result in results:
            for writer in self.writers if is_new else ():
                writer.send(result)
            self._on_result(result)
