"""Expressions, under the names of ARKit's blend shapes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..fitting.head_fitter import HeadFit
from ..model.model import Model
from ..support.arrays import Array
from ..support.kernels import kernel
from ..support.lazy import Lazy
from .gaze import Gaze, GazeMeasure
from .head_fit import FittedHead
from .measure import Column, FaceMeasure, Observation, Plot

SPANS = {
    "browDown": (0.08, 0.45),
    "browOuterUp": (0.14, 0.6),
    "browInnerUp": (0.08, 0.45),
    "eyeBlink": (0.35, 1.0),
    "eyeWide": (0.0, 0.4),
    "mouthSmile": (0.0, 1.0),
    "mouthFrown": (0.03, 0.6),
    "mouthUpperUp": (0.15, 0.75),
    "jawOpen": (0.02, 0.8),
    "mouthPucker": (0.17, 0.5),
    "mouth": (0.08, 0.55),
}
"""The weights of the head's shapes that a face at rest may show, and that a full one reaches."""
FULL_LOOK = 30.0
"""Degrees by which the eyes turn in the head for a look of 1."""
LOOKS = tuple(
    f"eyeLook{way}{side}" for way in ("In", "Out", "Up", "Down") for side in ("Left", "Right")
)


class _Rest(NamedTuple):
    weights: Array
    look: Gaze


type Expression = frozendict[str, float]


class Expressions(FaceMeasure[Expression]):
    """From 0 to 1: the head's shapes that landmarks show, and looks if the model finds irises."""

    name = "expression"
    plot = Plot("Expression", (0.0, 1.0))

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        shapes = model.head_fitter.head.expressions
        self._names = (*shapes, *LOOKS) if GazeMeasure.supports(model) else shapes
        kinds = (name.removesuffix("Left").removesuffix("Right") for name in shapes)
        none, full = np.transpose([SPANS[kind] for kind in kinds])
        self._gains, self._rest = 1 / (full - none), _Rest(none.copy(), Gaze(0.0, 0.0))

    def update(self, seen: Observation) -> Callable[[], Expression | None]:
        fitted, gaze = seen.earlier[FittedHead.name], seen.earlier.get(GazeMeasure.name)
        if seen.is_neutral and (fit := fitted()):
            look = _in_head(fit, gaze()) if gaze and gaze() else self._rest.look
            self._rest = _Rest(np.zeros_like(self._gains), look)
        return partial(self._of, fitted, gaze, self._rest)

    def _of(
        self, fitted: Lazy[HeadFit | None], gaze: Lazy[Gaze | None] | None, rest: _Rest
    ) -> Expression | None:
        if (fit := fitted()) is None:
            return None
        amounts = _scaled(fit.expression, rest.weights, self._gains).tolist()
        look = _in_head(fit, seen) if gaze and (seen := gaze()) else rest.look
        right, down = look.yaw - rest.look.yaw, look.pitch - rest.look.pitch
        right, left, down, up = [
            min(a / FULL_LOOK, 1.0) if a > 0 else 0.0 for a in (right, -right, down, -down)
        ]
        amounts += right, left, left, right, up, up, down, down
        return frozendict(zip(self._names, amounts, strict=False))

    def columns(self) -> Sequence[Column]:
        return [Column(name, "0 to 1", 3) for name in self._names]

    def cells(self, value: Expression) -> ArrayLike:
        return list(value.values())

    def from_cells(self, cells: Array) -> Expression:
        return frozendict(zip(self._names, cells.tolist(), strict=True))

    def json(self, value: Expression) -> Any:
        return {name: round(amount, 3) for name, amount in value.items()}

    def curves(self, value: Expression) -> Mapping[str, float]:
        return {
            "smile": (value["mouthSmileLeft"] + value["mouthSmileRight"]) / 2,
            "jaw": value["jawOpen"],
            "brows": (value["browOuterUpLeft"] + value["browOuterUpRight"]) / 2,
        }

    def bars(self, value: Expression) -> Mapping[str, float]:
        return value


@kernel
def _scaled(weights: Array, none: Array, gains: Array) -> Array:
    return np.asarray(np.minimum(np.maximum((weights - none) * gains, 0.0), 1.0))


def _in_head(fit: HeadFit, gaze: Gaze) -> Gaze:
    return Gaze.along(*(gaze.direction @ fit.rotation).tolist())
