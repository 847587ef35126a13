"""Bringing a model file of any released format up to the newest one, as it is read."""

from collections.abc import Callable
from typing import Any

from ..support.arrays import Array
from ..support.errors import require
from . import file_format

Migration = Callable[[dict[str, Any], dict[str, Array]], None]
"""Changes a header's `model`, and the arrays that it names, in place."""

MIGRATIONS: dict[int, Migration] = {}
"""For each version but the newest, the step that leads to the next."""


def migrate(version: object, model: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Take a file's contents from `version` to `file_format.VERSION`."""
    known = [*sorted(MIGRATIONS), file_format.VERSION]
    require(
        version in known,
        f"its format is version {version}, and this facefit reads up to version "
        f"{file_format.VERSION}; upgrade facefit",
    )
    for step in known[known.index(version) : -1]:  # type: ignore[arg-type]
        MIGRATIONS[step](model, arrays)
