"""The 3D head under a track's landmarks. Its pose, expression and gaze are read from this."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..fitting.head_fitter import HeadFit, HeadFitter, Identity, Sighting
from ..geometry.intrinsics import Intrinsics
from ..model.model import Model
from ..support.arrays import Array, Points, read_only
from ..support.lazy import Lazy
from .measure import ArrayMeasure, FaceMeasure, Observation
from .visibility import Chances

FIRST_PERIOD, SLOWING = 0.2, 1.1
"""Seconds between the frames that teach the identity. Each is this many times the one before."""


class _Seen(NamedTuple):
    points: Points
    chances: Lazy[Array]
    camera: Intrinsics

    def sighting(self) -> Sighting:
        return Sighting(self.points, self.chances(), self.camera)


class FittedHead(FaceMeasure[HeadFit]):
    """Nothing is fitted until it is read, and no value depends on when that is."""

    name = "head_fit"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._fitter = model.head_fitter
        self._identity = Lazy(lambda: model.head_fitter.stranger)
        self._period, self._learned_at = FIRST_PERIOD / SLOWING, -math.inf

    def update(self, seen: Observation) -> Lazy[HeadFit | None]:
        now = _Seen(seen.points, seen.earlier[Chances.name], seen.camera)
        if seen.is_neutral:  # at once, so that many of these make no long chain
            rested = self._fitter.at_rest(now.sighting(), self._identity())
            self._identity, self._period = Lazy(lambda: rested), math.inf
            self._learned_at = seen.timestamp
        elif abs(seen.timestamp - self._learned_at) >= self._period:
            self._identity = Lazy(_learn, self._fitter, now, self._identity)
            self._period, self._learned_at = self._period * SLOWING, seen.timestamp
        return Lazy(_fit, self._fitter, now, self._identity)


class Points3d(ArrayMeasure, FaceMeasure[Array]):
    """`(68, 3)` millimetres in the camera's axes."""

    name, prefixes, unit, decimals = "points_3d", "XYZ", "millimetres", 1

    def update(self, seen: Observation) -> Callable[[], Array | None]:
        fitted = seen.earlier[FittedHead.name]
        return lambda: read_only(fit.points_3d) if (fit := fitted()) else None


class HeadWeights(ArrayMeasure, FaceMeasure[Array]):
    """The weights of the head's modes, first of identity and then of expression, to draw it by."""

    name, prefixes, unit, decimals, in_file = "head_weights", ("head",), "weight", 2, False

    @property
    def length(self) -> int:
        return len(self.model.head_fitter.head.modes)

    def update(self, seen: Observation) -> Callable[[], Array | None]:
        fitted = seen.earlier[FittedHead.name]
        return lambda: read_only(fit.weights) if (fit := fitted()) else None

    def json(self, value: Array) -> None:
        return None


def _learn(fitter: HeadFitter, seen: _Seen, known: Lazy[Identity]) -> Identity:
    return fitter.learn(seen.sighting(), known())


def _fit(fitter: HeadFitter, seen: _Seen, identity: Lazy[Identity]) -> HeadFit | None:
    return fitter.fit(seen.sighting(), identity())
