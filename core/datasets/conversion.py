"""Writing annotations in another format."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..media.images import read_image
from ..support.arrays import Points
from ..support.errors import FacefitError, require
from ..support.files import OverwriteGuard, mirrored_folders, path_from, write_text
from . import morphometrics
from .dataset import Dataset, Problem
from .formats import coco, dlib_xml, pts, tps, wide_csv
from .formats.record import Record
from .pairing import PtsNames
from .scheme_file import scheme_of

_NOT_TEXT = re.compile("[\ud800-\udfff\x00-\x1f]")


SUFFIXES = {"xml": ".xml", "csv": ".csv", "tps": ".tps", "coco": ".json", "procrustes": ".csv"}
"""The suffix of each format that is written as a single file."""


def convert(
    dataset: Dataset, to: str, out: Path, *, scheme_file: Path | None = None, force: bool = False
) -> Dataset:
    """Write annotations as `pts` files in a folder, or as one file of `SUFFIXES`.

    Returns what was written and what was left out. `pts` and `procrustes` take only whole shapes.
    """
    require(
        to == "pts" or out.suffix.lower() == SUFFIXES[to],
        f"{out}: name the file {SUFFIXES.get(to)}",
    )
    uniform = dataset.uniform(complete=to in ("pts", "procrustes"))
    written, objects = Dataset([], uniform.problems), []
    size_of = cache(lambda picture: read_image(picture).shape[1::-1])
    for item in uniform.annotations:
        try:
            points, size = item.points(), size_of(item.image) if to in ("tps", "coco") else (0, 0)
        except FacefitError as error:
            written.problems.append(Problem(item.where, "unreadable picture", str(error)))
            continue
        name = path_from(out.parent, item.image).as_posix()
        if to != "pts" and _NOT_TEXT.search(name):
            reason = (
                f"the name of {item.image} is not UTF-8 text, so a {out.suffix} file cannot hold it"
            )
            written.problems.append(Problem(item.where, "unusable name", reason))
        elif to == "tps" and ((points[:, 0] < 0) | (points[:, 1] > size[1])).any():
            reason = "a point lies left of the picture or below it, which TPS takes for missing"
            written.problems.append(Problem(item.where, "outside", reason))
        else:
            written.annotations.append(item)
            objects.append((replace(item.record, image=name, points=points), size[0], size[1]))
    if not objects:
        return written
    stale: list[Path] = []
    if to == "pts":
        pairs = zip(written.annotations, objects, strict=True)
        files, stale = _pts_files(
            [(item.image, record.points) for item, (record, *_) in pairs], out
        )
    else:
        files = [(out, _text(to, objects, scheme_file))]
    OverwriteGuard(dataset.files, force=force).claim([*(path for path, _ in files), *stale])
    for path, text in files:
        write_text(path, text)
    for path in stale:
        path.unlink()
    return written


def _text(to: str, objects: Sequence[tuple[Record, int, int]], scheme_file: Path | None) -> str:
    if to == "coco":
        scheme = scheme_of([record for record, *_ in objects], None, scheme_file)
        return coco.dumps(objects, scheme)
    if to == "tps":
        return tps.dumps((record.image, record.points, height) for record, _, height in objects)
    writers = {"xml": dlib_xml, "csv": wide_csv, "procrustes": morphometrics}
    return str(writers[to].dumps([(record.image, record.points) for record, *_ in objects]))


def _pts_files(
    shapes: list[tuple[Path, Points]], out: Path
) -> tuple[list[tuple[Path, str]], list[Path]]:
    """Each file with its text, and the files of further objects that an earlier run left."""
    names, files, stale = PtsNames(), [], []
    by_image: dict[Path, list[Points]] = {}
    for image, points in shapes:
        by_image.setdefault(image, []).append(points)
    # Subfolders are kept, so that pictures of the same name do not collide.
    folders = mirrored_folders({image.parent for image in by_image}, out)
    for image, objects in by_image.items():
        folder = folders[image.parent]
        files += [(names.path(folder, image, n), pts.dumps(p)) for n, p in enumerate(objects, 1)]
        stale += names.existing(folder, image)[len(objects) :]
    return files, stale
