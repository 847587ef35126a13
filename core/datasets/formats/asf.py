"""IMM `.asf`: a count, rows of `path type x y point from to` in fractions, the picture's name."""

from collections.abc import Iterator
from pathlib import Path

from ...support.errors import require
from .record import Fault, Record, as_shape, fields, number, numbered_lines, record_or_fault

_N_FIELDS = 7


def read(path: Path) -> Iterator[Record | Fault]:
    """The file's one record."""
    yield record_or_fault(1, _record, list(numbered_lines(path)))


def _record(lines: list[tuple[int, str]]) -> Record:
    counts = [index for index, (_, text) in enumerate(lines) if text.isdecimal()]
    require(counts, "the number of points is missing")
    pairs, edges, image = [], [], ""
    for line, text in lines[counts[0] + 1 :]:
        row = fields(text)
        if len(row) >= _N_FIELDS and row[0].isdecimal():
            pairs.append((number(row[2], line), number(row[3], line)))
            edges.append((int(row[4]), int(row[6])))
        else:
            image = text
    points = as_shape(pairs, int(lines[counts[0]][1]))
    return Record(1, image, points, edges, lambda points, width, height: points * (width, height))
