"""Running jobs in a process of their own, where they do not compete for the GIL."""

import logging
import math
import multiprocessing
import os
import pickle
import queue
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from logging.handlers import QueueHandler
from types import SimpleNamespace
from typing import Any, Self

from .errors import FacefitError
from .monitor import Cancelled, Monitor

POLL_SECONDS = 0.05
GRACE_SECONDS = 5.0
"""How long a job gets to finish its files, once it is cancelled or its parent is gone."""
_CANCEL = b""
_log = logging.getLogger("facefit")


class Worker:
    """A process that lasts for a `with` block, and never outlives its parent."""

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, _log.level), daemon=True)
        self._process.start()
        theirs.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.close()
        self._process.join(GRACE_SECONDS)
        self._process.kill()
        self._process.join()

    def run[Job, Result](
        self, work: Callable[[Job, Monitor], Result], job: Job, monitor: Monitor
    ) -> Result:
        """`work(job, monitor)`, as if it ran here. `work` and `job` must be picklable."""
        deadline = math.inf
        try:
            self._pipe.send_bytes(pickle.dumps((work, job)))
            while time.monotonic() < deadline:
                if deadline == math.inf and monitor.cancelled():
                    self._pipe.send_bytes(_CANCEL)
                    deadline = time.monotonic() + GRACE_SECONDS
                if self._pipe.poll(POLL_SECONDS):
                    kind, *values = self._pipe.recv()
                    if kind in ("result", "error"):
                        break
                    (_log.handle if kind == "log" else getattr(monitor, kind))(*values)
            else:
                self._process.kill()
                raise Cancelled
        except (EOFError, OSError) as error:
            raise FacefitError("a worker process was stopped; what it wrote is readable") from error
        if kind == "error":
            raise values[0]
        result: Result = values[0]
        return result


def _serve(pipe: Any, log_level: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent says when to stop
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    cancelled, sending = threading.Event(), threading.Lock()

    def send(*message: object) -> None:
        with sending, suppress(OSError):
            pipe.send(message)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                if (message := pipe.recv_bytes()) == _CANCEL:
                    cancelled.set()
                else:
                    cancelled.clear()
                    jobs.put(message)
        cancelled.set()
        jobs.put(_CANCEL)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    records: Any = SimpleNamespace(put_nowait=partial(send, "log"))
    _log.setLevel(log_level)
    _log.addHandler(QueueHandler(records))
    monitor = Monitor(partial(send, "progress"), partial(send, "say"), cancelled.is_set)
    for message in iter(jobs.get, _CANCEL):
        try:
            work, job = pickle.loads(message)
            send("result", work(job, monitor))
        except (FacefitError, OSError) as error:
            send("error", error)
        except Exception:
            send("error", RuntimeError(traceback.format_exc()))
