"""Each kernel against a few lines of NumPy."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.ndimage import map_coordinates

from facefit.core.fitting import features, layers, network, sampling
from facefit.core.fitting.cascade import advance
from facefit.core.fitting.views import make_state, pose_change, pose_of
from facefit.core.geometry.pose import Pose
from facefit.core.geometry.pyramid import Pyramid, to_grey

seeds = st.integers(0, 10_000)


compiled = cache(njit)


@given(seeds, st.sampled_from([16, 48]), st.integers(1, 40))
def test_sampling_is_bilinear_and_repeats_the_edge(seed, width, height):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 256, (20, 30), np.uint8)
    across, down = rng.normal(0, 0.4, 2) + 1j * rng.normal(0, 0.4, 2)
    rows, columns = np.indices((height, width))
    places = 12 + 9j + columns * across + rows * down
    expected = map_coordinates(image / 1, [places.imag, places.real], order=1, mode="nearest")
    found = compiled(sampling.sample_grid)(image, 12 + 9j, across, down, width, height)
    assert np.allclose(found, expected, atol=1e-2)


@given(seeds, st.sampled_from([16, 640, 4096]), st.integers(1, 70), st.booleans())
def test_a_layer_multiplies_by_its_matrix(seed, n_inputs, n_outputs, is_extreme):
    rng = np.random.default_rng(seed)
    weights, inputs = rng.normal(size=(n_inputs, n_outputs)), rng.normal(size=n_inputs)
    if is_extreme:  # every product is as large as it can be
        weights, inputs = np.ones_like(weights), np.ones_like(inputs)
    layer = layers.Layer.quantised(weights, rng.normal(size=n_outputs))
    found = compiled(layers.dense)(inputs.astype(np.float32), *layer.packed)[:n_outputs]
    assert np.allclose(found, inputs @ layer.matrix + layer.biases, atol=3e-5 * n_inputs + 1e-3)


@given(seeds, st.floats(20, 900), st.sampled_from([1, 3, 4]))
def test_a_pyramid_holds_opencvs_greys_and_halves(seed, scale, n_channels):
    rng = np.random.default_rng(seed)
    frame = rng.integers(0, 256, (301, 413, n_channels), np.uint8).squeeze()
    pose = Pose(*rng.uniform(0, 400, 2), scale)
    found, expected = (Pyramid.around(f, pose) for f in (frame, to_grey(frame)))
    assert found.origin == expected.origin
    assert np.array_equal(found.octaves[0], expected.octaves[0])
    if min(found.octaves[0].shape) >= 8:
        half = found.octave(2 * found.spacing)[0]
        even = found.octaves[0][: 2 * len(half), : 2 * half.shape[1]]
        assert np.array_equal(
            half, cv2.resize(even, half.shape[::-1], interpolation=cv2.INTER_AREA)
        )


@given(seeds, st.sampled_from([0.0, 0.01]))
def test_features_are_pooled_orientation_channels(seed, softening):
    rng = np.random.default_rng(seed)
    canvas, centre = rng.uniform(0, 255, (40, 48)).astype(np.float32), rng.uniform(12, 26, 2)
    gradient = 2 * (np.gradient(canvas, axis=1) + 1j * np.gradient(canvas, axis=0))[..., None]
    angles = np.angle(gradient) - np.arange(8) * np.pi / 4
    channels = np.abs(gradient) * np.maximum(np.cos(angles) - np.cos(np.pi / 4), 0)

    def coverage(middle, length, phase):
        """How much of each pixel's block lies in each of four cells."""
        block_edges = (np.arange(length) + phase) // 2 * 2 - phase - 0.5
        return np.diff(
            np.clip((middle + np.arange(-8, 9, 4)[:, None] - block_edges) / 2, 0, 1), axis=0
        )

    cells = np.einsum(
        "ry,cx,yxk->rck", coverage(centre[1], 40, 1), coverage(centre[0], 48, 0), channels
    )
    found = features.describe(canvas, centre[None], softening)[0]
    shares = cells.ravel() / (cells.sum() + features.FLOOR)
    assert np.allclose(found**2, (shares + softening) * (1 + 256 * softening), atol=4e-5)


@given(seeds)
def test_the_network_is_two_layers_for_each_region_and_two_for_all(model, seed):
    rng, net, sigmas = np.random.default_rng(seed), model.asm[0].network, model.shape.pca.sigmas
    seen, z = rng.uniform(0, 0.2, (net.n_regions, 128)).astype(np.float32), rng.normal(size=60)
    own = np.hstack([seen, np.tile(0.1 * z[:16], (len(seen), 1))])
    units = np.maximum(np.einsum("ri,riu->ru", own, net.units.matrix) + net.units.biases, 0)
    cues = np.einsum("ru,ruc->rc", units, net.cues.matrix) + net.cues.biases
    projected = np.r_[cues.ravel(), 0.1 * z] @ net.projection.matrix + net.projection.biases
    expected = projected[:64] + np.maximum(projected[64:], 0) @ net.joint.matrix
    found, _ = network.evaluate(seen, make_state(Pose(), z * sigmas), sigmas, net.arrays)
    assert np.allclose(found, expected, atol=1e-4)


@given(seeds)
def test_advance_composes_poses_and_limits_parameters(seed):
    rng, pose = np.random.default_rng(seed), Pose(30, 40, 100, 1.0)
    step, params = rng.normal(0, 0.1, 64).astype(np.float32), rng.normal(size=5)
    moved = advance(make_state(pose, params), step, np.ones(5))
    assert np.allclose(pose_of(moved).matrix(), pose.after(pose_change(step)).matrix(), atol=1e-4)
    assert np.allclose(moved[4:], (params + step[4:9]).clip(-1, 1))


@pytest.mark.parametrize("method", ["aam", "asm"])
def test_a_view_puts_each_landmarks_pixel_at_its_regions_centre(model, method):
    layout, pose = getattr(model, method)[-1].layout, Pose(128, 128, 120, 0.4)
    params = model.shape.padded(model.shape.pca.sigmas[:5])
    points = pose.apply(model.shape.instance(params))[layout.landmarks]
    for axis, image in enumerate(np.indices((256, 256), np.uint8)[::-1]):
        canvas, centres = layout.view(model.shape).look(
            Pyramid(image.copy()), make_state(pose, params)
        )
        assert (
            np.median(np.abs(map_coordinates(canvas, centres.T[::-1], order=1) - points[:, axis]))
            < 0.1
        )
