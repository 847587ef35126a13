"""How near a model's fits come to annotated landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from ..datasets.dataset import Annotation, Dataset, Problem
from ..detection.building import build_detector
from ..detection.detector import Detection, Detector
from ..fitting.methods import DEFAULT_METHOD
from ..geometry.box import Box
from ..media.images import fingerprint, read_image
from ..model.model import Model, Quality
from ..model.scheme import FAILURE
from ..statistics.synthesis import Synthesis
from ..support.arrays import Array, Image, Points
from ..support.errors import FacefitError, require
from ..support.parallel import in_parallel
from ..support.typed import typed
from ..tracking.attempt import confirms
from ..tracking.stills import fit_detection
from .detection import MIN_OVERLAP, matching_detection
from .loading import by_picture, usable_points


@dataclass(frozen=True, eq=False)
class Outcome:
    """One annotated object, and each method's fit of it. There are none if it was not detected."""

    annotation: Annotation
    truth: Points
    fits: dict[str, Points]
    residuals: dict[str, float]
    """What the model cannot explain of the texture under each method's fit, as an RMS."""
    was_trained_on: bool = False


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
        """`(n_fitted, n_points)` errors, in per cent. NaN where a point has no label."""
        errors = [self.model.scheme.point_errors(o.fits[method], o.truth) for o in self.fitted]
        return np.array(errors).reshape(-1, self.model.shape.n_points)

    def errors(self, method: str) -> Array:
        """`(n_fitted,)`: the mean error of each fit's labelled points."""
        return np.asarray(np.nanmean(self.point_errors(method), 1))

    def figures(self, method: str) -> dict[str, float | None]:
        """Counts, errors in per cent, and the residual. Without fits, only the counts."""
        errors = self.errors(method)
        measures: dict[str, Callable[[Array], object]] = {
            "mean_error": np.mean,
            "median_error": np.median,
            "failure_rate": lambda errors: 100 * np.mean(errors > FAILURE),
        }
        values = {
            key: round(np.asarray(f(errors)).item(), 4) if len(errors) else None
            for key, f in measures.items()
        }
        residuals = [outcome.residuals[method] for outcome in self.fitted]
        values["mean_residual"] = round(float(np.mean(residuals)), 4) if residuals else None
        return {"n_images": len(self.outcomes), "n_fitted": len(errors), **values}

    @property
    def n_trained_on(self) -> int | None:
        """How many of the objects are in pictures that the model was trained on, if it knows."""
        return (
            None if self.model.trained_on is None else sum(o.was_trained_on for o in self.outcomes)
        )

    def training_note(self) -> str:
        """A warning, if the figures may say nothing of new pictures."""
        if self.n_trained_on is None:
            return "This model does not say which pictures it was trained on."
        if not self.n_trained_on:
            return ""
        return (
            f"{self.n_trained_on} of these {len(self.outcomes)} objects are in pictures that the "
            "model was trained on, so its error on new ones will be larger."
        )

    def quality(self, held_out: str = "") -> Quality:
        """The first method's figures, as a model's card keeps them."""
        return typed({"held_out": held_out, **self.figures(self.methods[0])}, Quality)


def evaluate(
    model: Model,
    dataset: Dataset,
    methods: Sequence[str],
    *,
    start: Callable[[Points], Box] | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Evaluation:
    """Fit each object from the detection that overlaps it, or from the box that `start` gives."""
    dataset = dataset.uniform(model.shape.n_points, complete=False)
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
            kind = "unreadable picture" if image is None else "unusable shape"
            results.append(Problem(item.where, kind, str(error)))
            continue
        if box := start(truth) if start else None:
            found: Detection | None = Detection(box, box.pose.after(model.box_start))
        else:
            found = matching_detection(detector, image, truth, square=model.detector is not None)
            if not (found and found.is_strong):
                found = _believed_detection(model, detector, image, truth)
        fits = (
            {m: fit_detection(model, m, image, found).fit.points for m in methods} if found else {}
        )
        is_known = (
            model.trained_on is not None and np.uint64(fingerprint(image)) in model.trained_on
        )
        texture = model.appearance.texture
        residuals = {m: Synthesis.of(texture, image, fit).residual for m, fit in fits.items()}
        results.append(Outcome(item, truth, fits, residuals, is_known))
    return results


def _believed_detection(
    model: Model, detector: Detector, image: Image, truth: Points
) -> Detection | None:
    """A doubtful box counts as finding an object only if its fit is believed, as in tracking."""
    labelled = ~np.isnan(truth[:, 0])
    box = Box.around(truth[labelled])
    passes = chain(detector.search_still(image), detector.search_harder(image))
    for found in chain.from_iterable(passes):
        if found.box.overlap(box):
            tried = fit_detection(model, DEFAULT_METHOD, image, found)
            on_it = Box.around(tried.fit.points[labelled]).overlap(box) > MIN_OVERLAP
            if on_it and confirms(tried, found):
                return found
    return None
