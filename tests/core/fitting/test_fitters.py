from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from generated import error

from facefit.core.fitting.methods import Method
from facefit.core.fitting.trace import FitOptions
from facefit.core.geometry.pose import Pose
from facefit.core.inspection.probes import BASIN_CELLS, CONVERGED, basin, goal, response
from facefit.core.inspection.traced_fit import Inspection, Scene
from facefit.core.media.demo import Demo, render

each_method = pytest.mark.parametrize("method", Method)


@pytest.fixture(scope="module")
def scene(model):
    """An instance that the model itself drew, and a displaced start."""
    points, texture = Demo(model).truth(20)
    start = model.shape.pose_of(points).after(Pose(0.06, -0.05, 1.05, 0.06))
    return Scene("", render(model, points, texture), start, points)


@each_method
def test_a_displaced_instance_is_recovered(model, scene, method):
    errors = Inspection(model, method, scene).measures["error"]
    assert errors[0] > 12
    assert error(model, Inspection(model, method, scene).fit.points, scene.truth) < (
        5 if "classic" in method else 2.5
    )


@each_method
def test_a_traced_fit_ends_on_the_plain_fits_points(model, scene, method):
    plain = model.fitter(method).fit(scene.pyramid(scene.start), scene.start)
    traced = Inspection(model, method, scene)
    assert np.array_equal(traced.fit.points, plain.points)
    assert all(step.evidence is not None for step in traced.steps[1:])
    assert np.allclose(plain.pose.apply(model.shape.instance(plain.params)), plain.points)


def test_e_never_rises_within_a_level_and_k_halves(model, scene):
    steps = Inspection(model, "aam-classic", scene).steps[1:]
    assert not all(step.accepted for step in steps)
    for _, level in groupby(steps, lambda step: step.level):
        first, *rest = level
        energy, k = first.evidence.energy, 1.0
        for step in rest:
            assert step.evidence.k == k
            assert step.accepted == (step.evidence.energy < energy)
            energy, k = (step.evidence.energy, 1.0) if step.accepted else (energy, k / 2)


@each_method
def test_options_limit_modes_levels_and_steps(model, scene, method):
    limited = Inspection(model, method, scene, FitOptions(n_modes=2, levels=(0, 2), max_steps=1))
    assert {step.level for step in limited.steps[1:]} == {0, 2}
    assert sum(step.accepted for step in limited.steps[1:]) <= (4 if method == "aam-classic" else 2)
    assert limited.fit.params[:2].any() and not limited.fit.params[2:].any()
    assert not Inspection(model, method, scene, FitOptions(n_modes=0)).fit.params.any()


def test_more_steps_end_when_they_get_small(model, scene):
    n_levels = len(model.aam)
    assert (
        n_levels
        < len(Inspection(model, "aam", scene, FitOptions(max_steps=20)).steps) - 1
        < 10 * n_levels
    )


def test_experts_propose_moves_towards_the_truth(model, scene):
    evidence = Inspection(model, "asm", scene).steps[1].evidence
    before, after = (
        np.abs(p - scene.truth[evidence.landmarks]).mean()
        for p in (evidence.origins, evidence.proposed)
    )
    assert after < 0.6 * before


def test_the_regions_account_for_the_step(model, scene):
    assert Inspection(model, "aam", scene).steps[1].evidence.contributions.sum() == pytest.approx(
        1, abs=0.35
    )


@each_method
def test_confidence_tells_a_fit_from_a_miss(model, scene, method):
    assert Inspection(model, method, scene).measures["confidence"][-1] > 0.9
    assert (
        Inspection(model, method, replace(scene, start=Pose(90, 90, 100))).measures["confidence"][
            -1
        ]
        < 0.2
    )


def test_the_basin_converges_in_its_middle_and_not_at_its_corners(model, scene):
    converged = np.array(list(basin(Inspection(model, "aam", scene), scene.truth))) < CONVERGED
    middle = BASIN_CELLS // 2
    assert converged[middle - 2 : middle + 3, middle - 2 : middle + 3].all()
    assert not converged[:: BASIN_CELLS - 1, :: BASIN_CELLS - 1].any()


@each_method
def test_small_displacements_are_predicted(model, scene, method):
    true, predicted = response(Inspection(model, method, scene), scene.truth, 0, 3)
    assert np.corrcoef(true[17:24], predicted[17:24])[0, 1] > 0.9


def test_without_an_annotation_the_goal_is_the_object_and_never_a_failed_fit(model, scene):
    astray = replace(scene, truth=None, start=scene.start.after(Pose(0.6, 0.1)))
    failed = Inspection(model, "asm-classic", astray)
    assert (
        error(model, failed.fit.points, scene.truth)
        > 20
        > 3
        > error(model, goal(failed), scene.truth)
    )
    assert goal(replace(failed, scene=replace(astray, picture=scene.picture * 0))) is None
