"""A few numbers for each frame of a video, and its events: what a timeline and plots show."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..measures import measures_of
from ..measures.measure import FIT, Measure, Plot
from ..measures.visibility import COVERED
from ..model.model import Model
from ..outputs.events import EventFinder
from ..support.arrays import Array
from ..tracking.attempt import START_CONFIDENCE
from ..tracking.result import Result
from .corrections import Corrections

MIN_GAP = 15
"""Doubtful frames that are nearer together than this many are one stretch."""
MAX_LANES = 4


def curves_of(result: Result, measures: Sequence[Measure[Any]]) -> dict[tuple[Plot, str], float]:
    """What a frame's first face puts on the plots, by plot and name."""
    curves = {(FIT, "confidence"): result.attempt.confidence if result.attempt else 0.0}
    for measure, value in result.faces[0].measures.of(measures) if result.faces else ():
        for name, number in measure.curves(value).items():
            curves[measure.plot or FIT, name] = number
    return curves


class Timeline:
    """One thread adds frames, in order. Any thread may read. What is not known is NaN."""

    def __init__(self, model: Model, n_frames: int) -> None:
        self.n_done = 0
        self.events = EventFinder()
        self._measures = [measure for measure in measures_of(model) if measure.plot]
        self._capacity = max(n_frames, 1)
        self._columns: dict[Any, Array] = {}

    def add(self, result: Result, **more: float) -> None:
        """Take the next frame, with any `more` numbers to keep of it."""
        index, faces = result.frame.index, result.faces
        values: dict[Any, float] = {**curves_of(result, self._measures), **more}
        values["time"] = result.frame.timestamp
        if faces:
            values["confidence"] = min(face.confidence for face in faces)
            values["covered"] = max(face.covered or 0.0 for face in faces)
            values["corrected"] = any(held.corrected for held in result.held)
            values |= {lane: face.id for lane, face in enumerate(faces[:MAX_LANES])}
        if index >= self._capacity:
            extra, self._capacity = 2 * index - self._capacity, 2 * index
            self._columns = {
                key: np.pad(column, (0, extra), constant_values=np.nan)
                for key, column in self._columns.items()
            }
        for key, value in values.items():
            if key not in self._columns:
                self._columns = self._columns | {key: np.full(self._capacity, np.nan, np.float32)}
            self._columns[key][index] = value
        self.events.add(result)
        self.n_done = index + 1

    @property
    def curves(self) -> list[tuple[Plot, str]]:
        """The keys of the columns that go on plots."""
        return [key for key in self._columns if isinstance(key, tuple)]

    def column(self, key: object) -> Array:
        """For each frame so far: `confidence`, `covered`, a curve, or a lane's id."""
        n_done, column = self.n_done, self._columns.get(key)
        return np.full(n_done, np.nan, np.float32) if column is None else column[:n_done]

    def extremes(self, key: object, edges: Array) -> tuple[Array, Array]:
        """A column's least and greatest number from each of `edges`, frame indices, to the next."""
        column = self.column(key)[: max(edges[-1], edges[-2] + 1)]
        known = edges[:-1][edges[:-1] < len(column)]
        least, most = np.full((2, len(edges) - 1), np.nan)
        if len(known):
            least[: len(known)] = np.fmin.reduceat(column, known)
            most[: len(known)] = np.fmax.reduceat(column, known)
        return least, most

    def doubtful(self, corrections: Corrections) -> Array:
        """The first and last frame of each stretch that has no face, an unsure or a covered one."""
        n_done = self.n_done
        confidence, covered, corrected = (
            self.column(k)[:n_done] for k in ("confidence", "covered", "corrected")
        )
        doubts = (~(confidence >= START_CONFIDENCE) | (covered >= COVERED)) & (corrected != 1)
        for first, last in corrections.exclusions:
            doubts[first : last + 1] = False
        frames = np.flatnonzero(doubts)
        apart = np.diff(frames, prepend=-math.inf, append=math.inf) >= MIN_GAP
        return np.column_stack([frames[apart[:-1]], frames[apart[1:]]])
