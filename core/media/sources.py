"""Where frames come from: the interface, and still pictures."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path

from ..support.errors import FacefitError
from ..support.frame import Frame
from .images import read_image

FALLBACK_RATE = 30.0


class SourceKind(StrEnum):
    """The kinds of source."""

    CAMERA = "camera"
    VIDEO = "video"
    PICTURES = "pictures"
    DEMO = "demo"


class Source:
    """Gives frames in order. Only `interrupt` may be called from another thread than the reader."""

    name: str
    kind: SourceKind
    rate: float = FALLBACK_RATE
    n_frames: int | None = None
    paths: Sequence[Path] = ()
    """The file of each frame, if each has its own."""
    notify: Callable[[str], None] = staticmethod(lambda _: None)
    """Receives what the user should hear of while the source carries on."""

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


class Pictures(Source):
    """Unrelated pictures, one a second. One that cannot be read is reported and passed over."""

    kind = SourceKind.PICTURES
    rate = 1.0

    def __init__(self, name: str, paths: Sequence[Path]) -> None:
        self.name, self.n_frames, self.paths, self._index = name, len(paths), paths, 0
        self._n_read = 0

    def read(self) -> Frame | None:
        """See `Source`."""
        while self._index < len(self.paths):
            index, self._index = self._index, self._index + 1
            try:
                image = read_image(self.paths[index])
            except FacefitError as error:
                if not self._n_read and self._index == len(self.paths):
                    raise
                self.notify(str(error))
            else:
                self._n_read += 1
                return Frame(image, index, index / self.rate, self.paths[index])
        return None

    def seek(self, index: int) -> None:
        """See `Source`."""
        self._index = index
