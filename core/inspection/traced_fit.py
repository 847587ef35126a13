"""A fit taken apart: its steps, and how each one measures up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..fitting.methods import FAST_METHODS
from ..fitting.trace import DEFAULT_OPTIONS, Fit, FitOptions, Step
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from ..support.arrays import Array, Image, Points

START_LEVEL = -1


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture and a start. All poses and points are in the coordinates of the original frame."""

    title: str
    picture: Image
    start: Pose
    truth: Points | None = None
    picture_pose: Pose = Pose()  # noqa: RUF009
    """Where the picture lies in the frame, if it is only a part of it."""
    kept: Pyramid | None = None
    """The pixels that a tracker's fit really had, if the whole frame is gone."""
    first_start: Pose | None = None
    """The start that it came with, if the user has moved that."""

    def pyramid(self, start: Pose) -> Pyramid:
        """What a fit from `start` reads."""
        return self.kept or Pyramid.around(self.picture, start)


@dataclass(frozen=True, eq=False)
class Inspection:
    """A traced fit. Each part is computed when first asked for. Step 0 is the start."""

    model: Model
    method: str
    scene: Scene
    options: FitOptions = DEFAULT_OPTIONS

    @cached_property
    def pyramid(self) -> Pyramid:
        """What the fit reads."""
        return self.scene.pyramid(self.scene.start)

    @cached_property
    def steps(self) -> list[Step]:
        """The start, then every step tried."""
        shape, start = self.model.shape, self.scene.start
        params = self.options.start_params if self.method in FAST_METHODS else None
        params = np.zeros(shape.n_modes) if params is None else params
        steps = [Step(START_LEVEL, Fit(start, params, start.apply(shape.instance(params))))]
        self.model.fitter(self.method).fit(self.pyramid, start, self.options, steps)
        return steps

    @property
    def fit(self) -> Fit:
        """Where the fit ends."""
        return self.before(len(self.steps))

    def before(self, index: int) -> Fit:
        """Where the fit stood before a step."""
        return next(step.fit for step in self.steps[max(index - 1, 0) :: -1] if step.accepted)

    def synthesis(self, index: int) -> Synthesis:
        """The colour texture under a step's points, and the model's reconstruction of it."""
        points = self.scene.picture_pose.inverse().apply(self.steps[index].fit.points)
        return Synthesis.of(self.model.appearance.texture, self.scene.picture, points)

    def error(self, points: Points) -> float | None:
        """The error in per cent, where the truth is known."""
        truth = self.scene.truth
        return (
            None
            if truth is None
            else float(np.nanmean(self.model.scheme.point_errors(points, truth)))
        )

    @cached_property
    def measures(self) -> dict[str, Array]:
        """For each step: `residual`, `step_size` in pixels, `confidence`, and perhaps `error`."""
        fits = [step.fit for step in self.steps]
        measures = {
            "residual": [self.synthesis(index).residual for index in range(len(fits))],
            "step_size": [
                np.linalg.norm(f.points - self.before(i).points, axis=1).mean()
                for i, f in enumerate(fits)
            ],
            "confidence": [
                self.model.assess(self.method, self.pyramid, fit).confidence for fit in fits
            ],
        }
        if self.scene.truth is not None:
            measures["error"] = [self.error(fit.points) for fit in fits]
        return {name: np.array(values) for name, values in measures.items()}
