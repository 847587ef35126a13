"""The table of results under OpenFace's names: what a CSV file holds, and what `Tracks` keeps."""

import math

import numpy as np

from ..geometry.box import Box
from ..measures import measures_of
from ..measures.measure import Column, Readings
from ..measures.shape import EXCLUDED
from ..model.model import Model
from ..support.arrays import Array, read_only
from ..support.kernels import kernel
from ..tracking.face import Face
from ..tracking.result import Result

FIRST_COLUMNS = (
    Column("frame", "", 0),
    Column("face_id", "", 0),
    Column("timestamp", "", 3),
    Column("confidence", "", 3),
    Column("success", "", 0),
)
_LONGEST_CELL = 24
"""The most bytes of one cell: a sign, a 64-bit integer's digits, a decimal point and a comma."""


class Table:
    """One row for each face. A frame with no face has one row of zeros, with `success` 0.

    A cell is a whole number of its column's last decimal, or NaN where nothing could be measured.
    So a number is rounded once, and is the same wherever it is read. With `for_playback`, the
    columns of a CSV file are followed by those that only playback needs.
    """

    def __init__(self, model: Model, *, for_playback: bool = False) -> None:
        self.columns, self._spans = [*FIRST_COLUMNS], []
        for measure in sorted(measures_of(model), key=lambda measure: not measure.in_file):
            if (measure.in_file or for_playback) and (own := measure.columns()):
                self._spans.append(
                    (measure, slice(len(self.columns), len(self.columns) + len(own)))
                )
                self.columns += own
        self._decimals = np.array([column.decimals for column in self.columns])
        self._scales, self._excluded = 10.0**self._decimals, self.columns.index(EXCLUDED)

    def rows(self, result: Result) -> Array:
        """The cells of one frame: `(n_faces or 1, n_columns)`."""
        frame, rows = result.frame, np.zeros((len(result.faces) or 1, len(self.columns)))
        rows[0, :3] = frame.index + 1, 0, frame.timestamp
        rows[0, self._excluded] = result.is_excluded
        for row, face in zip(rows, result.faces, strict=False):
            row[: len(FIRST_COLUMNS)] = (
                frame.index + 1,
                face.id,
                frame.timestamp,
                face.confidence,
                1,
            )
            for measure, span in self._spans:
                value = face.measures.get(measure.name)
                row[span] = math.nan if value is None else measure.cells(value)
        return np.asarray(np.rint(rows * self._scales))

    def numbers(self, rows: Array) -> Array:
        """The numbers that the cells of some rows stand for."""
        return np.asarray(rows[..., : len(self.columns)] / self._scales)

    def text(self, rows: Array) -> bytes:
        """The lines of a CSV file."""
        return _as_text(rows, self._decimals).tobytes()

    def face(self, row: Array, box: Box) -> Face:
        """The face that a row was made from, as exactly as its decimals say."""
        numbers = read_only(self.numbers(row))
        values = {
            measure.name: None
            if np.isnan(numbers[span]).all()
            else measure.from_cells(numbers[span])
            for measure, span in self._spans
        }
        _, face_id, _, confidence, _ = numbers[: len(FIRST_COLUMNS)].tolist()
        return Face(int(face_id), values["points"], confidence, box, Readings(values))  # type: ignore[arg-type]


@kernel
def _as_text(rows: Array, decimals: Array) -> Array:
    """Python's own formatting would take a third as long as tracking. This writes from the end."""
    text = np.empty(rows.size * _LONGEST_CELL, np.uint8)
    at = len(text)
    for row in range(len(rows) - 1, -1, -1):
        for column in range(len(decimals) - 1, -1, -1):
            at -= 1
            text[at] = ord("\n") if column == len(decimals) - 1 else ord(",")
            cell = rows[row, column]
            if not abs(cell) < 1e18:
                at -= 3
                text[at], text[at + 1], text[at + 2] = ord("n"), ord("a"), ord("n")
                continue
            rest, n_digits = int(abs(cell)), 0
            while rest or n_digits <= decimals[column]:
                if n_digits and n_digits == decimals[column]:
                    at -= 1
                    text[at] = ord(".")
                at -= 1
                text[at], rest, n_digits = ord("0") + rest % 10, rest // 10, n_digits + 1
            if cell < 0:
                at -= 1
                text[at] = ord("-")
    return text[at:]
