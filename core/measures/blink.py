"""When a 68-point face blinks."""

import math
from typing import Any

from ..model.face68 import LEFT_EYE, RIGHT_EYE
from ..model.model import Model
from .measure import Observation, Scalar
from .openness import openness

CLOSES_BELOW = 0.62
OPENS_ABOVE = 0.75
"""Shares of the person's own usual openness."""
RISE_SECONDS = 0.4
FALL_SECONDS = 2.0
CLOSED_FALL_SECONDS = 20.0


class Blink(Scalar):
    """Whether both eyes are shut, against what is usual for this person just now."""

    name, label, unit, decimals = "blink", "blink", "0 or 1", 0

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._usual, self._time, self._closed = 0.0, -math.inf, False

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.is_face68

    def update(self, seen: Observation) -> bool:
        seconds, self._time = abs(seen.timestamp - self._time), seen.timestamp
        # A wink is no blink.
        eyes = max(openness(seen.points, LEFT_EYE), openness(seen.points, RIGHT_EYE))
        self._closed = eyes < self._usual * (OPENS_ABOVE if self._closed else CLOSES_BELOW)
        fall = CLOSED_FALL_SECONDS if self._closed else FALL_SECONDS
        period = RISE_SECONDS if eyes > self._usual else fall
        self._usual += (eyes - self._usual) * (1 - math.exp(-seconds / period))
        return self._closed

    def json(self, value: float) -> Any:
        return bool(value)

    def caption(self, value: float) -> str:
        return self.label if value else ""
