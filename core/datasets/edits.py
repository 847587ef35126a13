"""Which object of a picture each annotation is, and so which of them an edit stands in for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..geometry.box import Box
from ..media.images import write_image
from ..support.arrays import Image, Points, placed
from ..support.errors import FacefitError
from ..support.files import path_from, write_text
from .dataset import Annotation, Problem
from .formats import pts
from .pairing import EDITS

SAME_OBJECT = 0.6
"""Two shapes whose boxes overlap by more than this are on one object."""
ELSEWHERE = 0.2


def edit_path(image: Path, ordinal: int) -> Path:
    """Where the annotator keeps its version of an object's points."""
    return image.parent / EDITS / (image.name + (f"_{ordinal}" if ordinal > 1 else "") + ".pts")


def add_picture(folder: Path, stem: str, image: Image, points: Points | None = None) -> Path:
    """Save a picture under a name that is not taken, with any points as its finished annotation."""
    names = (folder / f"{stem}{f'-{number}' * (number > 1)}.png" for number in count(1))
    path = next(name for name in names if not (name.exists() or edit_path(name, 1).exists()))
    write_image(path, image)
    if points is not None:
        write_text(edit_path(path, 1), pts.dumps(points))
    return path


def identified(items: Sequence[Annotation]) -> tuple[list[Annotation], list[Problem]]:
    """One picture's objects, each once and with its ordinal, and the repeats that are left out."""
    originals, repeats = _without_repeats([item for item in items if not item.is_edit])
    objects = dict(enumerate(originals, 1))
    edits = {_ordinal_of(item.file): item for item in items if item.is_edit}
    # An edit that lies on another object than its number says, as after the originals were
    # reordered, stands in for that one. The two objects then swap numbers.
    for ordinal, edit in edits.items() if len(objects) > 1 else ():
        overlaps = {n: _overlap(edit, original) for n, original in objects.items()}
        best = max(overlaps, key=overlaps.__getitem__)
        if overlaps.get(ordinal, 0) < ELSEWHERE < overlaps[best] and not (
            best in edits and _overlap(edits[best], objects[best]) > ELSEWHERE
        ):
            displaced, objects[ordinal] = objects.get(ordinal), objects.pop(best)
            objects |= {best: displaced} if displaced else {}
    edits = {n: _with_flags(edit, objects.get(n)) for n, edit in edits.items()}
    numbered = sorted((objects | edits).items())
    return [replace(item, ordinal=ordinal) for ordinal, item in numbered], repeats


def _with_flags(edit: Annotation, original: Annotation | None) -> Annotation:
    """Moving points does not uncover them, and an edit's file cannot say which are covered."""
    if original is None or len(original.record.points) != len(edit.record.points):
        return edit
    return replace(edit, record=replace(edit.record, covered=original.record.covered))


def _ordinal_of(edit: Path) -> int:
    number = edit.stem.rpartition("_")[2]
    return int(number) if number.isdecimal() else 1


def _overlap(first: Annotation, second: Annotation) -> float:
    with suppress(FacefitError, ValueError):  # whatever is wrong is reported later
        a, b = (Box.around(placed(p)) for p in (first.points(), second.points()))
        return a.overlap(b)
    return 0.0


def _family(item: Annotation) -> object:
    """Records of one file, or of `photo.pts` and `photo_2.pts`, are different objects."""
    return item.file if item.record.image else (item.file.parent, item.file.suffix)


def _without_repeats(items: list[Annotation]) -> tuple[list[Annotation], list[Problem]]:
    """Where several files annotate one object, keep the file nearest to the picture."""
    if len(set(map(_family, items))) < 2:
        return items, []
    kept: list[Annotation] = []
    repeats = []
    for item in sorted(items, key=lambda a: len(path_from(a.image.parent, a.file).parts)):
        twins = (
            other
            for other in kept
            if _family(other) != _family(item)
            and len(other.record.points) == len(item.record.points)
            and _overlap(other, item) > SAME_OBJECT
        )
        if twin := next(twins, None):
            repeats.append(Problem(item.where, "repeat", f"the same object as {twin.where}"))
        else:
            kept.append(item)
    return [item for item in items if item in kept], repeats
