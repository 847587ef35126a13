"""What all four fitters share: their options, their result, and the trace of their steps."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image, Points


class Fit(NamedTuple):
    """An instance of the shape model in an image."""

    pose: Pose
    params: Array
    points: Points

    @classmethod
    def of(cls, shape: ShapeModel, points: Points) -> Fit:
        """Any points, with the pose and the parameters that come nearest to them."""
        return cls(shape.pose_of(points), shape.params_of(points), points)


@dataclass(frozen=True, eq=False)
class FitOptions:
    """Limits on a fit. `None` keeps what the method was trained for."""

    n_modes: int | None = None
    levels: tuple[int, ...] | None = None
    """Which levels run, counted from the coarsest."""
    max_steps: int | None = None
    """The most steps at each level."""
    start_params: Array | None = None
    """The shape that a fast fitter starts from, if not the mean. The classic ones ignore it."""

    def unlimited(self) -> FitOptions:
        """The same start, without the limits."""
        return FitOptions(start_params=self.start_params)

    def uses(self, level: int) -> bool:
        """Whether a level runs."""
        return self.levels is None or level in self.levels

    def modes(self, available: int) -> int:
        """How many of a level's modes are kept."""
        return available if self.n_modes is None else min(self.n_modes, available)


DEFAULT_OPTIONS = FitOptions()


@dataclass(frozen=True, eq=False)
class ProfileEvidence:
    """`asm-classic`: what each landmark found along its normal."""

    origins: Points
    strides: Points
    """The step in pixels from one sample to the next, along each landmark's normal."""
    profiles: Array
    """`(n_points, n_places, n_samples)`: the normalised profile at each place tried."""
    expected: Array
    """The mean profile in training."""
    costs: Array
    """The Mahalanobis distance at each place tried."""
    moves: Array
    """How many strides away the best place is."""
    proposed: Points


@dataclass(frozen=True, eq=False)
class TextureEvidence:
    """`aam-classic`: one candidate, with BGRA pictures of g_s, g_m and δg."""

    sampled: Image
    modelled: Image
    difference: Image
    energy: float
    k: float
    """The share of the predicted step that was tried; 0 where a level begins."""


@dataclass(frozen=True, eq=False)
class ExpertEvidence:
    """`asm`: what each of a level's experts saw and proposed."""

    landmarks: Array
    origins: Points
    outlines: Array
    """`(n_landmarks, 4, 2)`: the corners of each patch in the image."""
    patches: Array
    proposed: Points
    probes: Array
    votes: Array
    """Both `(n_probes, n_landmarks, 2)`: places around each landmark, and where its expert sends
    it from there. An expert that is sure sends it to one spot from everywhere."""


@dataclass(frozen=True, eq=False)
class FeatureEvidence:
    """`aam`: the shape-free texture, its features, and each region's part in the step."""

    landmarks: Array
    origins: Points
    canvas: Image
    centres: Points
    features: Array
    """`(n_landmarks, GRID, GRID, N_CHANNELS)`."""
    modelled: Array
    """The model's mean features, in the same layout. The step is computed from the difference."""
    contributions: Array
    """How far each region moves the shape along the step, as a share of the step."""


Evidence = ProfileEvidence | TextureEvidence | ExpertEvidence | FeatureEvidence


@dataclass(frozen=True, eq=False)
class Step:
    """Where one step led, and why. A step that was not accepted leaves the fit where it was."""

    level: int
    fit: Fit
    evidence: Evidence | None = None
    accepted: bool = True


class Fitter(Protocol):
    """Moves the mean shape from a start onto the object. One may serve many threads at once."""

    reach: float
    """Over about how many of a level's pixels one step responds to a displacement."""

    @property
    def sizes(self) -> tuple[int, ...]:
        """The object's size in pixels at each level."""
        ...

    @property
    def n_modes(self) -> int:
        """The most shape modes that any level uses."""
        ...

    def fit(
        self,
        pyramid: Pyramid,
        start: Pose,
        options: FitOptions = DEFAULT_OPTIONS,
        trace: list[Step] | None = None,
    ) -> Fit:
        """Move the mean shape onto the object. A fit always ends somewhere, right or wrong.

        Parameters
        ----------
        pyramid
            The grey pixels around `start`.
        start
            The mean shape's first pose, in the frame's pixels. Its scale is the object's size.
        options
            Limits on the modes, levels and steps.
        trace
            If given, each step tried is appended to it. The result is the same.

        Returns
        -------
        Fit
            The pose, the `(n_modes,)` parameters in object sizes, and the `(n_points, 2)` pixels.
        """
        ...

    def propose(self, pyramid: Pyramid, pose: Pose, params: Array, level: int) -> Fit:
        """Where one whole step at `level` leads from any pose and shape."""
        ...
