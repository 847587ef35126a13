"""Several exports side by side. Each core gets a process: threads would queue for the GIL."""

import queue
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..support.errors import FacefitError
from ..support.monitor import Cancelled, Monitor
from ..support.parallel import in_parallel, n_workers
from ..support.worker import Worker
from .export import Export, ExportReport, run_export


def run_batch(
    exports: Sequence[Export], monitor: Monitor, on_report: Callable[[Export, ExportReport], None]
) -> None:
    """Run every export, past any that fails. `on_report` is called from several threads."""
    waiting: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    n_processes, shares = min(n_workers(), len(exports)), [0.0] * len(exports)
    for index in [*range(len(exports)), *[None] * n_processes]:
        waiting.put(index)

    def progress(index: int, stage: str, done: float) -> None:
        shares[index] = done
        monitor.progress(stage, sum(shares) / len(exports))

    def serve(_: int) -> None:
        while not monitor.cancelled():
            try:
                with Worker() as worker:
                    while not monitor.cancelled() and (index := waiting.get()) is not None:
                        own = replace(monitor, progress=partial(progress, index))
                        on_report(exports[index], worker.run(run_export, exports[index], own))
                        progress(index, "Tracking", 1.0)
                return
            except Cancelled:
                return
            except FacefitError as error:  # the process died, so the rest get another
                export = exports[index or 0]
                on_report(export, ExportReport(problems=(f"{export.source.text}: {error}",)))

    list(in_parallel(serve, range(n_processes)))
