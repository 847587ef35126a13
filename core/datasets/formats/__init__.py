"""One small module for each annotation format. To add one, write its `read` and list it here."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from .record import Fault, Record

_MODULES = {
    ".asf": "asf",
    ".csv": "wide_csv",
    ".json": "coco",
    ".ljson": "ljson",
    ".pts": "pts",
    ".tps": "tps",
    ".tsv": "wide_csv",
    ".xml": "dlib_xml",
}
READERS: dict[str, Callable[[Path], Iterator[Record | Fault]]] = {
    suffix: import_module(f".{name}", __name__).read for suffix, name in _MODULES.items()
}
