"""Where frames come from: what every source provides."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path

from ..support.frame import Frame

FALLBACK_RATE = 30.0


class SourceKind(StrEnum):
    """The kinds of source."""

    CAMERA = "camera"
    VIDEO = "video"
    PICTURES = "pictures"
    """Unrelated pictures. Pictures that are the frames of a film count as a video."""
    DEMO = "demo"


class Source:
    """Gives frames in order. Only `interrupt` may be called from another thread than the reader."""

    kind: SourceKind
    rate: float = FALLBACK_RATE
    n_frames: int | None = None
    paths: Sequence[Path | None] = ()
    """The file of each frame, if each has its own."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.notify: Callable[[str], None] = lambda _: None
        """Receives what the user should hear of while the source carries on."""
        self.on_problem: Callable[[str], None] = lambda _: None
        """Receives each part of the source that is missing or damaged, once."""
        self._reported: set[str] = set()

    def report(self, problem: str) -> None:
        """Say that a part cannot be read."""
        if problem not in self._reported:
            self._reported.add(problem)
            self.on_problem(problem)

    def report_missing(self, path: Path, first: int, last: int) -> None:
        """Say that the frames with these indices cannot be read."""
        which = (
            f"frame {first + 1} is" if first == last else f"frames {first + 1} to {last + 1} are"
        )
        self.report(f"{path}: {which} missing")

    @property
    def paused(self) -> bool:
        """Whether the newest frame will stay the newest."""
        return False

    def read(self) -> Frame | None:
        """The next frame, or `None` at the end."""
        raise NotImplementedError

    def seek(self, index: int) -> None:
        """Make `index` the next frame, if this source can."""

    def interrupt(self) -> None:
        """Make a `read` that is waiting return."""

    def close(self) -> None:
        """Release the file or device."""
