"""What training says of a model."""

import json

import numpy as np
import pytest
from generated import kite, write_kites
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from facefit.core import load_model
from facefit.core.fitting.trace import Fit
from facefit.core.geometry.pyramid import Pyramid
from facefit.core.training.bending import Bend
from facefit.core.training.calibration import Outcomes, calibrate_confidence


def test_a_model_keeps_its_error_on_new_pictures_and_knows_its_own(facefit, kites, tmp_path):
    said = facefit("train", "kites", "--out", "m.npz", "--effort", "0.2").stderr
    model = load_model(tmp_path / "m.npz")
    quality = model.card.quality
    assert model.card.n_pictures == quality.n_images == 15 and str(quality) in said
    assert (
        "blocks of neighbouring pictures" in said
        and "trial model" in facefit("info", "m.npz").stdout
    )

    write_kites(tmp_path / "more", 12, first=13)
    done = facefit("evaluate", "more", "--model", "m.npz", "--json")
    assert "2 of these 12" in done.stderr and json.loads(done.stdout)["n_trained_on"] == 2
    assert 0.4 < quality.median_error / json.loads(done.stdout)["median_error"] < 2.5

    confidences = []
    for seed in range(40, 50):
        image, truth = kite(seed)
        astray = truth.copy()
        astray[[2, 3]] += 0.25 * (truth[2] - truth[8])  # one corner lies on bare background
        for points in (truth, astray):
            confidences.append(
                model.assess(
                    "aam", Pyramid(image[..., 1].copy()), Fit.of(model.shape, points)
                ).confidence
            )
    right, wrong = np.median(np.reshape(confidences, (-1, 2)), axis=0)
    assert right > 0.8 > wrong


def test_calibration_finds_the_line_that_made_the_outcomes():
    rng = np.random.default_rng(0)
    logits = rng.normal(3, 6, 20_000)
    made = [
        np.array([logits, rng.random(len(logits)) < expit(a * logits + b)])
        for a, b in ((0.4, -1), (1.5, 2))
    ]
    found = calibrate_confidence([Outcomes(*made)])
    assert (*found.confidence, *found.covered) == pytest.approx((0.4, -1, 1.5, 2), abs=0.12)


@given(st.integers(0, 1000))
def test_a_bend_moves_a_picture_and_its_points_alike(seed):
    points, (ys, xs) = kite(seed)[1], np.indices((300, 300), np.float32)
    bend = Bend.random(points + 30, 0.2, np.random.default_rng(seed))
    x, y = np.rint(bend.of_points(points + 30)).astype(int).T
    came_from = np.column_stack([bend.of_image(xs)[y, x], bend.of_image(ys)[y, x]])
    assert came_from == pytest.approx(points + 30, abs=1.5)


def test_calibration_recovers_the_line_that_made_the_outcomes():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, 20_000)
    outcomes = np.array([logits, rng.random(len(logits)) < 1 / (1 + np.exp(1 - 0.4 * logits))])
    calibration = calibrate_confidence([Outcomes(outcomes, outcomes)])
    assert calibration.confidence == pytest.approx((0.4, -1), abs=0.05)
