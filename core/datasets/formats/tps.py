"""tpsDig `.tps`: records of `LM=`, points with y up, and `IMAGE=`. Negative points are missing."""

from collections.abc import Iterator
from pathlib import Path

from ...support.errors import require
from .record import (
    HIDDEN,
    Fault,
    NotAnnotations,
    Record,
    as_shape,
    numbered_lines,
    pair,
    record_or_fault,
)


def read(path: Path) -> Iterator[Record | Fault]:
    """One record for each specimen."""
    blocks: list[list[tuple[int, str]]] = []
    for line, text in numbered_lines(path):
        if _keyword(text)[0] in ("LM", "LM3"):
            blocks.append([])
        if blocks:
            blocks[-1].append((line, text))
    if not blocks:
        raise NotAnnotations("no LM= line")
    for block in blocks:
        yield record_or_fault(block[0][0], _record, block)


def _keyword(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    return (key.strip().upper(), value.strip()) if equals else ("", text)


def _record(block: list[tuple[int, str]]) -> Record:
    values: dict[str, str] = {}
    pairs = []
    for line, text in block:
        key, value = _keyword(text)
        if key:
            values[key] = value
        elif len(values) == 1:  # points after another keyword belong to curves or outlines
            point = pair(text, line)
            pairs.append(HIDDEN if min(point) < 0 else point)
    require("LM" in values, "landmarks in three dimensions cannot be fitted to a picture")
    require(values.get("IMAGE"), "the record has no IMAGE= line")
    points = as_shape(pairs, int(values["LM"]))
    return Record(
        block[0][0], values["IMAGE"], points, (), lambda p, _, height: p * (1, -1) + (0, height)
    )
