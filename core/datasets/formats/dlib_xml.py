"""dlib's imglab `.xml`: images that hold boxes that hold named parts, counted from 0."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException
from xml.sax.saxutils import quoteattr
from xml.sax.xmlreader import AttributesImpl, Locator

import numpy as np
from defusedxml import sax

from ...support.arrays import Points
from ...support.errors import require
from ...support.files import natural_order
from ...support.limits import MAX_POINTS
from .record import (
    HIDDEN,
    Fault,
    LineError,
    NotAnnotations,
    Record,
    as_shape,
    number,
    record_or_fault,
)


@dataclass
class _Box:
    line: int
    image: str
    ignored: bool
    parts: dict[str, tuple[int, str, str]] = field(default_factory=dict)


class _Collector(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[_Box] = []
        self._image = ""

    def setDocumentLocator(self, locator: Locator) -> None:
        self._where = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        line = self._where.getLineNumber() or 1
        if name == "image":
            self._image = attrs.get("file", "")
        elif name == "box":
            self.boxes.append(_Box(line, self._image, attrs.get("ignore") == "1"))
        elif name == "part" and self.boxes:
            part = attrs.get("name", "").strip()
            key = part.lstrip("0") or "0" if part.isdecimal() else part
            self.boxes[-1].parts[key] = line, attrs.get("x", ""), attrs.get("y", "")


def read(path: Path) -> Iterator[Record | Fault]:
    """One record for each box. A part that other boxes have and this one lacks is hidden."""
    collector = _Collector()
    try:
        sax.parseString(path.read_bytes().lstrip(), collector)
    except SAXParseException as error:
        raise LineError(
            error.getLineNumber() or 1, f"not valid XML: {error.getMessage()}"
        ) from error
    except (ValueError, LookupError) as error:
        raise LineError(1, f"XML that cannot be read safely: {error}") from error
    names = sorted(
        {name for box in collector.boxes for name in box.parts},
        key=lambda name: natural_order(Path(name)),
    )
    if not names:
        raise NotAnnotations("not a dlib dataset: no box has parts")
    for box in collector.boxes:
        if not box.ignored:
            yield record_or_fault(box.line, _record, box, names)


def _record(box: _Box, names: list[str]) -> Record:
    require(box.parts, "the box has no parts")
    require(len(names) <= MAX_POINTS, f"the file names more than {MAX_POINTS} different parts")
    parts = (box.parts.get(name) for name in names)
    pairs = [(number(p[1], p[0]), number(p[2], p[0])) if p else HIDDEN for p in parts]
    return Record(box.line, box.image, as_shape(pairs))


def dumps(shapes: Iterable[tuple[str, Points]]) -> str:
    """The text of a file. dlib reads whole pixels only, so the points are rounded."""
    by_image: dict[str, list[str]] = {}
    for image, points in shapes:
        (left, top), (right, bottom) = np.nanmin(points, 0), np.nanmax(points, 0)
        digits = max(2, len(str(len(points) - 1)))  # dlib orders parts by name, as text
        by_image.setdefault(image, []).extend(
            [
                f"    <box top='{round(top)}' left='{round(left)}' "
                f"width='{round(right - left) + 1}' height='{round(bottom - top) + 1}'>",
                *(
                    f"      <part name='{index:0{digits}}' x='{round(x)}' y='{round(y)}'/>"
                    for index, (x, y) in enumerate(points.tolist())
                    if not math.isnan(x)
                ),
                "    </box>",
            ]
        )
    lines = ["<?xml version='1.0' encoding='UTF-8'?>", "<dataset>", "<images>"]
    for image, boxes in by_image.items():
        lines += [f"  <image file={quoteattr(image)}>", *boxes, "  </image>"]
    return "\n".join([*lines, "</images>", "</dataset>", ""])
