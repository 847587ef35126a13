"""The 3D head under a track's landmarks. Its pose, expression and gaze are read from this."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..fitting.head_fitter import HeadFit, HeadFitter, Identity, Sighting
from ..geometry.intrinsics import Intrinsics
from ..model.model import Model
from ..support.arrays import Array, Points, read_only
from ..support.lazy import Lazy
from .measure import Column, FaceMeasure, Observation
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


class HeadWeights(FaceMeasure[Array]):
    """The weights of the head's modes, first of identity and then of expression, to draw it by."""

    name, in_file = "head_weights", False

    def update(self, seen: Observation) -> Callable[[], Array | None]:
        return partial(_weights_of, seen.earlier[FittedHead.name])

    def columns(self) -> Sequence[Column]:
        return [
            Column(f"head_{i}", "weight", 2) for i in range(len(self.model.head_fitter.head.modes))
        ]

    def cells(self, value: Array) -> ArrayLike:
        return value

    def from_cells(self, cells: Array) -> Array:
        return cells


def _weights_of(fitted: Lazy[HeadFit | None]) -> Array | None:
    fit = fitted()
    return None if fit is None else read_only(np.concatenate([fit.identity, fit.expression]))


def _learn(fitter: HeadFitter, seen: _Seen, known: Lazy[Identity]) -> Identity:
    return fitter.learn(seen.sighting(), known())


def _fit(fitter: HeadFitter, seen: _Seen, identity: Lazy[Identity]) -> HeadFit | None:
    return fitter.fit(seen.sighting(), identity())
