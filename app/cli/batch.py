"""Running export jobs, several at a time, until they are done or interrupted.

Several jobs get a process each: threads would spend their time handing the GIL back and forth.
"""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ...core.support.errors import FacefitError
from ...core.support.parallel import n_workers
from .export import POLL_SECONDS, Export, Job
from .terminal import progress_bar, say

INTERRUPTED = 130
_worker: list[Any] = []


def run_jobs(export: Export, jobs: Sequence[Job], *, log: bool) -> int:
    """Do the jobs, carry on past one that fails, and return the exit status."""
    interrupts: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        with progress_bar(log=log) as progress:

            def carry_on(done: float) -> bool:
                progress("Tracking", done)
                return not interrupts

            several = len(jobs) > 1
            counts = (
                _in_processes(export, jobs, carry_on)
                if several
                else [export.run(jobs[0], carry_on)]
            )
    finally:
        signal.signal(signal.SIGINT, previous)
    tracked = [count for count in counts if count is not None]
    if several:
        say(f"Tracked {len(tracked)} of {len(jobs)} sources, {sum(tracked)} frames in all")
    if interrupts:
        say("Stopped by Ctrl-C. What was written up to then is complete and readable.")
        return INTERRUPTED
    return 0 if len(tracked) == len(jobs) else 1


def _in_processes(
    export: Export, jobs: Sequence[Job], carry_on: Callable[[float], bool]
) -> list[int | None]:
    context = multiprocessing.get_context("spawn")
    shares, stop = context.RawArray("d", len(jobs)), context.Event()
    with ProcessPoolExecutor(
        min(n_workers(), len(jobs)), context, _begin, (export, shares, stop)
    ) as pool:
        futures = [pool.submit(_work, index, job) for index, job in enumerate(jobs)]
        while wait(futures, POLL_SECONDS).not_done:
            if not carry_on(sum(shares) / len(jobs)):
                stop.set()
    try:
        return [future.result() for future in futures]
    except BrokenProcessPool as error:
        raise FacefitError(
            "a worker process was stopped; the CSV files so far are readable"
        ) from error


def _begin(*shared: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent says when to stop
    _worker[:] = shared


def _work(index: int, job: Job) -> int | None:
    export, shares, stop = _worker

    def carry_on(done: float) -> bool:
        shares[index] = done
        parent = multiprocessing.parent_process()
        return not stop.is_set() and parent is not None and parent.is_alive()

    count: int | None = export.run(job, carry_on) if carry_on(0.0) else None
    shares[index] = 1.0
    return count
