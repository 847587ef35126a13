"""Names for the arrays that cross module boundaries, and their checks.

Points are `(n_points, 2)` arrays of `(x, y)` pixels, y down, with `(0, 0)` at the centre of the
top-left pixel. Images are `uint8`, either `(height, width)` grey or `(height, width, 3)` BGR.
"""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import require

type Array = NDArray[Any]
type Points = NDArray[Any]
type Image = NDArray[Any]


def check_array(name: str, array: Array, dtype: type, *shape: int | None) -> None:
    """Refuse an array of another type or shape. `None` stands for any length.

    Kernels trust the sizes of a model's arrays, so every part of a model calls this when built.
    """
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    require(fits, f"{name} has the shape {array.shape}, which does not fit the rest")
    require(array.dtype == dtype, f"{name} holds {array.dtype}, not {np.dtype(dtype)}")


def check_indices(name: str, indices: Array, limit: int) -> None:
    """Refuse indices that do not all lie in `range(limit)`."""
    require(np.all((indices >= 0) & (indices < limit)), f"{name} refers to a missing point")


def read_only(array: Array) -> Array:
    """A view that refuses to be written to. The array itself stays as it is."""
    view = array.view()
    view.setflags(write=False)
    return view


def freeze(value: object) -> None:
    """Make an array, or every array in nested dataclasses and tuples, refuse to be written to."""
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, tuple):
        for item in value:
            freeze(item)
    elif is_dataclass(value):
        for field in fields(value):
            freeze(getattr(value, field.name))


def placed(points: Points) -> Points:
    """The points without the hidden ones, which are NaN."""
    return points[~np.isnan(points[:, 0])]
