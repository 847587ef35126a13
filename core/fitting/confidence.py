"""How far a finished fit can be believed, and which of its landmarks are in view."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from ..support.kernels import kernel
from .level import Level, Predictor
from .network import N_CUES
from .trace import Fit
from .views import make_state


def logistic(logit: float) -> float:
    """The probability that a logit stands for. One that is not a number gives 0."""
    return 0.5 + 0.5 * math.tanh(logit / 2) if math.isfinite(logit) else 0.0


class Assessment(NamedTuple):
    """What is thought of one fit."""

    confidence: float
    """The probability that it is on the object."""
    hidden: Array | None
    """`(n_points, 2)` logits: that each landmark is covered, and that it is turned away."""


@dataclass(frozen=True)
class Calibration:
    """The gain and the offset that each kind of logit needs on objects that are new."""

    confidence: tuple[float, float] = (1.0, 0.0)
    covered: tuple[float, float] = (1.0, 0.0)


class ConfidenceModel:
    """A level trained to tell fits that lie on the object from fits that have lost it.

    If it `knows_visibility`, each expert's first two cues are about its own landmark.
    """

    def __init__(
        self, shape: ShapeModel, level: Level, calibration: Calibration, *, knows_visibility: bool
    ) -> None:
        self._predictor, self._knows_visibility = Predictor(shape, level), knows_visibility
        distances = np.linalg.norm(shape.mean[:, None] - shape.mean[level.layout.landmarks], axis=2)
        self._cues = distances.argmin(1) * N_CUES
        self._lines = (*calibration.confidence, *calibration.covered)

    def logits(self, pyramid: Pyramid, fit: Fit) -> tuple[float, Array]:
        """The logit that a fit is on the object, and the logits of `Assessment.hidden`."""
        outputs, cues = self._predictor.run(pyramid, make_state(fit.pose, fit.params))
        return _calibrated(outputs, cues, self._cues, self._lines)

    def assess(self, pyramid: Pyramid, fit: Fit) -> Assessment:
        """Judge a fit."""
        logit, hidden = self.logits(pyramid, fit)
        hidden.setflags(write=False)
        return Assessment(logistic(logit), hidden if self._knows_visibility else None)

    def describe(self, pyramid: Pyramid, fit: Fit) -> Array:
        """How the regions of a fit differ from the usual. It tells faces in one scene apart."""
        features = self._predictor.observe(pyramid, make_state(fit.pose, fit.params))
        return np.asarray(features - self._predictor.level.mean_features)


@kernel
def _calibrated(
    outputs: Array, cues: Array, firsts: Array, lines: tuple[float, ...]
) -> tuple[float, Array]:
    hidden = np.empty((len(firsts), 2), np.float32)
    for k, first in enumerate(firsts):
        hidden[k, 0], hidden[k, 1] = lines[2] * cues[first] + lines[3], cues[first + 1]
    return lines[0] * outputs[0] + lines[1], hidden
