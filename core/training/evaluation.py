"""How near a model's fits come to annotated landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..datasets.dataset import Annotation, Dataset, Problem
from ..detection.detector import Detector, build_detector
from ..geometry.box import Box
from ..media.images import read_image
from ..model.model import Model
from ..support.arrays import Array, Points
from ..support.errors import FacefitError, require
from ..support.parallel import in_parallel
from ..tracking.attempt import attempt
from .detection import matching_detection
from .loading import by_picture, usable_points

FAILURE = 8.0
"""An error above this many per cent is a failure."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """One annotated object, and each method's fit of it. There are none if it was not detected."""

    annotation: Annotation
    truth: Points
    fits: dict[str, Points]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The outcomes on a data set."""

    model: Model
    methods: Sequence[str]
    outcomes: list[Outcome]
    problems: list[Problem]

    @property
    def fitted(self) -> list[Outcome]:
        """The outcomes that have fits."""
        return [outcome for outcome in self.outcomes if outcome.fits]

    def point_errors(self, method: str) -> Array:
        """`(n_fitted, n_points)` errors, in per cent."""
        errors = [self.model.scheme.point_errors(o.fits[method], o.truth) for o in self.fitted]
        return np.array(errors).reshape(-1, self.model.shape.n_points)

    def figures(self, method: str) -> dict[str, float | None]:
        """Counts, and errors in per cent, which are `None` if nothing was fitted."""
        errors = self.point_errors(method).mean(1)
        measures: dict[str, Callable[[Array], object]] = {
            "mean_error": np.mean,
            "median_error": np.median,
            "failure_rate": lambda errors: 100 * np.mean(errors > FAILURE),
        }
        values = {
            key: round(np.asarray(f(errors)).item(), 4) if len(errors) else None
            for key, f in measures.items()
        }
        return {"n_images": len(self.outcomes), "n_fitted": len(errors), **values}


def evaluate(
    model: Model,
    dataset: Dataset,
    methods: Sequence[str],
    *,
    start: Callable[[Points], Box] | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Evaluation:
    """Fit each object from the detection that overlaps it, or from the box that `start` gives."""
    dataset = dataset.uniform(model.shape.n_points)
    evaluation = Evaluation(model, methods, [], dataset.problems)
    groups = by_picture(dataset.annotations)
    work = partial(_evaluate_picture, model, methods, build_detector(model), start)
    for done, results in enumerate(in_parallel(work, groups), 1):
        for result in results:
            if isinstance(result, Problem):
                evaluation.problems.append(result)
            else:
                evaluation.outcomes.append(result)
        progress(done / len(groups))
    return evaluation


def _evaluate_picture(
    model: Model,
    methods: Sequence[str],
    detector: Detector,
    start: Callable[[Points], Box] | None,
    group: list[Annotation],
) -> list[Outcome | Problem]:
    results: list[Outcome | Problem] = []
    image = None
    for item in group:
        try:
            image = read_image(item.image) if image is None else image
            truth = usable_points(item, image)
            require(
                model.scheme.error_unit(truth) > 0, "the two points that scale its error coincide"
            )
        except FacefitError as error:
            results.append(
                Problem(
                    item.where,
                    "unreadable picture" if image is None else "unusable shape",
                    str(error),
                )
            )
            continue
        pose = start(truth).pose.after(model.box_start) if start else None
        if pose is None:
            found = matching_detection(detector, image, truth, square=model.detector is not None)
            pose = found.start if found else None
        fits = {m: attempt(model, m, image, pose).fit.points for m in methods} if pose else {}
        results.append(Outcome(item, truth, fits))
    return results
