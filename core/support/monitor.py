"""How a long job tells whoever runs it how it is getting on, and hears that it should stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .errors import FacefitError

MAX_LISTED = 50


class Cancelled(FacefitError):
    """A job was asked to stop, and has."""

    def __init__(self, message: str = "Stopped before the end") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Monitor:
    """The job may call these from any of its threads."""

    progress: Callable[[str, float], None] = lambda _stage, _done: None
    """Is called with what is being done, and the share of the whole job that is done."""
    say: Callable[[str], None] = lambda _: None
    cancelled: Callable[[], bool] = lambda: False

    def advance(self, stage: str, done: float) -> None:
        """Report progress, or raise `Cancelled`."""
        if self.cancelled():
            raise Cancelled
        self.progress(stage, done)

    def say_each(self, items: Sequence[object], prefix: str) -> None:
        """A line for each item, up to a limit."""
        for item in items[:MAX_LISTED]:
            self.say(f"{prefix}{item}")
        if len(items) > MAX_LISTED:
            self.say(f"…and {len(items) - MAX_LISTED} more")
