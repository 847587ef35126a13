"""Wide `.csv`: a column of picture names, and a pair of columns such as `x00,y00` for each point.

A point that is empty, `NA` or `(0, 0)` is hidden.
"""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...support.arrays import Points
from ...support.errors import require
from ...support.files import cell_name, csv_text
from .record import (
    HIDDEN,
    Fault,
    LineError,
    NotAnnotations,
    Record,
    as_shape,
    number,
    read_text,
    record_or_fault,
)

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 50
MAX_TITLE = 200
_COORDINATES = (
    re.compile(r"(?P<axis>[xy])[ _.-]?(?P<point>\d{1,6})"),
    re.compile(r"(?P<point>.+?)[ _.:/(\[-]+(?P<axis>[xy])[)\]]?"),
    re.compile(r"(?P<axis>[xy])[ _.:/-]+(?P<point>.+)"),
    re.compile(r"(?P<point>\w*\d)(?P<axis>[xy])"),
)
_UNIT = re.compile(r"[ _]*[(\[]?(?<![a-z])(px|pixels?)[)\]]?$")
_SIDE = re.compile(r"(.+?)[ _.:/-]+(w|h|width|height)")
_NO_LANDMARK = re.compile(
    r"(^|[\W_])(b?box|rect|roi|min|max|size|scale|res|resolution|offset)($|[\W_\d])"
)
_NAME = re.compile("file|image|picture|photo|path|img")
_MISSING = ("", "na", "n/a")


@dataclass(frozen=True)
class _Columns:
    name: int
    pairs: list[tuple[int, int]]
    count: int
    names: tuple[str, ...]


def read(path: Path) -> Iterator[Record | Fault]:
    """One record for each row."""
    lines = read_text(path).splitlines(keepends=True)
    start, separator, columns = _find_header(lines)
    rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
    try:
        for row in rows:
            line = start + 1 + rows.line_num
            if "".join(row).strip() and not (
                row[0].startswith("#") and len(row) < len(columns.pairs)
            ):
                yield record_or_fault(line, _record, line, [cell.strip() for cell in row], columns)
    except csv.Error as error:
        raise LineError(start + 1 + rows.line_num, f"not valid CSV: {error}") from error


def _find_header(lines: list[str]) -> tuple[int, str, _Columns]:
    for index, text in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in _SEPARATORS:
            header = [_title(cell) for cell in _cells(text, separator)]
            if columns := _columns(header, index + 1):
                return index, separator, columns
    raise NotAnnotations("no header with columns such as name,x0,y0,x1,y1")


def _cells(text: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _title(cell: str) -> str:
    """A column's title in small letters, with `tipX` as `tip x`, and without a unit of pixels."""
    return _UNIT.sub("", re.sub(r"(?<=[a-z])(?=[XY]$)", " ", cell.strip()[:MAX_TITLE]).lower())


def _columns(header: list[str], line: int) -> _Columns | None:
    if {"frame", "timestamp", "success"} <= set(header):
        raise NotAnnotations("these are the results of tracking, whose rows name no picture")
    if "centroid_size" in header:
        raise NotAnnotations("these are Procrustes coordinates, which are no places in a picture")
    boxes = {match[1] for match in map(_SIDE.fullmatch, header) if match}
    points: dict[str, dict[str, int]] = {}
    others = []
    for column, title in enumerate(header):
        match = next(filter(None, (form.fullmatch(title) for form in _COORDINATES)), None)
        if match and match["point"] not in boxes and not _NO_LANDMARK.search(match["point"]):
            axes = points.setdefault(match["point"].zfill(6), {})
            if axes.setdefault(match["axis"], column) != column:
                raise LineError(line, f"the column {title} appears twice")
        else:
            others.append(column)
    if len(points) < 3 or not others:
        return None
    named = [header[min(axes.values())] for key, axes in points.items() if not key.isdecimal()]
    if named and len(points) - len(named) >= 3:
        raise LineError(
            line,
            f"the points are numbered, so it is unclear whether the column {named[0]} is one; "
            "number it, or give it another name",
        )
    keys = list(points) if named else sorted(points)
    for key in keys:
        if len(points[key]) < 2:
            raise LineError(line, f"the column {header[min(points[key].values())]} has no partner")
    name = min(
        others, key=lambda c: (not _NAME.search(header[c]), "name" not in header[c], not header[c])
    )
    pairs = [(points[key]["x"], points[key]["y"]) for key in keys]
    count = max(column for column, title in enumerate(header) if title) + 1
    return _Columns(name, pairs, count, tuple(keys) if named else ())


def _record(line: int, row: list[str], columns: _Columns) -> Record:
    fits = len(row) >= columns.count and not any(row[columns.count :])
    require(fits, f"{len(row)} values, but the header has {columns.count} columns")
    require(row[columns.name], "the row names no picture")
    pairs = []
    for x, y in columns.pairs:
        placed = row[x].lower() not in _MISSING or row[y].lower() not in _MISSING
        point = (number(row[x], line), number(row[y], line)) if placed else HIDDEN
        pairs.append(HIDDEN if point == (0, 0) else point)
    return Record(line, row[columns.name], as_shape(pairs), names=columns.names)


def dumps(named: Iterable[tuple[str, Points]]) -> str:
    """The text of a file. Every shape has the same number of points."""
    shapes = list(named)
    header = ["name", *(f"{axis}{i:02}" for i in range(len(shapes[0][1])) for axis in "xy")]
    rows = (
        [cell_name(image), *("" if math.isnan(v) else f"{v:.3f}" for v in points.ravel().tolist())]
        for image, points in shapes
    )
    return csv_text([header, *rows])
