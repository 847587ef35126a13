"""One module for each thing that is measured of a tracked object. To add one, list it here."""

from pkgutil import resolve_name
from typing import Any

from ..model.model import Model
from .measure import Measure

_LISTED = (
    "visibility:Chances",
    "head_fit:FittedHead",
    "head_pose:Head",
    "openness:LeftEye",
    "openness:RightEye",
    "blink:Blink",
    "openness:Mouth",
    "shape:Landmarks",
    "shape:Parameters",
    "visibility:Visible",
    "visibility:Covered",
    "irises:Irises",
    "gaze:Looking",
    "expression:Expressions",
    "points_3d:Points3d",
    "corrected:Corrected",
)
"""In the order of a CSV file's columns, which scripts rely on: a new measure goes last."""

MEASURES: tuple[type[Measure[Any]], ...] = tuple(
    resolve_name(f"{__name__}.{name}") for name in _LISTED
)


def measures_of(model: Model) -> list[Measure[Any]]:
    """A new instance of each measure that a model supports."""
    return [measure(model) for measure in MEASURES if measure.supports(model)]
