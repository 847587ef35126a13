"""What the tracker reports of one face in one frame."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..geometry.box import Box
from ..measures.head_pose import HeadPose, Intrinsics, head_pose
from ..model.model import Model
from ..support.arrays import Array, Points


@dataclass(frozen=True, eq=False)
class Face:
    """A tracked face, or other object. The face-only measures are `None` for other schemes."""

    id: int
    """Stays with the person. Counted from 0."""
    points: Points
    """`(n_points, 2)` pixels, smoothed."""
    confidence: float
    """From 0 to 1."""
    box: Box
    """The box that this track started from."""
    model: Model = field(repr=False)
    camera: Intrinsics = field(repr=False)
    eye_left: float | None = None
    """The height of the person's own left eye over its width: about 0.3 open, 0.1 shut."""
    eye_right: float | None = None
    mouth_open: float | None = None
    """The gap between the lips over the mouth's width."""
    blink: bool | None = None
    """True while both eyes are shut."""

    @cached_property
    def head(self) -> HeadPose | None:
        """The head's pose."""
        shape_3d = self.model.mean_shape_3d
        return None if shape_3d is None else head_pose(shape_3d, self.points, self.camera)

    @cached_property
    def params(self) -> Array:
        """The shape parameters of `points`, in standard deviations."""
        return np.asarray(self.model.shape.params_of(self.points) / self.model.shape.pca.sigmas)
