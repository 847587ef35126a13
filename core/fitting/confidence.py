"""How far a finished fit can be believed, whichever method made it."""

import math

import numpy as np

from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from .level import Level, Predictor, observe
from .trace import Fit
from .views import make_state


class ConfidenceModel:
    """A level trained to tell fits that lie on the object from fits that have lost it."""

    def __init__(self, shape: ShapeModel, level: Level) -> None:
        self._predictor = Predictor(shape, level)

    def confidence(self, pyramid: Pyramid, fit: Fit) -> float:
        """The probability that `fit` is on the object."""
        logit = float(self._predictor.predict(pyramid, make_state(fit.pose, fit.params))[0])
        return 0.5 + 0.5 * math.tanh(logit / 2) if math.isfinite(logit) else 0.0

    def describe(self, pyramid: Pyramid, fit: Fit) -> Array:
        """How the regions of a fit differ from the usual. It tells faces in one scene apart."""
        features = observe(self._predictor.view, pyramid, make_state(fit.pose, fit.params))
        return np.asarray(features - self._predictor.level.mean_features)
