"""tpsDig `.tps`: records of `LM=`, points with y up, perhaps curves, and `IMAGE=`.

The points of curves and outlines follow the landmarks. A negative point, or `NA`, is missing.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...support.arrays import Points
from ...support.errors import require
from .record import (
    HIDDEN,
    Fault,
    Record,
    as_shape,
    fields,
    numbered_lines,
    pair,
    record_or_fault,
)

_MISSING = {"NA", "NAN", "?"}


def read(path: Path) -> Iterator[Record | Fault]:
    """One record for each specimen."""
    blocks: list[list[tuple[int, str]]] = []
    for line, text in numbered_lines(path):
        if _keyword(text)[0] in ("LM", "LM3"):
            blocks.append([])
        if blocks:
            blocks[-1].append((line, text))
    require(blocks, "no LM= line")
    for block in blocks:
        yield record_or_fault(block[0][0], _record, block, len(blocks) == 1)


def _keyword(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    return (key.strip().upper(), value.strip()) if equals else ("", text)


def _record(block: list[tuple[int, str]], alone: bool) -> Record:
    values: dict[str, str] = {}
    runs: list[tuple[int, list[tuple[float, float]]]] = []
    in_run = False
    for line, text in block:
        key, value = _keyword(text)
        if key:
            values[key], in_run = value, key in ("LM", "POINTS")
            runs += [(int(value), [])] if in_run else []
        elif in_run:  # any other line goes on with a comment
            point = HIDDEN if _MISSING & set(fields(text.upper())) else pair(text, line)
            runs[-1][1].append(HIDDEN if min(point) < 0 else point)
    require("LM" in values, "landmarks in three dimensions cannot be fitted to a picture")
    points: list[list[float]] = []
    edges: list[tuple[int, int]] = []
    for index, (declared, pairs) in enumerate(runs):
        edges += pairwise(range(len(points), len(points) + len(pairs))) if index else ()
        points += as_shape(pairs, declared).tolist()
    # tpsDig's own ids only count the specimens. Other programs put the picture's name there.
    identity = values.get("ID", "")
    image = values.get("IMAGE") or ("" if identity.isdecimal() else identity)
    require(image or alone, "the record names no picture, by IMAGE= or by an ID= that is a name")
    return Record(
        block[0][0], image, as_shape(points), edges, lambda p, _, height: p * (1, -1) + (0, height)
    )


def dumps(specimens: Iterable[tuple[str, Points, int]]) -> str:
    """The text of a file, from each picture's name, the points, and the picture's height."""
    lines = []
    for number, (image, points, height) in enumerate(specimens):
        rows = np.nan_to_num(points * (1, -1) + (0, height), nan=-1).tolist()
        lines += [f"LM={len(rows)}", *(f"{x:.3f} {y:.3f}" for x, y in rows)]
        lines += [f"IMAGE={image}", f"ID={number}"]
    return "".join(f"{line}\n" for line in lines)
