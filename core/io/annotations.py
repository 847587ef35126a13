"""Annotated pictures, read from any folder or annotation file through one interface."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Image, Points
from ..errors import FacefitError, require
from ..geometry.box import Box
from ..limits import MAX_ANNOTATION_BYTES
from .files import Outputs, check_readable, files_in, write_text
from .formats import READERS, dlib_xml, pts, wide_csv
from .formats.record import Fault, NotAnnotations, Record
from .image_finder import ImageFinder
from .images import read_image

EDITS = "facefit-annotations"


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

    @property
    def files(self) -> set[Path]:
        """Every annotation file and picture in use."""
        return {path for item in self.annotations for path in (item.file, item.image)}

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


def convert(dataset: Dataset, to: str, out: Path, *, force: bool = False) -> Dataset:
    """Write annotations as `pts` files in a folder, or as one `xml` or `csv` file.

    Returns what was written and what was left out: `.pts` cannot mark a point as hidden.
    """
    uniform = dataset.uniform(complete=to == "pts")
    written, shapes = Dataset([], uniform.problems), []
    for item in uniform.annotations:
        try:
            shapes.append((item.image, item.points()))
            written.annotations.append(item)
        except FacefitError as error:
            written.problems.append(Problem(item.where, "unreadable picture", str(error)))
    if not shapes:
        return written
    if to == "pts":
        # Subfolders are kept, so that pictures of the same name do not collide.
        root = os.path.commonpath([image.resolve().parent for image, _ in shapes])
        ordinals: Counter[Path] = Counter()
        files = []
        for image, points in shapes:
            ordinals[image] += 1
            folder = out / image.resolve().parent.relative_to(root)
            files.append((pts_path(folder, image, ordinals[image]), pts.dumps(points)))
    else:
        named = [(Path(os.path.relpath(image, out.parent)).as_posix(), p) for image, p in shapes]
        files = [(out, {"xml": dlib_xml.dumps, "csv": wide_csv.dumps}[to](named))]
    Outputs(dataset.files, force=force).claim(path for path, _ in files)
    for path, text in files:
        write_text(path, text)
    return written
