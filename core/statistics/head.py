"""The 3D morphable head: a statistical shape model of identity, with shapes for expressions."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from ..support.arrays import Array, check_array, freeze
from ..support.errors import require

EYE_SPAN = 90.0
"""Millimetres between the outer eye corners, assumed for every face."""
N_LANDMARKS, N_JAW = 68, 17
N_CANDIDATES = 8
"""Each jaw landmark has this many further vertices, ever nearer to the front of the face."""
N_FITTED = N_LANDMARKS + N_JAW * N_CANDIDATES


@dataclass(frozen=True, eq=False)
class MorphableHead:
    """X = neutral + weights · modes, in millimetres: x right in the picture, y down, z away.

    The vertices are the 68 landmarks, then the jaw's candidates, then the rest of a coarse mesh.
    The modes are those of identity, for unit Gaussian weights, and then those of `expressions`,
    for weights from 0 to 1.
    """

    neutral: Array
    modes: Array
    expressions: tuple[str, ...]
    triangles: Array
    eyeballs: Array
    """`(2, 3)`: the right eye's centre and the left's, each from midway between its corners."""

    @property
    def n_identities(self) -> int:
        """How many of the modes are of identity."""
        return len(self.modes) - len(self.expressions)


@cache
def shipped_head() -> MorphableHead:
    """The head that comes with facefit. It serves every 68-point face model."""
    with (resources.files("facefit.models") / "head.npz").open("rb") as file, np.load(file) as data:
        head = MorphableHead(
            data["neutral"],
            data["modes"].astype(np.float32),
            tuple(data["expressions"].tolist()),
            data["triangles"],
            data["eyeballs"],
        )
    freeze(head)
    return head


@dataclass(frozen=True, eq=False)
class HeadCalibration:
    """How one set of labellers' landmarks relate to the head's."""

    offsets: Array
    """`(68, 3)` millimetres, to be added to the head's landmarks."""
    noise: Array
    """`(68, 2)` millimetres: how far each strays from the head's, across its contour and along."""
    eyeballs: Array
    """The centres of the eyeballs, which replace the head's own."""

    def __post_init__(self) -> None:
        check_array("the head's offsets", self.offsets, np.float64, N_LANDMARKS, 3)
        check_array("the head's noise", self.noise, np.float64, N_LANDMARKS, 2)
        check_array("the eyeballs", self.eyeballs, np.float64, 2, 3)
        require(
            self.noise.min() > 0.01 and np.abs(self.offsets).max() < 100,
            "the 3D head does not have a face's landmarks",
        )
