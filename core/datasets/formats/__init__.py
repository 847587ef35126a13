"""One small module for each annotation format. To add one, write its `read` and list it here."""

from collections.abc import Callable, Iterator
from pathlib import Path

from . import asf, coco, dlib_xml, ljson, pts, tps, wide_csv
from .record import Fault, Record

READERS: frozendict[str, Callable[[Path], Iterator[Record | Fault]]] = frozendict(
    {
        ".asf": asf.read,
        ".csv": wide_csv.read,
        ".json": coco.read,
        ".ljson": ljson.read,
        ".pts": pts.read,
        ".tps": tps.read,
        ".tsv": wide_csv.read,
        ".xml": dlib_xml.read,
    }
)
