"""Work that would freeze the window, done on a thread or in a process."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, SignalInstance

from ...core.support.errors import FacefitError, require
from ...core.support.monitor import Monitor
from ...core.support.worker import Worker

_running = threading.local()


class Task(QObject):
    """Runs one generator at a time on a thread. Its items arrive on the GUI thread.

    Starting another, or cancelling, ends the old one at its next item and drops what it yields.
    """

    failed = Signal(str)
    ended = Signal()
    _delivered = Signal(object, object)

    def __init__(self, parent: QObject, on_error: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._current: threading.Event | None = None
        self._threads: list[threading.Thread] = []
        self.failed.connect(on_error)
        self._delivered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        """Whether more may arrive."""
        return self._current is not None

    def stream(self, work: Callable[[], Iterable[Any]], on_item: Callable[[Any], object]) -> None:
        """Call `on_item` with each item of `work()`."""
        self.cancel()
        cancelled = self._current = threading.Event()

        def run() -> None:
            _running.cancelled = cancelled
            try:
                for item in work():
                    if cancelled.is_set():
                        return
                    self._delivered.emit(cancelled, lambda item=item: on_item(item))
            except (FacefitError, OSError) as error:
                self._delivered.emit(cancelled, lambda text=str(error): self.failed.emit(text))
            finally:
                self._delivered.emit(cancelled, self.cancel)

        self._threads = [
            *(t for t in self._threads if t.is_alive()),
            threading.Thread(target=run, name="task", daemon=True),
        ]
        self._threads[-1].start()

    def run(self, work: Callable[[], Any], on_result: Callable[[Any], object]) -> None:
        """Call `on_result` with what `work` returns."""
        self.stream(lambda: [work()], on_result)

    @staticmethod
    def check() -> None:
        """Within a task's work: raise if the task has been cancelled."""
        require(not _running.cancelled.is_set(), "cancelled")

    @staticmethod
    def cancellation() -> Callable[[], bool]:
        """Within a task's work: a function that tells any thread if the task has been cancelled."""
        cancelled: threading.Event = _running.cancelled
        return cancelled.is_set

    @staticmethod
    def unless_cancelled[Item](items: Iterable[Item]) -> Iterator[Item]:
        """Within a task's work: `items`, until the task is cancelled."""
        for item in items:
            Task.check()
            yield item

    def cancel(self) -> None:
        """Drop whatever is still to come."""
        if self._current is not None:
            self._current.set()
            self._current = None
            self.ended.emit()

    def finish(self) -> None:
        """Cancel, and wait for the threads."""
        self.cancel()
        for thread in self._threads:
            thread.join()

    def _deliver(self, cancelled: threading.Event, action: Callable[[], object]) -> None:
        if not cancelled.is_set():
            action()


class ProcessTask(Task):
    """Runs a job in a process of its own, so that the window and the tracker keep the GIL."""

    progressed = Signal(str, float)
    spoke = Signal(str)

    def start[Item](
        self, work: Callable[[Item, Monitor], Any], job: Item, on_result: Callable[[Any], object]
    ) -> None:
        """Call `on_result` with what `work(job, monitor)` returns."""

        def run() -> Any:
            cancelled = _running.cancelled

            def relay(signal: SignalInstance, *values: object) -> None:
                self._delivered.emit(cancelled, partial(signal.emit, *values))

            progress, say = partial(relay, self.progressed), partial(relay, self.spoke)
            with Worker() as worker:
                return worker.run(work, job, Monitor(progress, say, cancelled.is_set))

        self.run(run, on_result)
