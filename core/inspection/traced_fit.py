"""A fit taken apart: its steps, and how each one measures up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..fitting.methods import FAST_METHODS
from ..fitting.trace import DEFAULT_OPTIONS, Fit, FitOptions, Step
from ..geometry.patch import Patch
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from ..statistics.texture import Lighting, normalise
from ..support.arrays import Array, Image, Points

START_LEVEL = -1
DOUBTED, BELIEVED = 0.25, 2.0
"""How many deviations the modes of a likeness may reach."""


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
    reference: Points | None = None
    """The right answer, where it was found beforehand and is no annotation."""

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
    def last(self) -> int:
        """The index of the last step that was taken."""
        return max(index for index, step in enumerate(self.steps) if step.accepted)

    @property
    def fit(self) -> Fit:
        """Where the fit ends."""
        return self.steps[self.last].fit

    def before(self, index: int) -> Fit:
        """Where the fit stood before a step."""
        return next(step.fit for step in self.steps[max(index - 1, 0) :: -1] if step.accepted)

    def synthesis(self, index: int) -> Synthesis:
        """The colour texture under a step's points, and the model's reconstruction of it."""
        points = self.scene.picture_pose.inverse().apply(self.steps[index].fit.points)
        return Synthesis.of(self.model.appearance.texture, self.scene.picture, points)

    def likeness(self, points: Points) -> Patch:
        """The object that the model would draw at some points, to show how far a fit has come.

        Only the global modes are used, and the lower the confidence, the nearer to the mean. So
        it stays a likely object where the picture has none, which all the modes would reproduce.
        """
        model, to_picture = self.model, self.scene.picture_pose.inverse()
        texture, fit = model.appearance.texture, Fit.of(model.shape, points)
        params = texture.narrow.project(
            texture.sample(self.scene.picture, to_picture.apply(points))[0]
        )
        trust = model.confidence_model.assess(self.pyramid, fit).confidence ** 4
        limits = texture.pca.sigmas * (DOUBTED + trust * (BELIEVED - DOUBTED))
        drawn, _ = normalise(texture.narrow.instance(params.clip(-limits, limits)))
        return texture.warp_onto(texture.picture(drawn, self._lighting), points)

    @cached_property
    def _lighting(self) -> Lighting:
        scene = self.scene
        home = scene.picture_pose.inverse().after(scene.first_start or scene.start)
        return self.model.appearance.texture.sample(
            scene.picture, home.apply(self.model.shape.mean)
        )[1]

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
