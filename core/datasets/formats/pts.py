"""iBUG `.pts`: one object, as lines of `x y` counted from 1, with or without a header."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from ...support.arrays import Points
from .record import HIDDEN, Fault, Record, as_shape, numbered_lines, pair, record_or_fault

_STARTS_WITH_NUMBER = re.compile(r"[-+.]?\d|nan\b|-?inf\b", re.IGNORECASE)
_HIDDEN = "hidden"
"""Stands for a point in the annotator's own files. Other programs cannot read it."""


def read(path: Path) -> Iterator[Record | Fault]:
    """The file's one record."""
    yield record_or_fault(1, _record, list(numbered_lines(path)))


def _record(lines: list[tuple[int, str]]) -> Record:
    declared = None
    pairs: list[tuple[float, float]] = []
    opening = next((line for line, text in lines if text.startswith("{")), None)
    for line, text in lines:
        if count := re.match(r"n_points\W*(\d+)", text, re.IGNORECASE):
            declared = int(count[1])
        elif text.startswith("}"):
            break
        elif line > opening if opening else pairs or _STARTS_WITH_NUMBER.match(text):
            pairs.append(HIDDEN if text.lower() == _HIDDEN else pair(text, line))
    return Record(1, "", as_shape(pairs, declared) - 1)


def dumps(points: Points) -> str:
    """The text of a file for one shape."""
    lines = (_HIDDEN if math.isnan(x) else f"{x + 1:.3f} {y + 1:.3f}" for x, y in points.tolist())
    rows = "".join(f"{line}\n" for line in lines)
    return f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n"
