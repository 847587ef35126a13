"""Everything that is known of one tracked frame."""

from dataclasses import dataclass
from typing import NamedTuple

from ..geometry.patch import Patch
from ..measures.head_pose import HeadPose
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from ..support.frame import Frame
from .attempt import Attempt
from .face import Face
from .guidance import Subject
from .settings import Settings
from .tracker import State


class Timings(NamedTuple):
    """The milliseconds that each stage took. `detect` is the last scan in the background."""

    read: float = 0.0
    detect: float = 0.0
    track: float = 0.0
    texture: float = 0.0


class Rendering(NamedTuple):
    """What the model draws of a frame's faces."""

    syntheses: tuple[Synthesis, ...] = ()
    """The texture of each face, as it was sampled and as the model reconstructs it."""
    patches: tuple[Patch, ...] = ()
    """The pictures to lay over the frame, from the back."""
    has_effect: bool = False
    """Whether the patches show something other than the faces as they are."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One tracked frame. Nothing in it can be changed, so any thread may keep and read it."""

    frame: Frame
    model: Model
    settings: Settings
    faces: tuple[Face, ...] = ()
    state: State = State.SEARCHING
    attempts: tuple[Attempt, ...] = ()
    """The fit of each face, or at least of the first. With no face, the fit that lost one."""
    is_cut: bool = False
    """Whether the frame seems not to go on from the one before."""
    is_excluded: bool = False
    """Whether the user left this frame out. Then it has no faces."""
    chosen: Subject | None = None
    """The object that the user last chose in this source."""
    neutral: HeadPose | None = None
    """The pose that the user last took as neutral in this source."""
    rendering: Rendering = Rendering()  # noqa: RUF009
    milliseconds: Timings = Timings()  # noqa: RUF009

    @property
    def attempt(self) -> Attempt | None:
        """The first face's fit, even if that fit lost the face."""
        return self.attempts[0] if self.attempts else None
