"""Writing annotations in another format."""

import re
from pathlib import Path

from ..support.arrays import Points
from ..support.errors import FacefitError, require
from ..support.files import OverwriteGuard, mirrored_folders, path_from, write_text
from .dataset import Dataset, Problem
from .formats import dlib_xml, pts, wide_csv
from .pairing import PtsNames

_NOT_TEXT = re.compile("[\ud800-\udfff\x00-\x1f]")


def convert(dataset: Dataset, to: str, out: Path, *, force: bool = False) -> Dataset:
    """Write annotations as `pts` files in a folder, or as one `xml` or `csv` file.

    Returns what was written and what was left out: `.pts` cannot mark a point as hidden.
    """
    require(to == "pts" or out.suffix.lower() == f".{to}", f"{out}: name the file .{to}")
    uniform = dataset.uniform(complete=to == "pts")
    written, shapes = Dataset([], uniform.problems), []
    for item in uniform.annotations:
        try:
            shapes.append((item.image, item.points()))
        except FacefitError as error:
            written.problems.append(Problem(item.where, "unreadable picture", str(error)))
            continue
        if to == "pts" or not _NOT_TEXT.search(str(path_from(out.parent, item.image))):
            written.annotations.append(item)
        else:
            reason = (
                f"the name of {shapes.pop()[0]} is not UTF-8 text, so a .{to} file cannot hold it"
            )
            written.problems.append(Problem(item.where, "unusable name", reason))
    if not shapes:
        return written
    stale: list[Path] = []
    if to == "pts":
        files, stale = _pts_files(shapes, out)
    else:
        named = [(path_from(out.parent, image).as_posix(), points) for image, points in shapes]
        files = [(out, {"xml": dlib_xml.dumps, "csv": wide_csv.dumps}[to](named))]
    OverwriteGuard(dataset.files, force=force).claim([*(path for path, _ in files), *stale])
    for path, text in files:
        write_text(path, text)
    for path in stale:
        path.unlink()
    return written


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
