"""Everything that training learns about one kind of object."""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from ..fitting.aam_classic import AppearanceLevel, ClassicAam
from ..fitting.asm_classic import ClassicAsm, ProfileLevel
from ..fitting.cascade import Cascade
from ..fitting.confidence import Assessment, Calibration, ConfidenceModel, logistic
from ..fitting.head_fitter import HeadFitter, calibration_of
from ..fitting.iris import IrisNetwork
from ..fitting.level import Level
from ..fitting.methods import DEFAULT_METHOD, FAST_METHODS, Method
from ..fitting.trace import DEFAULT_OPTIONS, Fit, FitOptions, Fitter
from ..geometry.mesh import contour_neighbours
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..statistics.combined import CombinedModel
from ..statistics.head import HeadCalibration, shipped_head
from ..statistics.portrait import Portrait
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, check_array, freeze
from ..support.errors import FacefitError, require
from .face68 import FACE68, is_face68
from .scheme import FAILURE, Scheme

AGREEMENT_STEEPNESS = 2.0


@dataclass(frozen=True)
class Quality:
    """How `aam` did on pictures that it was not trained on. `Evaluation.figures` describes each."""

    held_out: str
    """Which pictures those were, and how they were chosen."""
    n_images: int
    n_fitted: int
    mean_error: float | None
    median_error: float | None
    failure_rate: float | None

    def __str__(self) -> str:
        found = f"{self.n_fitted} of {self.n_images} found"
        if self.mean_error is None:
            return found
        errors = f"Mean error {self.mean_error:.2f}%, median {self.median_error:.2f}%"
        return f"{errors}; {found}, and {self.failure_rate:.0f}% of those failed"


@dataclass(frozen=True)
class Card:
    """Where a model comes from, and on what terms it may be used."""

    name: str
    licence: str
    n_pictures: int
    seed: int
    effort: float
    facefit: str
    """The version that trained it."""
    personal: bool = False
    """Whether its colour texture and classic AAM were learned again from one person."""
    quality: Quality | None = None


@dataclass(frozen=True, eq=False)
class SideView:
    """The object turned far to one side."""

    params: Array
    """The usual shape parameters of the object in this view."""
    detector: Array
    """dlib's serialised HOG filter for it."""
    detector_start: Pose
    """The shape's pose within that filter's box."""


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that training learns. Get one from `load_model`.

    It is immutable, so any number of threads may use it. Building one checks every size and index
    that a kernel relies on, and raises `FacefitError` if one does not fit.
    """

    card: Card
    scheme: Scheme
    shape: ShapeModel
    appearance: CombinedModel
    """The model of shape and colour texture that is shown. No fit depends on it."""
    aam: tuple[Level, ...]
    asm: tuple[Level, ...]
    aam_classic: tuple[AppearanceLevel, ...]
    asm_classic: tuple[ProfileLevel, ...]
    confidence: Level
    detector_start: Pose
    box_start: Pose
    """The mean shape's pose within the detector's box, and within a box tight around the object."""
    detector: Array | None = None
    """dlib's serialised HOG detector for this object. `None` means dlib's face detector."""
    side_views: tuple[SideView, ...] = ()
    """The object turned to the left and to the right, if training saw enough of those views."""
    knows_visibility: bool = False
    """Whether the experts of `confidence` say if their landmarks are in view."""
    portrait: Portrait | None = None
    """The mean face with its hair and neck, for the demo."""
    head: HeadCalibration | None = None
    """Where a 68-point face's landmarks lie on the 3D head, if training measured that."""
    irises: tuple[IrisNetwork, ...] = ()
    """The coarse network and the fine one, for a 68-point face."""
    calibration: Calibration = field(default_factory=Calibration)
    trained_on: Array | None = None
    """The `fingerprint` of each picture that it was trained on."""

    def __repr__(self) -> str:
        return f"<Model {self.card.name!r} of {self.shape.n_points} points>"

    def __post_init__(self) -> None:
        freeze(self)
        n_points = self.shape.n_points
        require(self.scheme.n_points == n_points, "the scheme does not fit the shape model")
        for combined in (self.appearance, *(level.model for level in self.aam_classic)):
            fits = len(combined.texture.mesh.vertices) == n_points
            require(
                fits and combined.n_shape_modes <= self.shape.n_modes,
                "a texture does not fit the shape model",
            )
        texture = self.appearance.texture
        check_array(
            "the colour texture", texture.pca.mean, np.float32, 3 * len(texture.mesh.inside)
        )
        require(
            all(len(level.means) == n_points for level in self.asm_classic),
            "the profiles do not fit the shape model",
        )
        require(
            self.portrait is None or len(self.portrait.points) == n_points,
            "the portrait does not fit the shape model",
        )
        starts = self.detector_start, self.box_start, *(v.detector_start for v in self.side_views)
        require(all(0.05 < start.scale < 20 for start in starts), "a start is out of range")
        for view in self.side_views:
            check_array("a side view's parameters", view.params, np.float64, self.shape.n_modes)
        if self.trained_on is not None:
            check_array("the pictures' fingerprints", self.trained_on, np.uint64, None)
        require(
            len(self.irises) in (0, 2 * self.is_face68), "the iris networks do not fit the rest"
        )
        require(
            self.confidence_model and all(f.sizes for f in self._fitters.values()),
            "a method has no levels",
        )

    def __reduce__(self) -> tuple[object, ...]:
        """Another process gets the fields alone, and builds the rest."""
        return Model, tuple(getattr(self, part.name) for part in fields(self))

    @property
    def is_face68(self) -> bool:
        """Whether the landmarks are the 68 of iBUG's face scheme."""
        return is_face68(self.scheme)

    def fitter(self, method: str) -> Fitter:
        """The fitter for `aam`, `asm`, `aam-classic` or `asm-classic`."""
        if method not in self._fitters:
            raise FacefitError(f"there is no method {method!r}; choose from {', '.join(Method)}")
        return self._fitters[method]

    def assess(self, method: str, pyramid: Pyramid, fit: Fit) -> Assessment:
        """How far a method's fit can be believed, and which of its points are in view.

        The confidence tells an object from none, but not a close fit from a rough one. So where
        the fast fitters can turn and the classic ones cannot, a classic fit must also agree with
        a fast one from the same place.
        """
        if method in FAST_METHODS or not self.side_views:
            return self.confidence_model.assess(pyramid, fit)
        fast, options = self.fitter(DEFAULT_METHOD), DEFAULT_OPTIONS
        for _ in range(2):
            second = fast.fit(pyramid, fit.pose, options)
            options = FitOptions(start_params=self.shape.view_of(second.params))
        error = float(self.scheme.point_errors(fit.points, second.points).mean())
        assessment = self.confidence_model.assess(pyramid, second)
        agreement = logistic(AGREEMENT_STEEPNESS * (FAILURE - error))
        return assessment._replace(confidence=assessment.confidence * agreement)

    @cached_property
    def _fitters(self) -> dict[str, Fitter]:
        neighbours = contour_neighbours(self.shape.n_points, self.scheme.contours)
        return {
            Method.AAM: Cascade(self.shape, self.aam),
            Method.ASM: Cascade(self.shape, self.asm),
            Method.AAM_CLASSIC: ClassicAam(self.shape, self.aam_classic),
            Method.ASM_CLASSIC: ClassicAsm(self.shape, neighbours, self.asm_classic),
        }

    @cached_property
    def confidence_model(self) -> ConfidenceModel:
        """The network that gives a fit its confidence."""
        return ConfidenceModel(
            self.shape, self.confidence, self.calibration, knows_visibility=self.knows_visibility
        )

    @cached_property
    def head_fitter(self) -> HeadFitter:
        """Fits the 3D head to a 68-point face."""
        head, neighbours = shipped_head(), contour_neighbours(FACE68.n_points, FACE68.contours)
        return HeadFitter(head, self.head or calibration_of(head, self.shape.mean), neighbours)
