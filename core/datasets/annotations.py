"""Annotated pictures, read from any folder or annotation file through one interface."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..geometry.box import Box
from ..support.arrays import Image, Points
from ..support.errors import FacefitError, require
from ..support.files import check_readable, files_in
from ..support.limits import MAX_ANNOTATION_BYTES
from .dataset import Annotation, Dataset, Problem
from .edits import edit_path, identified
from .formats import READERS
from .formats.record import Fault, NotAnnotations, Record
from .pairing import Pairer

_log = logging.getLogger(__name__)


class NoAnnotations(FacefitError):
    """A folder or file holds none at all."""


def read_dataset(paths: Iterable[Path]) -> Dataset:
    """Read annotation files, and every annotation file in or below folders."""
    dataset, pairer, known = Dataset(), Pairer(), ", ".join(READERS)
    by_image: dict[Path, list[Annotation]] = {}
    orders: dict[frozenset[str], tuple[str, ...]] = {}
    resolved = cache(Path.resolve)
    for path in paths:
        require(path.exists(), f"{path}: no such file or folder")
        named = not path.is_dir()
        require(
            not named or path.suffix.lower() in READERS, f"{path}: not an annotation file ({known})"
        )
        for file in [path] if named else files_in(path, READERS, deep=True):
            if file.resolve() in dataset.sources:
                continue
            dataset.sources.add(file.resolve())
            for item in _read_file(file, pairer, named=named):
                if isinstance(item, Problem):
                    dataset.problems.append(item)
                else:
                    key = resolved(item.image.parent) / item.image.name
                    by_image.setdefault(key, []).append(_in_order(item, orders))
        if not (by_image or dataset.problems):
            raise NoAnnotations(f"{path}: no annotations found ({known})")
    for items in by_image.values():
        objects, repeats = identified(items)
        dataset.annotations += objects
        dataset.problems += repeats
    return dataset


def _in_order(item: Annotation, orders: dict[frozenset[str], tuple[str, ...]]) -> Annotation:
    """Named points go in the order of the first file that has the same names."""
    names = item.record.names
    if (first := orders.setdefault(frozenset(names), names)) == names:
        return item
    points = item.record.points[[names.index(name) for name in first]]
    return replace(item, record=replace(item.record, points=points, names=first))


def _read_file(file: Path, pairer: Pairer, *, named: bool) -> Iterator[Annotation | Problem]:
    records: list[Record | Fault] = []
    try:
        check_readable(file, MAX_ANNOTATION_BYTES)
        records.extend(READERS[file.suffix.lower()](file))
    except FacefitError as error:
        reason = str(error).removeprefix(f"{file}: ")
        if named or not isinstance(error, NotAnnotations):
            yield Problem(f"{file}:{getattr(error, 'line', 1)}", "unreadable file", reason)
        else:  # folders hold other CSV and JSON too
            _log.info("Passing over %s: %s", file, reason)
    names = [record.image for record in records if isinstance(record, Record) and record.image]
    pictures = pairer.by_names(file, names) if names else {}
    for record in records:
        where = f"{file}:{record.line}"
        if isinstance(record, Fault):
            yield Problem(where, "unreadable record", record.reason)
            continue
        picture = pictures[record.image] if record.image else pairer.by_own_name(file)
        if isinstance(picture, Path):
            yield Annotation(file, picture, record)
        else:
            yield Problem(where, "missing picture", str(picture))


def annotated_points(picture: Path, image: Image, near: Points) -> Points | None:
    """The points that lie on the object at `near`, from annotation files of the picture's name."""
    files = [picture.with_suffix(s) for suffix in READERS for s in (suffix, suffix.upper())]
    try:
        found = read_dataset(file for file in [edit_path(picture, 1), *files] if file.is_file())
    except NoAnnotations:
        return None
    own = (item for item in found.uniform(len(near)).annotations if item.image.samefile(picture))
    shapes = [item.points(image) for item in own]
    return next((p for p in shapes if Box.around(p).overlap(Box.around(near)) > 0.2), None)
