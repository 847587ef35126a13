"""What the tracker reports of one face in one frame."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from ..geometry.box import Box
from ..measures import MEASURES
from ..measures.gaze import Gaze
from ..measures.head_pose import HeadPose
from ..measures.measure import Readings
from ..support.arrays import Array, Points


@dataclass(frozen=True, eq=False)
class Face:
    """A tracked face, or other object, in one frame. Nothing in it can be changed.

    Each measure is an attribute, which is `None` where the model does not support it. A costly
    one is worked out when first read, on any thread.

    Attributes
    ----------
    id : int
        Stays with the person, also over a loss of up to three seconds. Counted from 0.
    points : (n_points, 2) float array
        Smoothed `(x, y)` pixels, y down, with `(0, 0)` at the centre of the top-left pixel.
    confidence : float
        From 0 to 1: how likely the fit is on the object.
    box : Box
        The box that this track started from.
    params : (n_modes,) float array
        The shape parameters of `points`, in standard deviations.
    head : HeadPose or None
        In degrees and millimetres.
    eye_left, eye_right : float or None
        The height of the person's own left and right eye over its width: about 0.3 open, and
        under 0.15 shut.
    mouth_open : float or None
        The gap between the lips over the mouth's width.
    blink : bool or None
        True while both eyes are shut, or far less open than usual.
    visible : (n_points,) float array or None
        From 0 to 1: how likely each point is in view, neither covered nor turned away.
    covered : float or None
        The share of the points that lie behind something, or outside the frame.
    irises : (2, 2) float array or None
        Pixels: the right eye's, then the left's. That of an eye that is shut or hidden is NaN.
    gaze : Gaze or None
        In degrees, in the camera's axes. `None` while neither eye has an iris.
    expression : frozendict or None
        From 0 to 1, under ARKit's names, such as `"mouthSmileLeft"` and `"jawOpen"`.
    points_3d : (68, 3) float array or None
        Millimetres, in the camera's axes: x right, y down, z away.
    measures : mapping
        Every measure that the model supports, by name.
    """

    id: int
    points: Points
    confidence: float
    box: Box
    measures: Readings = field(repr=False)

    if TYPE_CHECKING:
        params: Array = field(init=False)
        head: HeadPose | None = field(init=False)
        eye_left: float | None = field(init=False)
        eye_right: float | None = field(init=False)
        mouth_open: float | None = field(init=False)
        blink: bool | None = field(init=False)
        visible: Array | None = field(init=False)
        covered: float | None = field(init=False)
        irises: Points | None = field(init=False)
        gaze: Gaze | None = field(init=False)
        expression: frozendict[str, float] | None = field(init=False)
        points_3d: Array | None = field(init=False)
        head_weights: Array | None = field(init=False)
        corrected: bool = field(init=False)


def _read(name: str, face: Face) -> Any:
    return face.measures.get(name)


for _measure in MEASURES:
    if _measure.name not in Face.__dataclass_fields__:
        setattr(Face, _measure.name, property(partial(_read, _measure.name)))
