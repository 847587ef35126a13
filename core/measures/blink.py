"""When a 68-point face blinks."""

import math
from typing import Any

import numpy as np

from ..model.face68 import FACE68, LEFT_EYE, RIGHT_EYE
from ..model.model import Model
from ..support.arrays import Array, Points, read_only
from ..support.kernels import kernel
from .measure import Observation, Scalar

CLOSES_BELOW = 0.62
OPENS_ABOVE = 0.75
"""Shares of the person's own usual openness."""
SHUT = 0.12
"""With no earlier frame to go by, eyes below this height over width are shut."""
AJAR = 0.17
"""Eyes that count as shut but are above this are only narrowed, and become the usual in time."""
WINK_OPENNESS, UNEVEN = 0.53, 0.7
"""A wink narrows the open eye too, to this share of the usual. The shut one is `UNEVEN` of that."""
RISE_SECONDS = 0.4
FALL_SECONDS = 2.0
NARROWED_FALL_SECONDS = 20.0
_LIDS = read_only(np.array(FACE68.lids).reshape(2, 2, 2))
_NOTHING_HIDDEN = read_only(np.full((FACE68.n_points, 2), -1, np.float32))


@kernel
def _gaps(points: Points, lids: Array, hidden: Array) -> tuple[float, float]:
    """The mean gap between each eye's lids. A far eye is taken to be as the near one."""
    gaps, away = np.zeros(2), np.zeros(2)
    for eye in range(2):
        for upper, lower in lids[eye]:
            across, down = points[upper, 0] - points[lower, 0], points[upper, 1] - points[lower, 1]
            gaps[eye] += math.hypot(across, down) / len(lids[eye])
            away[eye] += hidden[upper, 1] + hidden[lower, 1]
    near = gaps[int(away[1] < away[0])]
    return (near, near) if max(away[0], away[1]) > 0 else (gaps[0], gaps[1])


class Blink(Scalar):
    """Whether both eyes are shut, against what is usual for this person just now."""

    name, label, unit, decimals = "blink", "blink", "0 or 1", 0

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._usual, self._time, self._closed = SHUT / CLOSES_BELOW, -math.inf, False
        corners = model.shape.mean[[LEFT_EYE[::3], RIGHT_EYE[::3]]]
        self._width = float(np.linalg.norm(corners[:, 0] - corners[:, 1], axis=1).mean())

    @classmethod
    def supports(cls, model: Model) -> bool:
        return model.is_face68

    def update(self, seen: Observation) -> bool:
        seconds, self._time = abs(seen.timestamp - self._time), seen.timestamp
        # Over the width that an eye has from the front, since its own shrinks as the head turns.
        hidden = _NOTHING_HIDDEN if seen.hidden is None else seen.hidden
        narrower, wider = sorted(_gaps(seen.points, _LIDS, hidden))
        eyes = wider / (self._width * seen.pose.scale)
        winks = eyes > WINK_OPENNESS * self._usual and narrower < UNEVEN * wider
        limit = self._usual * (OPENS_ABOVE if self._closed else CLOSES_BELOW)
        self._closed = eyes < limit and not winks
        if not self._closed or eyes > AJAR:
            fall = NARROWED_FALL_SECONDS if self._closed else FALL_SECONDS
            period = RISE_SECONDS if eyes > self._usual else fall
            self._usual += (eyes - self._usual) * (1 - math.exp(-seconds / period))
        return self._closed

    def from_cells(self, cells: Array) -> bool:
        return bool(cells[0])

    def json(self, value: float) -> Any:
        return bool(value)

    def caption(self, value: float) -> str:
        return self.label if value else ""
