"""The scheme file: a few lines of TOML that say what a set of landmarks means."""

import tomllib
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path

from ..model.scheme import Scheme
from ..support.errors import FacefitError, require
from ..support.files import MEGABYTE, check_readable
from ..support.typed import typed
from .formats.record import read_text

SCHEME_NAME = "scheme.toml"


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


def find_scheme(paths: Iterable[Path]) -> Path | None:
    """The scheme file in a data folder, or beside an annotation file."""
    candidates = ((path if path.is_dir() else path.parent) / SCHEME_NAME for path in paths)
    return next((path for path in candidates if path.is_file()), None)
