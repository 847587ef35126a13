"""Messages and progress on standard error. Names from users' files are shown as plain text."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

lazy from rich.console import Console
lazy from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from ...core.support.monitor import Monitor

INTERRUPTED = 130


def plain(text: object) -> str:
    """Text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(message: object) -> None:
    """Write one line."""
    sys.stderr.write(plain(message) + "\n")


def enter_pressed() -> Callable[[], bool]:
    """A function that tells, without waiting, whether Enter was pressed since its last call."""
    lines: deque[bytes] = deque(maxlen=1)
    # Not through `sys.stdin`, whose lock a waiting thread would hold when Python exits.
    typed = iter(partial(os.read, sys.stdin.fileno(), 1024), b"")
    threading.Thread(target=lines.extend, args=[typed], name="keys", daemon=True).start()
    return lambda: bool(lines and lines.pop())


@contextmanager
def monitoring(*, log: bool = False, graceful: bool = False) -> Iterator[Monitor]:
    """A job's line to the terminal. If `graceful`, Ctrl-C or a kill only asks the job to stop."""
    interrupts: list[int] = []
    with ExitStack() as stack:
        for kind in (signal.SIGINT, signal.SIGTERM) if graceful else ():
            previous = signal.signal(kind, lambda number, _: interrupts.append(number))
            stack.callback(signal.signal, kind, previous)
        yield Monitor(stack.enter_context(_progress_bar(log=log)), say, lambda: bool(interrupts))


@contextmanager
def _progress_bar(*, log: bool) -> Iterator[Callable[[str, float], None]]:
    """Yield a function that takes a stage and the share done.

    A terminal gets a bar. Anything else gets lines such as `42% Level 2 of 5`, if `log` is set.
    """
    if sys.stderr.isatty():
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
        )
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=1.0)
            yield lambda stage, done: bar.update(task, description=plain(stage), completed=done)
        return
    logged = set()

    def write(stage: str, done: float) -> None:
        if log and (key := (stage, int(done * 50))) not in logged:
            logged.add(key)
            say(f"{done:.0%} {stage}")

    yield write
