"""The thread that writes one sink."""

import threading
from typing import Any

from ..outputs.output import ReaderGone, Sink
from ..tracking.result import Result
from .channel import Channel


class Writer:
    """Runs a sink. A `lossy` one drops frames when its disk is slow, and counts them."""

    def __init__(self, sink: Sink, *, lossy: bool, bursts: bool = False) -> None:
        self.sink = sink
        self.n_written = 0
        self.error: Exception | None = None
        self._queue: Channel[Any] = Channel(sink.backlog, lossy=lossy, bursts=bursts)
        self._thread = threading.Thread(target=self._drain, name="writer")
        self._thread.start()

    def send(self, result: Result) -> None:
        """Queue a result."""
        if not self._queue.closed and (item := self.sink.prepare(result)) is not None:
            self._queue.put(item)

    def close(self) -> None:
        """Take no more. The backlog is still written."""
        self._queue.close()

    def wait(self) -> None:
        """Return once the output is finished."""
        self._thread.join()

    @property
    def finished(self) -> bool:
        """Whether the output is closed."""
        return not self._thread.is_alive()

    @property
    def summary(self) -> str:
        """What became of the output, in one line."""
        if self.error is not None:
            cause = getattr(self.error, "strerror", None) or self.error
            return f"{self.sink.name}: writing stopped after {self.n_written} frames: {cause}"
        dropped = self._queue.n_dropped
        note = f"; {dropped} were dropped because writing fell behind" if dropped else ""
        frames = f"{self.n_written} frame{'s' * (self.n_written != 1)}"
        return f"{self.sink.verb} {frames} to {self.sink.name}{note}"

    def _drain(self) -> None:
        try:
            try:
                for item in self._queue:
                    self.sink.write(item)
                    self.n_written += 1
            finally:
                self._queue.close()
                self.sink.close()
        except ReaderGone:
            pass
        except Exception as error:  # the owner reports it; this thread has nobody to tell
            self.error = error
