"""The one record of a tracked recording."""

import math
from collections.abc import Hashable, Sequence
from compression import zstd
from typing import Any

import numpy as np
lazy import pandas

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..measures import measures_of
from ..measures.measure import FIT, Measure, Plot
from ..model.model import Model
from ..support.arrays import Array, read_only
from ..support.errors import FacefitError, require
from ..support.frame import Frame
from ..tracking.attempt import Attempt, FrameFitter
from ..tracking.face import Face
from ..tracking.result import Result
from ..tracking.settings import Settings
from ..tracking.tracker import State
from .columns import Columns
from .events import Event, find_events
from .summary import Summary, summarise
from .table import Table

BLOCK_ROWS = 128
"""Rows that are compressed together. Playback unpacks one such block at a time."""
_STATES = list(State)


def curves_of(result: Result, measures: Sequence[Measure[Any]]) -> dict[tuple[Plot, str], float]:
    """What a frame's first face puts on the plots, by plot and name."""
    curves = {(FIT, "confidence"): result.attempt.confidence if result.attempt else 0.0}
    for measure, value in result.faces[0].measures.of(measures) if result.faces else ():
        for name, number in measure.curves(value).items():
            curves[measure.plot or FIT, name] = number
    return curves


class Tracks:
    """Everything that tracking a whole recording gave. `track` returns one.

    It has a row for each face in each frame, and one row for a frame with no face. One thread
    fills it, and any thread may read it meanwhile. Unless it `keeps_table`, it has only the few
    columns that its events and summary need.
    """

    def __init__(
        self, model: Model, settings: Settings, name: str = "", *, keeps_table: bool = True
    ) -> None:
        self.model, self.settings, self.name = model, settings, name
        self.n_frames = 0
        """The index of the newest frame, plus one."""
        self.problem = ""
        """Why the recording was not tracked whole, if it was not."""
        self._columns = Columns()
        self._table = Table(model, for_playback=True) if keeps_table else None
        self._plotted = [measure for measure in measures_of(model) if measure.plot and keeps_table]
        self._pictures: list[str] = []
        self._blocks: list[bytes | list[Array]] = []
        self._unpacked: tuple[int, Array] | None = None

    def __repr__(self) -> str:
        return f"<Tracks of {self.name}: {self.n_frames} frames>"

    @property
    def events(self) -> list[Event]:
        """The rows of an events file, as named tuples."""
        return find_events(self.columns)

    @property
    def summary(self) -> list[Summary]:
        """This recording's rows of a summary file, as named tuples: one for each face."""
        return [row._replace(problem=self.problem) for row in summarise(self.columns, self.name)]

    def to_pandas(self) -> pandas.DataFrame:
        """The table that `facefit track --csv` writes. This needs pandas to be installed."""
        table, n_rows = Table(self.model), self._columns.n_rows
        blocks = [table.numbers(self._block(n)) for n in range(math.ceil(n_rows / BLOCK_ROWS))]
        names = [column.name for column in table.columns]
        try:
            frame = pandas.DataFrame(np.vstack(blocks)[:n_rows], columns=names, copy=False)
        except ImportError as error:
            raise FacefitError("to_pandas needs pandas: `pip install pandas`") from error
        whole = [c.name for c in table.columns if not c.decimals and frame[c.name].notna().all()]
        frame[whole] = frame[whole].astype(int)
        return frame.assign(picture=self._pictures[:n_rows]) if self._pictures else frame

    @property
    def columns(self) -> Columns:
        """The few columns so far that events, the summary and the timeline are found in."""
        return self._columns.snapshot()

    def add(self, result: Result) -> None:
        """Take the next frame."""
        frame, faces = result.frame, result.faces
        rows: list[dict[Hashable, float | None]] = [
            {"index": frame.index, "slot": slot, **_brief(face)} for slot, face in enumerate(faces)
        ] or [{"index": frame.index, "slot": 0}]
        rows[0] |= {
            "timestamp": frame.timestamp,
            "cut": result.is_cut,
            "excluded": result.is_excluded,
            "full": len(faces) >= self.settings.max_faces,
        }
        if self._table is not None:
            rows[0].update(curves_of(result, self._plotted).items())
            self._pictures += [frame.path.name] * len(rows) if frame.path else []
            for slot, cells in enumerate(self._table.rows(result)):
                self._store(np.concatenate([cells, self._playback_cells(result, slot)]))
        self._columns.append(*rows)
        self.n_frames = frame.index + 1

    def covers(self, index: int) -> bool:
        """Whether the frame with this index has been tracked."""
        return bool(self._rows_of(index))

    def replay(self, frame: Frame) -> Result:
        """The result of a frame that has been tracked. Its first fit is made again."""
        rows = [self._block(n // BLOCK_ROWS)[n % BLOCK_ROWS] for n in self._rows_of(frame.index)]
        require(rows, "this frame has not been tracked")
        assert self._table is not None
        n_cells, is_found = len(self._table.columns), bool(rows[0][4])
        faces = [self._table.face(r, Box(*r[n_cells:][:4].tolist())) for r in rows if is_found]
        state, first_level, *start = rows[0][n_cells + 4 :].tolist()
        return Result(
            frame=frame,
            model=self.model,
            settings=self.settings,
            faces=tuple(faces),
            state=_STATES[int(state)],
            attempts=() if math.isnan(first_level) else (self._refit(frame, first_level, start),),
        )

    def _playback_cells(self, result: Result, slot: int) -> list[float]:
        """A face's box and the tracker's state. In a frame's first row, how its fit was started."""
        turns = self.model.shape.turns
        cells = [
            *(result.faces[slot].box if result.faces else [0.0] * 4),
            _STATES.index(result.state),
        ]
        if slot or (attempt := result.attempt) is None:
            return cells + [math.nan] * (5 + len(turns))
        start, levels, view = attempt.start, attempt.options.levels, attempt.options.start_params
        cells += levels[0] if levels else 0, start.x, start.y, start.scale, start.angle
        return cells + ([0.0] * len(turns) if view is None else [*turns @ view])

    def _refit(self, frame: Frame, first_level: float, start: Sequence[float]) -> Attempt:
        view = read_only(np.array(start[4:]) @ self.model.shape.turns) if any(start[4:]) else None
        fitter = FrameFitter.of(self.model, self.settings.method, frame.image)
        return fitter.attempt(Pose(*start[:4]), view, int(first_level))

    def _rows_of(self, index: int) -> range:
        bounds = np.array([index, index + 1], np.float32)
        return range(*self._columns["index"].searchsorted(bounds).tolist())

    def _store(self, row: Array) -> None:
        if not self._blocks or isinstance(newest := self._blocks[-1], bytes):
            self._blocks.append(newest := [])
        newest.append(row)
        if len(newest) == BLOCK_ROWS:
            # Each byte of a column changes slowly from row to row, so those are put side by side.
            self._blocks[-1] = zstd.compress(np.array(newest).view(np.uint8).T.tobytes(), 1)

    def _block(self, number: int) -> Array:
        if isinstance(block := self._blocks[number], list):
            return np.array(block[:])
        if (unpacked := self._unpacked) is None or unpacked[0] != number:
            planes = np.frombuffer(zstd.decompress(block), np.uint8).reshape(-1, BLOCK_ROWS)
            unpacked = self._unpacked = number, planes.T.copy().view(float)
        return unpacked[1]


def _brief(face: Face) -> dict[Hashable, float | None]:
    yaw, pitch, roll, *_ = face.head or (None, None, None)
    return {
        "face_id": face.id,
        "confidence": face.confidence,
        "corrected": face.corrected,
        "covered": face.covered,
        "blink": face.blink,
        "yaw": yaw,
        "pitch": pitch,
        "roll": roll,
    }
