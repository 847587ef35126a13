"""Running independent jobs on all cores. The kernels, OpenCV and dlib all release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

MAX_WORKERS = 8


def n_workers() -> int:
    """How many jobs run at once."""
    return min(os.process_cpu_count() or 1, MAX_WORKERS)


def in_parallel[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    """Like `map`, in order. Only a few jobs run ahead, so memory is bounded and a stop is quick."""
    workers = n_workers()
    pool = ThreadPoolExecutor(workers, "worker")
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _BlasLimit:
    """BLAS has one setting for the whole process, so it is restored when its last user leaves."""

    def __init__(self) -> None:
        self._lock, self._n_users, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._n_users:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._n_users += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_users -= 1
                if not self._n_users:
                    self._limit.close()


one_blas_thread = _BlasLimit()
"""Within `with one_blas_thread():`, matrix products stay on the thread that asks for them.
Blocks may overlap, but threadpoolctl heeds only one thread, so enter them all on the same one."""
