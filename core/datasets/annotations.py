"""Annotated pictures, read from any folder or annotation file through one interface."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..geometry.box import Box
from ..media.images import read_image
from ..support.arrays import Image, Points
from ..support.errors import FacefitError, require
from ..support.files import check_readable, files_in
from ..support.limits import MAX_ANNOTATION_BYTES
from .formats import READERS
from .formats.record import Fault, NotAnnotations, Record
from .image_finder import ImageFinder

EDITS = "facefit-annotations"
SAME_OBJECT = 0.6
"""Two shapes whose boxes overlap by more than this are on one object."""


@dataclass(frozen=True)
class Problem:
    """Why a record is left out, or looks wrong. `kind` groups problems in a summary."""

    where: str
    kind: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass(frozen=True, eq=False)
class Annotation:
    """One object in one picture."""

    file: Path
    image: Path
    record: Record

    @property
    def where(self) -> str:
        """The file and line."""
        return f"{self.file}:{self.record.line}"

    @property
    def is_edit(self) -> bool:
        """Whether the annotator wrote this. It then stands in for the original, which is kept."""
        return self.file.parent.name == EDITS

    def points(self, image: Image | None = None) -> Points:
        """The landmarks in pixels, NaN where hidden. Passing the picture may save decoding it."""
        if self.record.to_pixels is None:
            return self.record.points
        height, width = (read_image(self.image) if image is None else image).shape[:2]
        return self.record.to_pixels(self.record.points, width, height)


@dataclass
class Dataset:
    """The annotations that could be read, and why the others could not."""

    annotations: list[Annotation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    sources: set[Path] = field(default_factory=set)
    """Every annotation file that was read, of use or not."""

    @property
    def files(self) -> set[Path]:
        """Every annotation file and picture."""
        return self.sources | {item.image for item in self.annotations}

    def split(self, share: float) -> tuple["Dataset", "Dataset"]:
        """The rest, and a `share` of the pictures taken at even steps: for 0.1, every tenth."""
        pictures = dict.fromkeys(item.image for item in self.annotations)
        held = {
            image
            for k, image in enumerate(pictures)
            if int((k + 1) * share + 1e-9) > int(k * share + 1e-9)
        }
        rest = [item for item in self.annotations if item.image not in held]
        return Dataset(rest, self.problems), Dataset(
            [a for a in self.annotations if a.image in held]
        )

    def uniform(self, n_points: int | None = None, *, complete: bool = True) -> "Dataset":
        """Only the records with `n_points` (by default the commonest number), and none hidden."""
        counts = Counter(len(item.record.points) for item in self.annotations)
        wanted = n_points or max(counts, key=counts.__getitem__, default=0)
        kept = Dataset([], list(self.problems))
        for item in self.annotations:
            count, hidden = len(item.record.points), np.isnan(item.record.points[:, 0]).sum()
            if count != wanted:
                reason = f"{count} points, where {wanted} are expected"
                kept.problems.append(Problem(item.where, "wrong number of points", reason))
            elif hidden == count or (hidden and complete):
                reason = f"{hidden} of its {count} points are hidden"
                kept.problems.append(Problem(item.where, "hidden points", reason))
            else:
                kept.annotations.append(item)
        return kept


def summarise(n_used: int, problems: Sequence[Problem]) -> str:
    """One line that says how many records were used, and why the others were not."""
    kinds = ", ".join(f"{kind}: {n}" for kind, n in Counter(p.kind for p in problems).most_common())
    return f"Used {n_used} of {n_used + len(problems)} annotations" + (
        f" ({kinds})" if kinds else ""
    )


def read_dataset(paths: Iterable[Path]) -> Dataset:
    """Read annotation files, and every annotation file in or below folders."""
    dataset, finder, seen = Dataset(), ImageFinder(), set()
    for path in paths:
        require(path.exists(), f"{path}: no such file or folder")
        named = not path.is_dir()
        known = ", ".join(READERS)
        require(
            not named or path.suffix.lower() in READERS, f"{path}: not an annotation file ({known})"
        )
        for file in [path] if named else files_in(path, READERS, deep=True):
            if file.resolve() in seen:
                continue
            seen.add(file.resolve())
            for item in _read_file(file, finder, named=named):
                if isinstance(item, Problem):
                    dataset.problems.append(item)
                else:
                    dataset.annotations.append(item)
        require(dataset.annotations or dataset.problems, f"{path}: no annotations found ({known})")
    dataset.sources = seen
    _drop_repeats(dataset)
    edited = {
        (item.image.resolve(), ordinal)
        for item, ordinal in numbered(dataset.annotations)
        if item.is_edit
    }
    if edited:
        kept = (
            item
            for item, n in numbered(dataset.annotations)
            if item.is_edit or (item.image.resolve(), n) not in edited
        )
        dataset.annotations = list(kept)
    return dataset


def _family(item: Annotation) -> object:
    """Records of one file, or of `photo.pts` and `photo_2.pts`, are different objects."""
    return item.file if item.record.image else (item.file.parent, item.file.suffix)


def _drop_repeats(dataset: Dataset) -> None:
    """Where several files annotate one object, keep the file nearest to the picture."""
    by_image: dict[Path, list[Annotation]] = {}
    for item in dataset.annotations:
        if not item.is_edit:
            by_image.setdefault(item.image.resolve(), []).append(item)
    repeats = set()
    for image, items in by_image.items():
        if len(set(map(_family, items))) == 1:
            continue
        kept: list[tuple[Annotation, Box]] = []
        for item in sorted(
            items, key=lambda a: len(Path(os.path.relpath(a.file.resolve(), image.parent)).parts)
        ):
            with suppress(FacefitError, ValueError):  # whatever is wrong is reported later
                points = item.points()
                box = Box.around(points[~np.isnan(points[:, 0])])
                twins = (
                    a
                    for a, b in kept
                    if _family(a) != _family(item)
                    and len(a.record.points) == len(points)
                    and b.overlap(box) > SAME_OBJECT
                )
                if twin := next(twins, None):
                    repeats.add(item)
                    dataset.problems.append(
                        Problem(item.where, "repeat", f"the same object as {twin.where}")
                    )
                else:
                    kept.append((item, box))
    dataset.annotations = [item for item in dataset.annotations if item not in repeats]


def numbered(annotations: Iterable[Annotation]) -> Iterator[tuple[Annotation, int]]:
    """Each annotation, with which of its picture's objects it is, counted from 1."""
    counts: Counter[Path] = Counter()
    for item in annotations:
        if item.is_edit:
            suffix = item.file.stem.rpartition("_")[2]
            yield item, int(suffix) if suffix.isdecimal() else 1
        else:
            counts[item.image] += 1
            yield item, counts[item.image]


def edit_path(image: Path, ordinal: int) -> Path:
    """Where the annotator keeps its version of an object's points."""
    return image.parent / EDITS / (image.name + (f"_{ordinal}" if ordinal > 1 else "") + ".pts")


def _read_file(file: Path, finder: ImageFinder, *, named: bool) -> Iterator[Annotation | Problem]:
    try:
        check_readable(file, MAX_ANNOTATION_BYTES)
        for record in READERS[file.suffix.lower()](file):
            where = f"{file}:{record.line}"
            if isinstance(record, Fault):
                yield Problem(where, "unreadable record", record.reason)
                continue
            try:
                yield Annotation(file, finder.find(file, record.image), record)
            except FacefitError as error:
                yield Problem(where, "missing picture", str(error))
    except FacefitError as error:
        if named or not isinstance(error, NotAnnotations):  # folders hold other CSV and JSON too
            reason = str(error).removeprefix(f"{file}: ")
            yield Problem(f"{file}:{getattr(error, 'line', 1)}", "unreadable file", reason)


def annotated_points(picture: Path, image: Image, near: Points) -> Points | None:
    """The points that lie on the object at `near`, from annotation files of the picture's name."""
    files = [picture.with_suffix(s) for suffix in READERS for s in (suffix, suffix.upper())]
    found = read_dataset(file for file in [edit_path(picture, 1), *files] if file.is_file())
    shapes = [item.points(image) for item in found.uniform(len(near)).annotations]
    return next((p for p in shapes if Box.around(p).overlap(Box.around(near)) > 0.2), None)


def pts_path(folder: Path, image: Path, ordinal: int) -> Path:
    """Where the points of a picture's first, second... object go."""
    return folder / (image.stem + (f"_{ordinal}" if ordinal > 1 else "") + ".pts")
