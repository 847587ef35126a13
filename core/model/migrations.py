"""Bringing a model file of any released format up to the newest one, as it is read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..support.arrays import Array
from ..support.errors import require
from . import file_format

Migration = Callable[[dict[str, Any], dict[str, Array]], None]
"""Changes a header's `model`, and the arrays that it names, in place."""


def _from_format_1(model: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Upgrade a model of format 1, which knew only the front: it has no turns or side views."""
    variances = arrays[model["shape"]["pca"]["variances"]]
    arrays["shape.spreads"] = np.sqrt(abs(variances))
    arrays["shape.turns"] = np.empty((0, variances.size))
    model["shape"] |= {"spreads": "shape.spreads", "turns": "shape.turns", "width_weight": 1.0}
    model.pop("solid", None)  # a rigid 3D face, whose work the morphable head does
    for combined in (model["appearance"], *(level["model"] for level in model["aam_classic"])):
        combined["texture"]["mesh"] = combined["texture"].pop("frame")


MIGRATIONS: dict[int, Migration] = {1: _from_format_1}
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
