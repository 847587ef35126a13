"""The scheme file: a few lines of TOML that say what a set of landmarks means."""

import json
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np

from ..geometry.mesh import chain, infer_contours
from ..geometry.procrustes import align_to
from ..model.face68 import FACE68
from ..model.scheme import Scheme
from ..support.arrays import Points
from ..support.errors import FacefitError, require
from ..support.files import MEGABYTE, check_readable, write_text
from ..support.typed import typed
from .formats.record import Record, read_text
from .pairing import EDITS

SCHEME_NAME = "scheme.toml"
SYMMETRY = 0.12


def read_scheme(path: Path, base: Scheme) -> Scheme:
    """`base`, with what the file says in place of what was inferred."""
    check_readable(path, MEGABYTE)
    try:
        values = {key.lower(): value for key, value in tomllib.loads(read_text(path)).items()}
        keys = [field.name for field in fields(Scheme)]
        for key in values:
            require(key in keys, f"`{key}` is unknown; the keys are {', '.join(keys)}")
        stated = typed({"n_points": base.n_points, **values}, Scheme)
        if stated.n_points != base.n_points:
            raise FacefitError(f"it is for {stated.n_points} points, not {base.n_points}")
        return replace(base, **{key: getattr(stated, key) for key in values})
    except (FacefitError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise FacefitError(f"{path}: {error}") from error


def write_scheme(folder: Path, scheme: Scheme) -> None:
    """Save the annotator's version of a folder's scheme. The user's own file is left alone."""
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n"  # TOML writes these as JSON does
        for key, value in asdict(scheme).items()
        if value is not None
    )
    write_text(folder / EDITS / SCHEME_NAME, "".join(lines))


def find_scheme(paths: Iterable[Path]) -> Path | None:
    """The scheme file in a folder or beside an annotation file; or the annotator's, if newer."""
    for folder in (path if path.is_dir() else path.parent for path in paths):
        if found := [
            f for f in (folder / SCHEME_NAME, folder / EDITS / SCHEME_NAME) if f.is_file()
        ]:
            return max(found, key=lambda file: file.stat().st_mtime)
    return None


def scheme_of(records: Sequence[Record], usual: Points | None, scheme_file: Path | None) -> Scheme:
    """What the scheme file says, else what the records carry, else what a `usual` shape suggests.

    That is by default the first whole shape.
    """
    whole = (record.points for record in records if not np.isnan(record.points).any())
    usual = next(whole, None) if usual is None else usual
    n_points = len(records[0].points if usual is None else usual)
    if usual is not None and _is_face68(usual):
        scheme = FACE68
    else:
        records = [record for record in records if len(record.points) == n_points]
        edges = next((record.edges for record in records if record.edges), ())
        contours = chain(edge for edge in edges if min(edge) >= 0 and max(edge) < n_points)
        names = next((r.names for r in records if not all(map(str.isdecimal, r.names))), ())
        guessed = () if usual is None else infer_contours(usual)
        scheme = Scheme(n_points, contours=contours or guessed, names=names)
    return scheme if scheme_file is None else read_scheme(scheme_file, scheme)


def _is_face68(shape: Points) -> bool:
    """68 points are iBUG's if they are nearly symmetric under iBUG's mirror pairs."""
    if len(shape) != FACE68.n_points or not np.ptp(shape, axis=0).min():
        return False
    shape = (shape - shape.mean(0)) / np.ptp(shape, axis=0).max()
    mirrored = align_to(shape, (shape * (-1, 1))[FACE68.mirror_order])
    return bool(np.linalg.norm(mirrored - shape, axis=1).mean() < SYMMETRY)
