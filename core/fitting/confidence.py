"""How far a finished fit can be believed, and which of its landmarks are in view."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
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


class ConfidenceModel:
    """A level trained to tell fits that lie on the object from fits that have lost it.

    If it `knows_visibility`, each expert's first two cues are about its own landmark.
    """

    def __init__(self, shape: ShapeModel, level: Level, *, knows_visibility: bool) -> None:
        self._predictor = Predictor(shape, level)
        distances = np.linalg.norm(shape.mean[:, None] - shape.mean[level.layout.landmarks], axis=2)
        self._cues = distances.argmin(1)[:, None] * N_CUES + (0, 1) if knows_visibility else None

    def assess(self, pyramid: Pyramid, fit: Fit) -> Assessment:
        """Judge a fit by the picture under it."""
        state = make_state(fit.pose, fit.params)
        outputs, cues = self._predictor.respond(self._predictor.observe(pyramid, state), state)
        hidden = None if self._cues is None else cues.take(self._cues)
        if hidden is not None:
            hidden.setflags(write=False)
        return Assessment(logistic(float(outputs[0])), hidden)

    def describe(self, pyramid: Pyramid, fit: Fit) -> Array:
        """How the regions of a fit differ from the usual. It tells faces in one scene apart."""
        features = self._predictor.observe(pyramid, make_state(fit.pose, fit.params))
        return np.asarray(features - self._predictor.level.mean_features)
