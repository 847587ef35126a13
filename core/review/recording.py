"""Everything that tracking a whole video gave, in about a kilobyte a face and frame."""

import math
from bisect import bisect_right
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..fitting.trace import FitOptions
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..measures import measures_of
from ..measures.measure import Measure, Observation, Readings
from ..model.model import Model
from ..outputs.output import Output, Run, Sink
from ..support.arrays import Array, read_only
from ..support.frame import Frame
from ..tracking.attempt import Attempt, judged
from ..tracking.face import Face
from ..tracking.result import Result
from ..tracking.settings import Settings
from ..tracking.tracker import State
from .timeline import Timeline

CHUNK = 2048
CHECKPOINT_ROWS = 24
"""A face's measures are kept as they stand after this many of its frames, and go on from there."""
LOST = -1


class Replayed(NamedTuple):
    """One frame, as it was tracked."""

    faces: tuple[Face, ...]
    attempt: Attempt | None
    state: State


class _Checkpoint(NamedTuple):
    measures: list[Measure[Any]]
    rows: list[int]
    """The face's rows since then."""


@dataclass(frozen=True)
class RecordingOutput(Output):
    """Fills a recording, in memory."""

    recording: Recording

    def open(self, run: Run) -> Sink:
        return self.recording


class Recording(Sink):
    """One thread fills it through `prepare`. Any thread may read the frames that it `covers`."""

    name = "the timeline"

    def __init__(self, model: Model, settings: Settings, n_frames: int) -> None:
        self.model, self.settings, self.timeline = model, settings, Timeline(model, n_frames)
        n_points, n_turns = model.shape.n_points, len(model.shape.turns)
        self._row = np.dtype(
            [
                *((name, np.int32) for name in ("id", "levels")),
                *((name, np.float64) for name in ("time", "confidence", "size")),
                ("factor", np.complex128),
                ("flags", np.bool_, 2),
                ("start", np.float64, 4),
                ("turns", np.float64, n_turns),
                ("box", np.float32, 4),
                ("points", np.float32, (n_points, 2)),
                ("hidden", np.float16, (n_points, 2)),
            ]
        )
        self._chunks: list[Array] = []
        self._n_rows = 0
        self._measures: dict[int, list[Measure[Any]]] = {}
        self._checkpoints: dict[int, list[_Checkpoint]] = {}

    def covers(self, index: int) -> bool:
        """Whether a frame has been tracked."""
        return index < self.timeline.n_done and not math.isnan(self.timeline.column("time")[index])

    def prepare(self, result: Result) -> None:
        first = self._n_rows
        for face, held in zip(result.faces, result.held, strict=True):
            self._add(result, held.attempt, face)
        if not result.faces and result.attempt:
            self._add(result, result.attempt, None)
        state = list(State).index(result.state)
        self.timeline.add(result, first_row=first, end_row=self._n_rows, state=state)

    def replay(self, frame: Frame) -> Replayed:
        """A frame that it `covers`. The first face's fit is made again from its start."""
        first, end, state = (
            int(self.timeline.column(name)[frame.index])
            for name in ("first_row", "end_row", "state")
        )
        attempts = {number: self._attempt(self._at(number), frame) for number in range(first, end)}
        faces = tuple(
            self._face(number, frame, attempt.pyramid)
            for number, attempt in attempts.items()
            if self._at(number)["id"] != LOST
        )
        return Replayed(faces, attempts.get(first), list(State)[state])

    def _at(self, number: int) -> Any:
        return self._chunks[number // CHUNK][number % CHUNK]

    def _add(self, result: Result, attempt: Attempt, face: Face | None) -> None:
        number, (pyramid, start, fit, confidence, options, hidden) = self._n_rows, attempt
        if number % CHUNK == 0:
            self._chunks.append(np.zeros(CHUNK, self._row))
        view = options.start_params
        self._chunks[-1][number % CHUNK] = (
            face.id if face else LOST,
            options.levels[0] if options.levels else 0,
            result.frame.timestamp,
            confidence,
            fit.pose.scale,
            fit.pose.factor,
            (result.is_neutral, face is not None and face.measures["corrected"]),
            (start.x, start.y, start.scale, start.angle),
            0 if view is None else self.model.shape.turns @ view,
            face.box if face else 0,
            face.points if face else 0,
            -math.inf if hidden is None else hidden,
        )
        if face is not None:
            self._advance(face.id, number, result.frame, pyramid if result.is_neutral else None)
        self._n_rows += 1

    def _advance(self, identity: int, number: int, frame: Frame, neutral: Pyramid | None) -> None:
        """Bring a face's own copy of the measures up to a row. They work nothing out meanwhile."""
        if identity not in self._measures:
            self._measures[identity] = measures_of(self.model)
            self._checkpoints[identity] = [_Checkpoint(measures_of(self.model), [])]
        measures, checkpoints = self._measures[identity], self._checkpoints[identity]
        Readings.taken(measures, self._observation(number, frame, neutral))
        checkpoints[-1].rows.append(number)
        if neutral or len(checkpoints[-1].rows) == CHECKPOINT_ROWS:
            checkpoints.append(_Checkpoint([*map(copy, measures)], []))

    def _observation(self, number: int, frame: Frame, pyramid: Pyramid | None) -> Observation:
        row, (height, width) = self._at(number), frame.image.shape[:2]
        return Observation(
            frame.image,
            read_only(row["points"].astype(float)),
            float(row["time"]),
            Intrinsics(width, height, self.settings.field_of_view),
            float(row["size"]),
            read_only(row["hidden"].astype(np.float32)),
            pyramid,
            complex(row["factor"]),
            bool(row["flags"][0]),
            bool(row["flags"][1]),
            {},
        )

    def _attempt(self, row: Any, frame: Frame) -> Attempt:
        start, method, turns = Pose(*row["start"].tolist()), self.settings.method, row["turns"]
        levels = range(row["levels"], len(self.model.fitter(method).sizes))
        options = FitOptions(levels=tuple(levels) if row["levels"] else None)
        if turns.any():
            options = replace(options, start_params=read_only(turns @ self.model.shape.turns))
        return judged(self.model, method, Pyramid.around(frame.image, start), start, options)

    def _face(self, number: int, frame: Frame, pyramid: Pyramid) -> Face:
        row = self._at(number)
        checkpoints = self._checkpoints[int(row["id"])]
        at = (
            bisect_right(checkpoints, number, key=lambda c: c.rows[0] if c.rows else number + 1) - 1
        )
        measures, rows = [*map(copy, checkpoints[at].measures)], checkpoints[at].rows
        for earlier in rows[: rows.index(number)]:
            Readings.taken(measures, self._observation(earlier, frame, None))
        seen = self._observation(number, frame, pyramid)
        box, readings = Box(*row["box"].tolist()), Readings.taken(measures, seen)
        return Face(int(row["id"]), seen.points, float(row["confidence"]), box, readings)
