"""`asm` and `aam`: from coarse to fine, each level predicts one step of pose and shape.

The two differ in their evidence. `asm` looks at an upright patch around each landmark, wherever
that now is. `aam` looks at the shape-free texture.
"""

from collections.abc import Sequence

import numpy as np

from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, read_only
from ..support.kernels import kernel
from .evidence import explain
from .level import Level, Predictor
from .trace import DEFAULT_OPTIONS, Fit, FitOptions, Step
from .views import N_POSE, make_state, modes_at, place, pose_of

LIMIT = 7.0
"""Shape parameters stay within this many standard deviations."""
MAX_POSE_STEP = 0.5
SMALL_STEP = 0.25
"""Further steps at a level end once the landmarks move less than this many of its pixels."""


@kernel
def advance(state: Array, step: Array, bounds: Array) -> Array:
    """The state after a step, whose change of pose is given in the current pose's own frame."""
    moved = np.empty_like(state)
    for i in range(len(state)):
        value, bound = (
            (step[i], MAX_POSE_STEP) if i < N_POSE else (state[i] + step[i], bounds[i - N_POSE])
        )
        moved[i] = min(value, bound) if value > -bound else -bound
    factor = complex(state[0], state[1])
    shift, factor = factor * complex(moved[2], moved[3]), factor * complex(1 + moved[0], moved[1])
    moved[0], moved[1] = factor.real, factor.imag
    moved[2], moved[3] = state[2] + shift.real, state[3] + shift.imag
    return moved


class Cascade:
    """A cascade of regressors: p ← p + f_k(φ_k(I, p), b), once for each level k.

    p is the pose and the shape parameters b, φ_k the level's features of the image I, and f_k its
    network. The result is always an instance of the shape model, with b within `LIMIT`.

    Parameters
    ----------
    shape
        Gives x̄ and Φ.
    levels
        From the coarsest. Each was trained on the errors that those before it leave.

    Raises
    ------
    FacefitError
        If a level does not fit the shape model.
    """

    reach = 16.0

    def __init__(self, shape: ShapeModel, levels: Sequence[Level]) -> None:
        self._shape = shape
        self._predictors = [Predictor(shape, level) for level in levels]
        self._bounds = LIMIT * shape.spreads
        self._modes = modes_at(shape, np.eye(shape.n_points))
        self._no_params = read_only(np.zeros(shape.n_modes))
        self.n_modes = shape.n_modes
        self.sizes = tuple(level.layout.size for level in levels)

    def fit(
        self,
        pyramid: Pyramid,
        start: Pose,
        options: FitOptions = DEFAULT_OPTIONS,
        trace: list[Step] | None = None,
    ) -> Fit:
        params = self._no_params if options.start_params is None else options.start_params
        state, bounds = make_state(start, params), self._bounds
        if options.n_modes is not None:
            bounds = bounds * (np.arange(len(bounds)) < options.n_modes)
        steps = range(options.max_steps or 1, 0, -1)
        for index, predictor in enumerate(self._predictors):
            for steps_left in steps if options.uses(index) else ():
                before, state = state, advance(state, predictor.predict(pyramid, state), bounds)
                if trace is not None:
                    evidence = explain(self._shape, predictor, pyramid, before)
                    trace.append(Step(index, self._unpack(state), evidence))
                if steps_left > 1 and self._moved(before, state) * self.sizes[index] < SMALL_STEP:
                    break
        return self._unpack(state)

    def propose(self, pyramid: Pyramid, pose: Pose, params: Array, level: int) -> Fit:
        state = make_state(pose, params)
        return self._unpack(
            advance(state, self._predictors[level].predict(pyramid, state), self._bounds)
        )

    def _unpack(self, state: Array) -> Fit:
        points = place(state, self._shape.pca.mean, self._modes, 0j, 1)
        return Fit(pose_of(state), state[N_POSE:], points)

    def _moved(self, before: Array, after: Array) -> float:
        old, new = self._unpack(before), self._unpack(after)
        return float(np.linalg.norm(new.points - old.points, axis=1).mean() / new.pose.scale)
