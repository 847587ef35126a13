"""How to track. This module imports nothing heavy, so help text can use it."""

from dataclasses import dataclass
from numbers import Integral

from ..detection.sizes import MIN_SIZE, check_min_size
from ..fitting.methods import DEFAULT_METHOD, Method
from ..support.errors import require
from ..support.limits import MAX_FACES


@dataclass(frozen=True)
class Settings:
    """`Tracker` describes each. Building one checks it."""

    method: str = DEFAULT_METHOD.value
    max_faces: int = 1
    smoothing: float = 0.5
    field_of_view: float = 60.0
    """The default is a common webcam's."""
    min_size: float = MIN_SIZE
    """The smallest face to find, as a share of the frame's height."""

    def __post_init__(self) -> None:
        require(
            self.method in list(Method),
            f"there is no method {self.method!r}; choose from {', '.join(Method)}",
        )
        require(
            isinstance(self.max_faces, Integral) and 1 <= int(self.max_faces) <= MAX_FACES,
            f"the number of faces must be 1 to {MAX_FACES}",
        )
        require(0 <= self.smoothing <= 1, "smoothing must be 0 to 1")
        require(5 <= self.field_of_view <= 170, "the field of view must be 5 to 170 degrees")
        check_min_size(self.min_size)


DEFAULTS = Settings()
