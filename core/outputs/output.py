"""What every kind of output provides: a value that describes it, and a sink that writes it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from ..media.sources import Source
from ..model.model import Model
from ..support.arrays import Image
from ..support.files import OverwriteGuard
from ..tables.tracks import Tracks
from ..tracking.result import Result

TEXT_BACKLOG = 10_000
PICTURE_BACKLOG = 16
Draw = Callable[[Result], Image]
"""Makes a BGR picture of a result, on any thread."""


def plain_picture(result: Result) -> Image:
    """The frame with nothing drawn on it."""
    return result.frame.image


class Run(NamedTuple):
    """What an output may know before the first frame."""

    source: Source
    model: Model
    draw: Draw = plain_picture
    tracks: Tracks | None = None
    """What has been tracked so far, if an output `reads_tracks`."""


class ReaderGone(Exception):
    """Whoever read a stream has had enough, as `head` does. That is no error."""


class Sink(ABC):
    """Takes results in two stages, so that a backlog holds no more than it must."""

    name: str
    verb: str = "Wrote"
    backlog: int = TEXT_BACKLOG

    @abstractmethod
    def prepare(self, result: Result) -> Any:
        """On the tracking thread: the part of a result that `write` needs, or `None` to skip."""

    def write(self, item: Any) -> None:  # noqa: B027
        """On the writer's thread. The first call creates the output."""

    def close(self) -> None:  # noqa: B027
        """On the writer's thread, also after an error."""


class Output(ABC):
    """Where results are to go. Each kind is a frozen dataclass, so that it can cross a process."""

    draws: ClassVar[bool] = False
    """Whether it needs `Run.draw`."""
    reads_tracks: ClassVar[bool] = False
    """Whether it needs `Run.tracks`."""
    in_real_time: ClassVar[bool] = False
    """Whether a file must play at its own rate for it."""

    def claim(self, guard: OverwriteGuard) -> None:  # noqa: B027
        """Check every file that it would write, before any work."""

    @abstractmethod
    def open(self, run: Run) -> Sink:
        """Make the sink that writes this output. Nothing is written yet."""
