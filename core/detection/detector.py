"""What finds the poses that fits start from. It only proposes: the model's confidence decides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..support.arrays import Array, Image
from ..support.lazy import Lazy


class BoxDetector(Protocol):
    """What a user may give in place of the model's own detector."""

    def detect(self, frame: Image) -> Iterable[Sequence[float]]:
        """`(x, y, width, height)` boxes, framed as the model's own detector frames an object."""
        ...


class Detection(NamedTuple):
    """A box, and the start that it suggests."""

    box: Box
    start: Pose
    params: Array | None = None
    """The shape to start from, if not the mean."""
    is_strong: bool = True
    """Whether the detector would accept it by itself. If not, its fit must be more confident."""


Passes = Iterator[list[Detection]]
"""The detections of one scan after another. Each scan is made only when it is asked for."""


class Detector(ABC):
    """Finds starts. Whatever needs one is handed the one that `build_detector` made."""

    @abstractmethod
    def search(self, frame: Image, timestamp: float | None, *, eager: bool = False) -> Passes:
        """Search a frame of a video, in every way if there is no `timestamp`.

        With one, it may search only what has changed, and only now and then unless it is `eager`.
        One that works in the background may answer late.
        """

    @abstractmethod
    def search_still(self, image: Image) -> Passes:
        """Search a picture at its own size, and then for smaller objects."""

    def search_harder(self, image: Image) -> Passes:
        """Search a picture in which nothing was found, in the other ways that there are."""
        return iter(())

    def defer[Found](self, work: Callable[[], Found]) -> Callable[[], Found | None]:
        """A function that gives the result of work that searches, or `None` until that is done."""
        return Lazy(work)

    @abstractmethod
    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        """Search a small copy of a frame, for objects of `smallest` of the copy's pixels and up."""
