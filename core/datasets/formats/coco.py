"""COCO keypoints `.json`: `x, y, visibility` triples, with 0 for unlabelled and 1 for covered."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...support.errors import require
from .record import (
    HIDDEN,
    Fault,
    NotAnnotations,
    Record,
    as_shape,
    number,
    parse_json,
    read_text,
    record_or_fault,
)


def read(path: Path) -> Iterator[Record | Fault]:
    """One record for each annotation that has keypoints."""
    text = read_text(path)
    document = parse_json(text)
    if not all(isinstance(document.get(key), list) for key in ("images", "annotations")):
        raise NotAnnotations("not COCO keypoints: `images` or `annotations` is missing")
    images, categories = (_by_id(document.get(key)) for key in ("images", "categories"))
    lines = _lines_of('"image_id"', text)
    for annotation in document["annotations"]:
        line = next(lines, 1)
        yield record_or_fault(line, _record, line, annotation, images, categories)


def _by_id(entries: Any) -> dict[str, Any]:
    listed = entries if isinstance(entries, list) else []
    return {str(entry.get("id")): entry for entry in listed if isinstance(entry, dict)}


def _lines_of(key: str, text: str) -> Iterator[int]:
    line, position = 1, 0
    for match in re.finditer(key, text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        yield line


def _record(
    line: int, annotation: Any, images: dict[str, Any], categories: dict[str, Any]
) -> Record:
    values = annotation.get("keypoints")
    require(values and len(values) % 3 == 0, "the keypoints are missing, or are not triples")
    pairs = [
        (number(x, line), number(y, line)) if number(visibility, line) else HIDDEN
        for x, y, visibility in zip(values[::3], values[1::3], values[2::3], strict=True)
    ]
    covered = np.array([number(visibility, line) == 1 for visibility in values[2::3]])
    skeleton = categories.get(str(annotation.get("category_id")), {}).get("skeleton") or ()
    image_id = str(annotation["image_id"])
    require(image_id in images, f"no image has the id {image_id}")
    edges = [(int(a) - 1, int(b) - 1) for a, b in skeleton]
    return Record(line, str(images[image_id]["file_name"]), as_shape(pairs), edges, covered=covered)
