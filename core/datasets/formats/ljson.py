"""menpo `.ljson`, versions 2 and 3: `[y, x]` pairs, `null` where missing, and connectivity."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...support.errors import require
from .record import HIDDEN, Fault, Record, as_shape, number, parse_json, read_text, record_or_fault


def read(path: Path) -> Iterator[Record | Fault]:
    """One record for each group of landmarks."""
    document = parse_json(read_text(path))
    groups = document.get("groups", {"": document})
    require(isinstance(groups, dict), "`groups` is not a mapping")
    for group in groups.values():
        yield record_or_fault(1, _record, group)


def _record(group: Any) -> Record:
    landmarks = group["landmarks"]
    pairs = [
        HIDDEN if point is None or None in point else [number(value, 1) for value in point[::-1]]
        for point in landmarks["points"]
    ]
    edges = [(int(a), int(b)) for a, b in landmarks.get("connectivity") or ()]
    return Record(1, "", as_shape(pairs), edges)
