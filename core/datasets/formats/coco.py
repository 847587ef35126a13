"""COCO keypoints `.json`: `x, y, visibility` triples, with 0 for unlabelled and 1 for covered."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...geometry.box import Box
from ...model.scheme import Scheme
from ...support.arrays import placed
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


def dumps(objects: Sequence[tuple[Record, int, int]], scheme: Scheme) -> str:
    """The text of a file, from records in pixels, each with its picture's width and height."""
    images: dict[str, dict[str, Any]] = {}
    annotations = []
    for identity, (record, width, height) in enumerate(objects, 1):
        new = {"id": len(images) + 1, "file_name": record.image, "width": width, "height": height}
        shown, box = ~np.isnan(record.points[:, 0]), Box.around(placed(record.points))
        flags = shown * np.where(False if record.covered is None else record.covered, 1, 2)
        triples = zip(np.nan_to_num(record.points).round(3).tolist(), flags.tolist(), strict=True)
        annotations.append(
            {
                "id": identity,
                "image_id": images.setdefault(record.image, new)["id"],
                "category_id": 1,
                "keypoints": [value for point, flag in triples for value in (*point, flag)],
                "num_keypoints": int(shown.sum()),
                "bbox": [round(value, 3) for value in box],
                "area": round(box.area, 3),
                "iscrowd": 0,
            }
        )
    category = {
        "id": 1,
        "name": scheme.name,
        "keypoints": [scheme.name_of(k) or str(k) for k in range(scheme.n_points)],
        "skeleton": [[a + 1, b + 1] for contour in scheme.contours for a, b in pairwise(contour)],
    }
    return (
        json.dumps(
            {"images": [*images.values()], "annotations": annotations, "categories": [category]}
        )
        + "\n"
    )
