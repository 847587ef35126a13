"""Calibrating confidence and visibility on objects that a model has not seen (Platt, 1999).

A network that learned from few pictures is far too sure of itself on any others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from ..fitting.confidence import Calibration
from ..fitting.trace import Fit, FitOptions
from ..fitting.views import N_POSE, make_state, pose_of
from ..geometry.mesh import triangulate
from ..model.model import Model
from ..support.arrays import Array
from .augment import plain, vary
from .confidence_trainer import BORDERLINE, COVERED_LABELS, far_errors
from .samples import Sample
from .variant_set import StartErrors, VariantSet

N_VARIANTS, N_FITS = 120, 600
FAR_SHARE = 0.3
STAY = 2.0
"""The precision of the prior that a calibration changes nothing."""
MIN_GAIN = 0.1


class Outcomes(NamedTuple):
    """What a model said, as `(2, n)`: each logit, and whether what it was about was so."""

    on_object: Array
    covered: Array


def outcomes_of(model: Model, samples: Sequence[Sample], rng: Generator) -> Outcomes:
    """Fit whole samples, as they are and varied, from good starts and from hopeless ones."""
    shape, scheme = model.shape, model.scheme
    triangles = triangulate(shape.mean, scheme.contours)
    sources = rng.integers(len(samples), size=N_VARIANTS)
    drawn = [
        vary(samples, k, scheme, triangles, rng)
        if turn % 2
        else plain(samples[k], scheme, mirrored=False)
        for turn, k in enumerate(sources.tolist())
    ]
    variants, rows = VariantSet(shape, drawn), rng.integers(N_VARIANTS, size=N_FITS)
    near = StartErrors(np.zeros((1, N_POSE))).draw(N_FITS, rng)
    errors = np.where(rng.random((N_FITS, 1)) < FAR_SHARE, far_errors(N_FITS, rng), near)
    fits: list[Fit] = [
        model.fitter("aam").fit(
            variants.pyramids[row], pose_of(state), FitOptions(start_params=state[N_POSE:])
        )
        for row, state in zip(rows, variants.first_states(rows, errors, rng), strict=True)
    ]
    states = np.array([make_state(fit.pose, fit.params) for fit in fits])
    on_object = variants.distances(rows, states, worst=True) < BORDERLINE
    said = [
        model.confidence_model.logits(variants.pyramids[r], fit)
        for r, fit in zip(rows, fits, strict=True)
    ]
    hidden = np.array([cues[:, 0] for _, cues in said])[on_object]
    covered = np.isin(variants.labels[rows[on_object]], COVERED_LABELS)
    return Outcomes(
        np.array([[logit for logit, _ in said], on_object]),
        np.array([hidden.ravel(), covered.ravel()]),
    )


def calibrate_confidence(outcomes: Sequence[Outcomes]) -> Calibration:
    """The gains and offsets that make the logits of all the outcomes likeliest."""
    return Calibration(*(_line(*np.hstack(part)) for part in zip(*outcomes, strict=True)))


def _line(logits: Array, truths: Array) -> tuple[float, float]:
    """The gain and the offset by logistic regression, held a little towards changing nothing."""

    def loss(line: Array) -> float:
        calibrated = line[0] * logits + line[1]
        cross_entropy = np.logaddexp(0, calibrated) - truths * calibrated
        return float(cross_entropy.sum() + STAY / 2 * np.square(line - (1, 0)).sum())

    gain, offset = minimize(loss, [1.0, 0.0]).x.tolist()
    return max(gain, MIN_GAIN), offset
