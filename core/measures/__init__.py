"""One module for each thing that is measured of a tracked object. To add one, list it here."""

from typing import Any

from ..model.model import Model
from .blink import Blink
from .expression import Expressions
from .gaze import GazeMeasure
from .head_fit import FittedHead, HeadWeights, Points3d
from .head_pose import Head
from .irises import Irises
from .measure import Measure
from .openness import LeftEye, Mouth, RightEye
from .shape import Corrected, Landmarks, Parameters
from .visibility import Chances, Covered, Visible

MEASURES: tuple[type[Measure[Any]], ...] = (
    Chances,
    FittedHead,
    HeadWeights,
    Head,
    LeftEye,
    RightEye,
    Blink,
    Mouth,
    Landmarks,
    Parameters,
    Visible,
    Covered,
    Irises,
    GazeMeasure,
    Expressions,
    Points3d,
    Corrected,
)
"""Every measure, in the order of a CSV file's columns. Scripts rely on it, so add at the end."""


def measures_of(model: Model) -> list[Measure[Any]]:
    """A new instance of each measure that a model supports."""
    return [measure(model) for measure in MEASURES if measure.supports(model)]
