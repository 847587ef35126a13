"""Run by `test_bounds.py` alone, in a process in which numba checks every index."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit

from facefit.core import load_model
from facefit.core.fitting.cascade import advance
from facefit.core.fitting.level import Predictor
from facefit.core.fitting.trace import Fit
from facefit.core.geometry.intrinsics import Intrinsics
from facefit.core.geometry.pose import Pose
from facefit.core.geometry.pyramid import Pyramid
from facefit.core.geometry.warp import WarpMesh
from facefit.core.measures import measures_of
from facefit.core.measures.measure import Observation, Readings
from facefit.core.measures.openness import openness
from facefit.core.model.face68 import INNER_LIPS, LEFT_EYE, RIGHT_EYE
from facefit.core.support import lanes
from facefit.core.tracking.smoothing import Smoother
from facefit.core.training.learner import WINDOW, Descent, Examples, Weights

numbers = st.one_of(st.floats(), st.floats(-2, 2), st.floats(-400, 400))
sides = st.one_of(st.integers(1, 9), st.integers(1, 300))
thorough = settings(max_examples=250)


@pytest.mark.parametrize(
    "canary",
    [
        lambda floats, _: floats[16],
        lambda floats, _: lanes.total(lanes.load(floats, 9, 8)),
        lambda floats, _: lanes.total(lanes.load(floats, -1, 8)),
        lambda floats, _: lanes.store(floats, 9, lanes.zeros(8)),
        lambda _, image: lanes.total(lanes.neighbours(image, np.full(8, 11, np.int32), 0, 4, 8)[0]),
        lambda _, image: lanes.total(
            lanes.weighted_sum(image.view(np.int8), 0, image.view(np.int16), 0, 4, 8)
        ),
    ],
)
def test_a_canary_kernel_raises(canary):
    with pytest.raises(IndexError):
        njit(canary)(np.zeros(16, np.float32), np.zeros(16, np.uint8))


shipped = cache(load_model)  # as an argument, all of it would be printed


@pytest.fixture(scope="module")
def predictors(model, kite_model):
    return [
        (m.shape, Predictor(m.shape, level))
        for m in (model, kite_model)
        for level in (*m.aam, *m.asm)
    ]


@thorough
@given(sides, sides, arrays(float, 64, elements=numbers))
def test_a_step_from_any_state(predictors, width, height, values):
    pyramid = Pyramid(np.zeros((height, width), np.uint8))
    for shape, predictor in predictors:
        state = values[: 4 + shape.n_modes].copy()
        assert len(advance(state, predictor.predict(pyramid, state), shape.pca.sigmas)) == len(
            state
        )


@thorough
@given(sides, sides, st.builds(Pose, numbers, numbers, numbers))
def test_a_region_around_any_pose(width, height, pose):
    if pose.scale > 0:
        assert Pyramid.around(np.zeros((height, width, 3), np.uint8), pose).octaves[0].size


@thorough
@given(sides, sides, arrays(float, (2, 68, 2), elements=numbers))
def test_warps_and_measures_of_any_shape(model, width, height, shapes):
    with np.errstate(all="ignore"):
        frame = WarpMesh(shapes[0], model.appearance.texture.mesh.triangles, width, height)
        assert frame.positions(shapes[1]).shape == (2, height, width)
    assert not any(openness(shapes[0], ring) < 0 for ring in (LEFT_EYE, RIGHT_EYE, INNER_LIPS))
    assert Smoother(model.shape, model.scheme).update(
        Fit(Pose(), None, shapes[0]), 0, 0.5
    ).shape == (68, 2)


@thorough
@given(
    sides, sides, arrays(float, (68, 2), elements=numbers), st.complex_numbers(max_magnitude=1e4)
)
def test_the_head_and_the_irises_of_any_shape(width, height, points, factor):
    model = shipped()
    pyramid, values = Pyramid(np.zeros((height, width), np.uint8)), {}
    seen = Observation(
        None,
        points,
        0,
        Intrinsics(width, height, 60),
        SimpleNamespace(scale=1.0, factor=factor),
        None,
        pyramid,
        False,
        False,
        values,
    )
    with np.errstate(all="ignore"):
        for measure in measures_of(model):
            values[measure.name] = measure.update(seen)
        readings = Readings(values)
        assert readings["irises"].shape == (2, 2)
        assert all(0 <= amount <= 1 for amount in (readings["expression"] or {}).values())


@pytest.mark.parametrize("n_regions", [1, 3, 72])
def test_training_steps(n_regions):
    rng = np.random.default_rng(0)

    def draw(count):
        return Examples(
            *(rng.random((count, *shape), np.float32) for shape in ((n_regions, 128), (60,), (64,)))
        )

    weights = Weights.random(n_regions, rng)
    descent = Descent(weights, draw(WINDOW), lambda out, _, wanted: (out - wanted, 0.0), 40, rng)
    descent.run(draw, 1.0, lambda _: None)
    assert weights.linear.any()
