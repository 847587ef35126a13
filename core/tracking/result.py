"""What goes into the tracking stage, and what comes out."""

from dataclasses import dataclass

from ..detection.hog import MIN_SIZE, check_min_size
from ..fitting.methods import DEFAULT_METHOD
from ..measures.head_pose import FIELD_OF_VIEW
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from ..support.frame import Frame
from .attempt import Attempt
from .face import Face
from .inputs import check_settings
from .smoothing import DEFAULT_STRENGTH
from .tracker import State


@dataclass(frozen=True)
class Settings:
    """How to track. See `Tracker`."""

    model: Model
    method: str = DEFAULT_METHOD
    max_faces: int = 1
    smoothing: float = DEFAULT_STRENGTH
    field_of_view: float = FIELD_OF_VIEW
    min_size: float = MIN_SIZE
    synthesize: bool = False
    """Whether each face's texture is sampled and reconstructed. It does not affect the fit."""

    def __post_init__(self) -> None:
        check_settings(self.max_faces, self.smoothing, self.field_of_view)
        check_min_size(self.min_size)


@dataclass(frozen=True, eq=False)
class Result:
    """One tracked frame. Nothing in it changes after it is made."""

    frame: Frame
    settings: Settings
    state: State
    faces: tuple[Face, ...]
    syntheses: tuple[Synthesis, ...]
    """One for each face, if they were asked for."""
    attempt: Attempt | None
    milliseconds: dict[str, float]
    """By stage."""
