"""From a tracked face to the pose and expression that steer a game or an avatar."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..measures import measures_of
from ..measures.head_pose import HeadPose, rotation
from ..model.model import Model
from ..support.arrays import Array
from ..tracking.result import Result
from .sending import Gains

NECK = (0.0, 70.0, 90.0)
"""Millimetres from the middle of the face to the point about which the head turns."""
HOLD_SECONDS, EASE_SECONDS = 0.2, 0.25
"""A lost face is waited for, and then the rest is approached at this pace."""
RETURN_SECONDS = 0.08
"""The pace at which the jump to a face that is found again is closed."""


class Signals(NamedTuple):
    """How a head departs from its rest, in the camera's axes and with `HeadPose`'s signs."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    """Millimetres by which the neck has moved."""
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    """Degrees. Games turn by Ry(yaw) · Rx(pitch) · Rz(roll), which holds up in profile."""
    shapes: Mapping[str, float] = {}


class Steering:
    """Follows the first face of one source.

    Until the user recentres, the rest is facing the camera, where the face was first seen.
    """

    def __init__(self, model: Model) -> None:
        self._measures = measures_of(model)
        self._names: list[str] = []
        self._first: HeadPose | None = None
        self._id: int | None = None
        self._sent = self._jump = np.zeros(len(Gains._fields))
        self._time, self._lost_for = 0.0, math.inf

    @property
    def rest(self) -> Signals:
        """Every signal at 0."""
        return Signals(shapes=dict.fromkeys(self._names, 0.0))

    def follow(self, result: Result, gains: Gains) -> Signals:
        """The signals for the next frame."""
        seconds, self._time = abs(result.frame.timestamp - self._time), result.frame.timestamp
        face = result.faces[0] if result.faces else None
        if face is None or face.head is None:
            self._lost_for += seconds
            if self._lost_for > HOLD_SECONDS:
                self._sent = self._sent * math.exp(-seconds / EASE_SECONDS)
        else:
            bars = (measure.bars(value) for measure, value in face.measures.of(self._measures))
            shapes = {name: amount for some in bars for name, amount in some.items()}
            wanted = np.r_[self._pose(face.head, result.neutral), [*shapes.values()]]
            if not self._names:
                self._names, self._sent, self._jump = [*shapes], wanted, np.zeros_like(wanted)
            elif self._lost_for or face.id != self._id:
                self._jump = self._sent - wanted
            self._jump = self._jump * math.exp(-seconds / RETURN_SECONDS)
            self._sent, self._lost_for, self._id = wanted + self._jump, 0.0, face.id
        pose, amounts = self._sent[: len(gains)] * gains, self._sent[len(gains) :].clip(0, 1)
        return Signals(*pose.tolist(), shapes=dict(zip(self._names, amounts.tolist(), strict=True)))  # type: ignore[misc]

    def _pose(self, head: HeadPose, neutral: HeadPose | None) -> Array:
        self._first = self._first or head
        centre, turn = neutral or self._first, rotation(head)
        moved = head[3:] + turn.apply(NECK) - (centre[3:] + rotation(centre).apply(NECK))
        turn = turn * rotation(neutral).inv() if neutral else turn
        return np.concatenate([moved, turn.as_euler("YXZ", degrees=True, suppress_warnings=True)])
