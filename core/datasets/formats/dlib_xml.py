"""dlib's imglab `.xml`: images that hold boxes that hold named parts, counted from 0.

Whatever encoding it declares, dlib writes and reads a name's own bytes, and does not escape `&`.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, Locator

import numpy as np
lazy from defusedxml import sax  # slow to import, and most runs read no XML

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
    read_lenient_text,
    record_or_fault,
)

_ENTITY = r"(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);"
_COUNT = "Every shape has {} parts, numbered from 0."
"""A comment, since a part that is hidden in every box leaves no other trace."""
_FEW_GAPS = 0.25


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
    collector, text = _Collector(), read_lenient_text(path)
    require("\0" not in text, "not UTF-8 text; save it as UTF-8")
    plain = re.sub(rf"&(?!{_ENTITY})", "&amp;", re.sub(r"<\?xml\s[^>]*>", "", text, count=1))
    try:
        sax.parseString(plain.encode(), collector)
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
    if all(name.isdecimal() and len(name) < 5 for name in names):
        stated, count = re.search(_COUNT.format(r"(\d{1,4})"), text), int(names[-1]) + 1
        # With many gaps, the numbers pick a few points out of some larger scheme.
        if stated or (names[0] == "0" and count - len(names) <= _FEW_GAPS * count):
            names = [str(index) for index in range(max(count, int(stated[1]) if stated else 0))]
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
    count = 0
    for image, points in shapes:
        count = len(points)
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
    lines = [
        "<?xml version='1.0' encoding='UTF-8'?>",
        "<dataset>",
        f"<comment>{_COUNT.format(count)}</comment>",
        "<images>",
    ]
    for image, boxes in by_image.items():
        lines += [f"  <image file={_quoted(image)}>", *boxes, "  </image>"]
    return "\n".join([*lines, "</images>", "</dataset>", ""])


def _quoted(name: str) -> str:
    """A name as an attribute. dlib undoes no escapes, so there are as few as can be."""
    name = re.sub(rf"&(?={_ENTITY})", "&amp;", name).replace("<", "&lt;").replace(">", "&gt;")
    return f"'{name}'" if "'" not in name else '"{}"'.format(name.replace('"', "&quot;"))
