"""What every annotation reader yields, and the parsing that they share."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...support.arrays import Array, Points
from ...support.errors import FacefitError, require
from ...support.limits import MAX_COORDINATE, MAX_POINTS

HIDDEN = (math.nan, math.nan)


class NotAnnotations(FacefitError):
    """A file has an annotation format's suffix, but holds something else."""


@dataclass(frozen=True, eq=False)
class Record:
    """One object's landmarks. A point that the file marks as hidden is NaN."""

    line: int
    image: str
    """The picture's name as the file gives it; empty where it goes by the file's own name."""
    points: Points
    edges: Sequence[tuple[int, int]] = ()
    to_pixels: Callable[[Points, int, int], Points] | None = None
    """Converts the points to pixels by the picture's width and height, if a format needs that."""
    names: tuple[str, ...] = ()
    """The points' names, where a file names them and chooses their order itself."""
    covered: Array | None = None
    """Which points are placed although something lies in front of them, if the format says."""


@dataclass(frozen=True)
class Fault:
    """Why one record cannot be read. The rest of the file still can."""

    line: int
    reason: str


class LineError(FacefitError):
    """A bad value, with the line that it stands on."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def record_or_fault(line: int, build: Callable[..., Record], *args: Any) -> Record | Fault:
    """Build one record, or say what is wrong with it."""
    try:
        record = build(*args)
        count = len(record.points)
        require(0 < count <= MAX_POINTS, f"{count} points, but a shape has 3 to {MAX_POINTS}")
    except LineError as error:
        return Fault(error.line, str(error))
    except FacefitError as error:
        return Fault(line, str(error))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        return Fault(line, f"a part of the record is missing or malformed: {error}")
    return record


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with or without a BOM."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise FacefitError("not UTF-8 text; save it as UTF-8") from error


def parse_json(text: str) -> dict[str, Any]:
    """A JSON object."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LineError(getattr(error, "lineno", 1), f"not valid JSON: {error}") from error
    if not isinstance(document, dict):
        raise NotAnnotations("not a JSON object")
    return document


def read_lenient_text(path: Path) -> str:
    """The text of a file whose comments may be in any encoding. Such letters become U+FFFD."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, stripped, with their numbers."""
    for line, text in enumerate(read_lenient_text(path).split("\n"), 1):
        if "\0" in text:
            raise LineError(line, "not UTF-8 text; save it as UTF-8")
        if text.strip() and not text.lstrip().startswith("#"):
            yield line, text.strip()


def number(value: object, line: int) -> float:
    """A coordinate, written with a decimal point or a decimal comma."""
    try:
        result = float(str(value).replace(",", "."))
    except ValueError:
        raise LineError(line, f"{str(value)[:40]!r} is not a number") from None
    if not abs(result) <= MAX_COORDINATE:
        raise LineError(line, f"{value} is not a usable coordinate")
    return result


def fields(text: str) -> list[str]:
    """Split at spaces, tabs or semicolons, or at commas that cannot be decimal marks."""
    parts = re.split(r",?[\s;]+", text.strip(" \t;,"))
    return parts if len(parts) > 1 else parts[0].split(",")


def pair(text: str, line: int) -> tuple[float, float]:
    """A line that holds x and y."""
    parts = fields(text)
    if len(parts) != 2:
        raise LineError(line, f"expected x and y, but found {text[:40]!r}")
    return number(parts[0], line), number(parts[1], line)


def as_shape(pairs: Sequence[Sequence[float]], declared: int | None = None) -> Points:
    """Pairs as points, checked against the count that the file declares."""
    require(
        declared in (None, len(pairs)), f"{declared} points are declared, but {len(pairs)} follow"
    )
    return np.array(pairs, np.float64).reshape(len(pairs), 2)
