"""One level of a fast fitter: how it looks at the object, and what it has learned."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geometry.pyramid import Pyramid, check_size
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image, check_array, check_indices
from ..support.errors import require
from ..support.kernels import kernel
from .features import N_FEATURES, describe
from .network import MAX_MODES, Network, evaluate
from .views import ShapeFreeView, UprightView, View, shape_free, upright


@dataclass(frozen=True, eq=False)
class Layout:
    """The object's size in pixels, the landmarks that have a region, and the AAM's mesh."""

    size: int
    landmarks: Array
    triangles: Array | None = None
    softening: float = 0.0
    """What is added to each feature before its square root is taken, which steadies a fit."""

    def __post_init__(self) -> None:
        check_size(self.size)
        require(0 <= self.softening <= 1, "a level's softening is out of range")
        check_array("a level's landmarks", self.landmarks, np.int64, None)

    def view(self, shape: ShapeModel) -> View:
        """Shape-free if there is a mesh, upright if not."""
        check_indices("a level", self.landmarks, shape.n_points)
        if self.triangles is None:
            return UprightView(shape, self.size, self.landmarks)
        return ShapeFreeView(shape, self.size, self.landmarks, self.triangles)


@dataclass(frozen=True, eq=False)
class Level:
    """A trained level. Its network's first layer works on the difference from `mean_features`."""

    layout: Layout
    mean_features: Array
    network: Network
    move_unit: float = 1.0
    """An expert's proposed move of 1 is this many object sizes."""

    def __post_init__(self) -> None:
        n_regions = self.network.n_regions
        require(len(self.layout.landmarks) == n_regions, "a level does not fit its network")
        check_array("the mean features", self.mean_features, np.float32, n_regions, N_FEATURES)


@kernel
def _run_upright(
    image: Image,
    origin: complex,
    spacing: int,
    state: Array,
    view: Any,
    softening: float,
    sigmas: Array,
    network: Any,
) -> tuple[Array, Array]:
    canvas, centres = upright(image, origin, spacing, state, view)
    return evaluate(describe(canvas, centres, softening), state, sigmas, network)


@kernel
def _run_shape_free(
    image: Image,
    origin: complex,
    spacing: int,
    state: Array,
    view: Any,
    softening: float,
    sigmas: Array,
    network: Any,
) -> tuple[Array, Array]:
    canvas, centres = shape_free(image, origin, spacing, state, view)
    return evaluate(describe(canvas, centres, softening), state, sigmas, network)


class Predictor:
    """A level bound to a shape model, ready to run."""

    def __init__(self, shape: ShapeModel, level: Level) -> None:
        require(shape.n_modes <= MAX_MODES, f"a shape model has at most {MAX_MODES} modes")
        self.level, self.view = level, level.layout.view(shape)
        self._sigmas, self._network = shape.spreads, level.network.arrays
        self._run = _run_upright if level.layout.triangles is None else _run_shape_free
        self._arguments = self.view.arrays, level.layout.softening, self._sigmas, self._network

    def observe(self, pyramid: Pyramid, state: Array) -> Array:
        """The features of each region, `(n_regions, N_FEATURES)`."""
        return describe(*self.view.look(pyramid, state), self.level.layout.softening)

    def respond(self, features: Array, state: Array) -> tuple[Array, Array]:
        """The network's outputs for these features, and the cues that it worked them out from."""
        return evaluate(features, state, self._sigmas, self._network)

    def run(self, pyramid: Pyramid, state: Array) -> tuple[Array, Array]:
        """`respond` to what is observed. One call does both, since calls cost a fifth of a fit."""
        image, origin, spacing = self.view.octave(pyramid, state)
        return self._run(image, origin, spacing, state, *self._arguments)

    def predict(self, pyramid: Pyramid, state: Array) -> Array:
        """The network's outputs for an object in a given state."""
        return self.run(pyramid, state)[0]
