"""Writing annotations in another format."""

import os
from collections import Counter
from pathlib import Path

from ..support.errors import FacefitError, require
from ..support.files import OverwriteGuard, write_text
from .annotations import Dataset, Problem, pts_path
from .formats import dlib_xml, pts, wide_csv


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
    OverwriteGuard(dataset.files, force=force).claim(path for path, _ in files)
    for path, text in files:
        write_text(path, text)
    return written
