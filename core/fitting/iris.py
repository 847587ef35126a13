"""Finding an iris: two small networks on a grey picture of the eye, from coarse to fine."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.pyramid import Pyramid
from ..support.arrays import Array, Image, Points, check_array
from ..support.errors import require
from ..support.kernels import kernel, subroutine
from ..support.lanes import load, store, total, zeros
from .layers import Layer, dense
from .sampling import sample_grid

FACE_SIZE = 160
"""An eye's picture has the scale of a face that is this many pixels large."""
EYE_WIDTH, EYE_HEIGHT = 64, 32
EYE_CENTRE = complex(EYE_WIDTH - 1, EYE_HEIGHT - 1) / 2
WIDTH, HEIGHT = 32, 20
N_PIXELS = WIDTH * HEIGHT
"""The pixels in a patch, which is what a network sees of an eye's picture."""
COARSE_STEP, FINE_STEP = 1.25, 0.94
"""The pixels of an eye's picture from one pixel of a patch to the next."""
N_FINE_ROUNDS = 2
MIN_CONTRAST = 3.0


@subroutine
def _resampled(
    image: Image, centre: complex, across: complex, down: complex, width: int, height: int
) -> Array:
    """`(height, width)` values around `centre`, with these steps from pixel to pixel."""
    corner = centre - (height - 1) / 2 * down - (width - 1) / 2 * across
    return sample_grid(image, corner, across, down, width, height)


@subroutine
def _eye_axes(points: Points, side: int, factor: complex) -> tuple[complex, complex, complex]:
    """The centre of the right (0) or left (1) eye, and its picture's steps across and down."""
    first, last = points[36 + 6 * side], points[39 + 6 * side]
    centre, step = complex(first[0] + last[0], first[1] + last[1]) / 2, factor / FACE_SIZE
    return centre, -step if side else step, 1j * step


@kernel
def resampled_eye(image: Image, centre: complex, across: complex, down: complex) -> Image:
    """An eye's picture, with these steps in `image` from pixel to pixel."""
    values = _resampled(image, centre, across, down, EYE_WIDTH, EYE_HEIGHT)
    eye = np.empty((EYE_HEIGHT, EYE_WIDTH), np.uint8)
    for y in range(EYE_HEIGHT):
        for x in range(EYE_WIDTH):
            eye[y, x] = np.int32(values[y, x] + np.float32(0.5))
    return eye


@kernel
def _cut(
    image: Image, origin: complex, spacing: int, points: Points, factor: complex
) -> tuple[Image, Image]:
    right, across, down = _eye_axes(points, 0, factor / spacing)
    left = _eye_axes(points, 1, factor)[0]
    return (
        resampled_eye(image, (right - origin) / spacing, across, down),
        resampled_eye(image, (left - origin) / spacing, -across, down),
    )


def cut_eyes(pyramid: Pyramid, points: Points, factor: complex) -> tuple[Image, Image]:
    """Upright pictures of a 68-point face's right eye, and of its left eye mirrored.

    `factor` is that of the face's pose.
    """
    right, left = _cut(pyramid.octaves[0], pyramid.origin, pyramid.spacing, points, factor)
    right.setflags(write=False)
    left.setflags(write=False)
    return right, left


@kernel
def eye_patch(eye: Image, centre: complex, step: complex) -> Array:
    """`N_PIXELS` values around `centre`, normalised for brightness and contrast."""
    patch = _resampled(eye, centre, step, 1j * step, WIDTH, HEIGHT).ravel()
    sums, squares = zeros(WIDTH), zeros(WIDTH)
    for at in range(0, N_PIXELS, WIDTH):
        values = load(patch, at, WIDTH)
        sums, squares = sums + values, squares + values * values
    mean = total(sums) / N_PIXELS
    gain = 1 / (np.sqrt(max(total(squares) / N_PIXELS - mean * mean, 0)) + MIN_CONTRAST)
    for at in range(0, N_PIXELS, WIDTH):
        store(patch, at, (load(patch, at, WIDTH) - mean) * gain)
    return patch


@subroutine
def _step(eye: Image, centre: complex, step: float, network: tuple[Array, ...]) -> complex:
    """Where a network sees the iris, in a patch around `centre`."""
    weights, terms, outputs = network
    hidden = dense(eye_patch(eye, centre, complex(step)), weights, terms)
    x, y = outputs[-1, 0], outputs[-1, 1]
    for unit in range(len(outputs) - 1):
        value = max(hidden[unit], np.float32(0))
        x, y = x + value * outputs[unit, 0], y + value * outputs[unit, 1]
    return centre + step * complex(x, y)


@kernel
def find_iris(eye: Image, coarse: tuple[Array, ...], fine: tuple[Array, ...]) -> complex:
    """The iris's centre in an eye's picture. The networks are `IrisNetwork.arrays`."""
    centre = _step(eye, EYE_CENTRE, COARSE_STEP, coarse)
    for _ in range(N_FINE_ROUNDS):
        centre = _step(eye, centre, FINE_STEP, fine)
    return centre


@kernel
def find_irises(
    eyes: tuple[Image, Image],
    points: Points,
    factor: complex,
    wanted: tuple[bool, bool],
    coarse: tuple[Array, ...],
    fine: tuple[Array, ...],
) -> Points:
    """The irises of `cut_eyes`, in the frame's pixels. One that is not `wanted` is NaN."""
    irises = np.empty((2, 2))
    for side in range(2):
        iris = complex(np.nan, np.nan)
        if wanted[side]:
            centre, across, down = _eye_axes(points, side, factor)
            offset = find_iris(eyes[side], coarse, fine) - EYE_CENTRE
            iris = centre + offset.real * across + offset.imag * down
        irises[side, 0], irises[side, 1] = iris.real, iris.imag
    return irises


@dataclass(frozen=True, eq=False)
class IrisNetwork:
    """One hidden layer, from a patch to the iris's place in it."""

    units: Array
    gains: Array
    """The factor that turns each unit's one-byte weights back into real numbers."""
    biases: Array
    outputs: Array
    """`(n_units + 1, 2)`, with the bias last."""

    def __post_init__(self) -> None:
        check_array("an iris network", self.units, np.int8, None, N_PIXELS)
        require(len(self.units), "an iris network has no units")
        for numbers in (self.gains, self.biases):
            check_array("an iris network", numbers, np.float32, len(self.units))
        check_array("an iris network", self.outputs, np.float32, len(self.units) + 1, 2)

    @cached_property
    def arrays(self) -> tuple[Array, ...]:
        """The network as the kernels take it."""
        return *Layer(self.units.T, self.gains, self.biases).packed, self.outputs.copy()
