"""The pictures of an evaluation."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from ...core.geometry.box import Box
from ...core.media.images import read_image, write_image
from ...core.model.scheme import FAILURE, Scheme
from ...core.support.arrays import Array, Image, placed
from ...core.training.evaluation import Evaluation, Outcome
from .chart import Chart, Series, render_chart
from .colours import DARK, GREEN
from .sketch import Sketch, Viewport, blank, painting
from .steps import around, contact_sheet, draw_shape

N_WORST = 12
SIDE = 300


def report_paths(folder: Path) -> list[Path]:
    """The cumulative error, the error of each landmark, and the worst fits."""
    return [
        folder / f"{name}.png" for name in ("cumulative-error", "landmark-errors", "worst-fits")
    ]


def cumulative_chart(errors: Mapping[str, Array]) -> Chart:
    """For each named set of errors, the share of fits at or below each error."""
    levels = np.linspace(0, 1.25 * FAILURE, 201)
    series = [
        Series(name, levels, 100 * (e[:, None] <= levels).mean(0)) for name, e in errors.items()
    ]
    return Chart("Fits at or below an error (%)", series, "Error (%)", (0, levels[-1]), (0, 100))


def landmark_chart(evaluation: Evaluation) -> Chart:
    """Each method's mean error of each landmark."""
    errors = {
        method: np.ma.masked_invalid(evaluation.point_errors(method)).mean(0).filled(np.nan)
        for method in evaluation.methods
    }
    style: Literal["bars", "steps"] = "bars" if len(errors) == 1 else "steps"
    series = [Series(method, np.arange(len(e)), e, style) for method, e in errors.items()]
    return Chart("Mean error (%)", series, "Landmark")


def worst_fits(evaluation: Evaluation) -> Iterator[tuple[Outcome, Image]]:
    """The first method's, each with a picture. Any thread may call this."""
    method, fitted = evaluation.methods[0], evaluation.fitted
    errors = evaluation.errors(method)
    for k in np.argsort(-errors)[:N_WORST]:
        yield fitted[k], _tile(evaluation.model.scheme, fitted[k], method, errors[k])


def write_report(evaluation: Evaluation, folder: Path) -> None:
    """Write the files of `report_paths`."""
    curve, landmarks, worst = report_paths(folder)
    errors = {method: evaluation.errors(method) for method in evaluation.methods}
    write_image(curve, render_chart(cumulative_chart(errors)))
    write_image(landmarks, render_chart(landmark_chart(evaluation)))
    write_image(worst, contact_sheet([tile for _, tile in worst_fits(evaluation)], 4))


def _tile(scheme: Scheme, outcome: Outcome, method: str, error: float) -> Image:
    surface, path = blank(SIDE, SIDE, DARK.stage), outcome.annotation.image
    with painting(surface) as painter:
        sketch = Sketch(
            painter, Viewport(around(placed(outcome.truth), 0.2), Box(0, 0, SIDE, SIDE))
        )
        sketch.picture(read_image(path))
        draw_shape(sketch, scheme, outcome.truth, GREEN, faint=True)
        draw_shape(sketch, scheme, outcome.fits[method])
        sketch.badge(6, SIDE - 28, f"{method} {error:.1f} · {path.name}")
    return cv2.cvtColor(surface, cv2.COLOR_BGRA2BGR)
