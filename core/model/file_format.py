"""What a model file's header holds, written down apart from the classes that use it.

Each structure has the attributes of the class of its name. When an attribute is renamed,
`msgspec.field(name=...)` keeps its key, so that no file changes. An array stands in the header as
the name of a member of the archive.

A new key needs a default. Any other change, including one to what the features mean, needs a new
`VERSION` and an entry in `migrations.py`.
"""

from typing import Annotated

from msgspec import Meta, Struct, field

from ..support.arrays import Array

NAME = "facefit-model"
VERSION = 2

Number = Annotated[float, Meta(gt=-1e300, lt=1e300)]
Indices = tuple[int, ...]


class Stored(Struct, forbid_unknown_fields=True):
    """A JSON object with exactly these keys."""


class Quality(Stored):
    held_out: str
    n_images: int
    n_fitted: int
    mean_error: Number | None
    median_error: Number | None
    failure_rate: Number | None


class Calibration(Stored):
    confidence: tuple[Number, Number] = (1.0, 0.0)
    covered: tuple[Number, Number] = (1.0, 0.0)


class Card(Stored):
    name: str
    licence: str
    n_pictures: int
    seed: int
    effort: Number
    facefit: str
    personal: bool = False
    quality: Quality | None = None


class Scheme(Stored):
    n_points: int
    name: str = "custom"
    face: bool | None = None
    contours: tuple[Indices, ...] = ()
    mirror_pairs: tuple[Indices, ...] = ()
    normalisers: Indices = ()
    lids: tuple[Indices, ...] = ()
    names: tuple[str, ...] = ()


class Pose(Stored):
    x: Number
    y: Number
    scale: Number
    angle: Number


class Pca(Stored):
    mean: Array
    modes: Array
    variances: Array
    total_variance: Number


class ShapeModel(Stored):
    pca: Pca
    spreads: Array
    turns: Array
    width_weight: Number


class WarpMesh(Stored):
    vertices: Array
    triangles: Array
    width: int
    height: int


class LocalModes(Stored):
    corners: Array
    modes: Array
    gains: Array
    sigmas: Array


class TextureModel(Stored):
    mesh: WarpMesh
    pca: Pca
    lighting: tuple[Number, Number]
    local: LocalModes | None = None
    mirror_order: Array | None = None


class Portrait(Stored):
    pixels: Array
    mesh: WarpMesh


class CombinedModel(Stored):
    texture: TextureModel
    weight: Number
    pca: Pca


class Layer(Stored):
    weights: Array
    gains: Array
    biases: Array


class Network(Stored):
    units: Layer
    cues: Layer
    projection: Layer
    joint: Layer


class Layout(Stored):
    size: int
    landmarks: Array
    triangles: Array | None = None
    softening: Number = 0.0


class Level(Stored):
    layout: Layout
    mean_features: Array
    network: Network
    move_unit: Number = 1.0


class AppearanceLevel(Stored):
    size: int
    model: CombinedModel
    regression: Array


class ProfileLevel(Stored):
    size: int
    n_modes: int
    means: Array
    precisions: Array


class SideView(Stored):
    params: Array
    detector: Array
    detector_start: Pose


class HeadCalibration(Stored):
    offsets: Array
    noise: Array
    eyeballs: Array


class IrisNetwork(Stored):
    units: Array
    gains: Array
    biases: Array
    outputs: Array


class Model(Stored):
    card: Card
    scheme: Scheme
    shape: ShapeModel
    appearance: CombinedModel
    aam: tuple[Level, ...]
    asm: tuple[Level, ...]
    aam_classic: tuple[AppearanceLevel, ...]
    asm_classic: tuple[ProfileLevel, ...]
    confidence: Level
    detector_start: Pose
    box_start: Pose
    detector: Array | None = None
    side_views: tuple[SideView, ...] = ()
    knows_visibility: bool = False
    portrait: Portrait | None = None
    head: HeadCalibration | None = None
    irises: tuple[IrisNetwork, ...] = ()
    calibration: Calibration = field(default_factory=Calibration)
    trained_on: Array | None = None
