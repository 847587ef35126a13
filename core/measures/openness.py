"""How open the eyes and the mouth of a 68-point face are, and when it blinks."""

import math

from ..model.face68 import INNER_LIPS, LEFT_EYE, RIGHT_EYE
from ..support.arrays import Points
from ..support.lanes import kernel

CLOSES_BELOW = 0.62
OPENS_ABOVE = 0.75
"""Shares of the person's own usual openness."""
RISE_SECONDS = 0.4
FALL_SECONDS = 2.0
CLOSED_FALL_SECONDS = 20.0
_LEFT, _RIGHT, _LIPS = LEFT_EYE[0], RIGHT_EYE[0], INNER_LIPS[0]
_EYE_POINTS, _LIP_POINTS = len(LEFT_EYE), len(INNER_LIPS)


@kernel
def _aperture(points: Points, first: int, count: int) -> float:
    """The mean gap across a clockwise ring of points, over the distance between its corners."""
    half = count // 2
    dx, dy = points[first + half, 0] - points[first, 0], points[first + half, 1] - points[first, 1]
    gaps = 0.0
    for i in range(1, half):
        upper, lower = points[first + i], points[first + count - i]
        gaps += (lower[1] - upper[1]) * dx - (lower[0] - upper[0]) * dy
    return max(gaps / (half - 1) / (dx * dx + dy * dy + 1e-12), 0.0)


@kernel
def openness(points: Points) -> tuple[float, float, float]:
    """Height over width of the person's left eye, right eye and mouth."""
    eyes = _aperture(points, _LEFT, _EYE_POINTS), _aperture(points, _RIGHT, _EYE_POINTS)
    return eyes[0], eyes[1], _aperture(points, _LIPS, _LIP_POINTS)


class BlinkDetector:
    """Says whether both eyes are shut, against what is usual for this person just now."""

    def __init__(self) -> None:
        self._usual, self._time, self._closed = 0.0, -math.inf, False

    def update(self, left: float, right: float, timestamp: float) -> bool:
        """Take one frame's openness."""
        seconds, self._time = abs(timestamp - self._time), timestamp
        eyes = max(left, right)  # a wink is no blink
        self._closed = eyes < self._usual * (OPENS_ABOVE if self._closed else CLOSES_BELOW)
        fall = CLOSED_FALL_SECONDS if self._closed else FALL_SECONDS
        period = RISE_SECONDS if eyes > self._usual else fall
        self._usual += (eyes - self._usual) * (1 - math.exp(-seconds / period))
        return self._closed
