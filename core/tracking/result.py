"""Everything that is known of one tracked frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..geometry.patch import Patch
from ..measures.head_pose import HeadPose
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from ..support.frame import Frame
from .attempt import Attempt
from .choice import Subject
from .face import Face
from .reporter import Held
from .settings import Settings
from .tracker import State


class Timings(NamedTuple):
    """The milliseconds that each stage took. `detect` is the last scan in the background."""

    read: float
    detect: float
    track: float
    texture: float


@dataclass(frozen=True, eq=False)
class Result:
    """One tracked frame. Nothing in it can be changed, so any thread may keep and read it."""

    frame: Frame
    model: Model
    settings: Settings
    state: State
    faces: tuple[Face, ...]
    syntheses: tuple[Synthesis, ...]
    """One for each face, if they were asked for."""
    patches: tuple[Patch, ...]
    """What the model draws of those faces, from the back."""
    has_effect: bool
    """Whether the patches show something other than the faces as they are."""
    attempt: Attempt | None
    """The first face's fit, even if that fit lost it."""
    subject: Subject | None
    """The object that the user last chose in this source."""
    neutral: HeadPose | None
    """The pose that the user last took as neutral in this source."""
    milliseconds: Timings
    held: Sequence[Held] = ()
    """The fit of each face."""
    is_cut: bool = False
    """Whether the frame seems not to go on from the one before."""
    is_neutral: bool = False
    is_excluded: bool = False
    """Whether the user took this frame as neutral, or left it out. Then it has no faces."""
