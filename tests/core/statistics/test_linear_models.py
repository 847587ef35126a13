from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from facefit.core import FacefitError
from facefit.core.geometry.pose import Pose
from facefit.core.geometry.procrustes import align_to
from facefit.core.media.demo import Demo, render
from facefit.core.statistics.combined import CombinedModel
from facefit.core.statistics.lda import Lda
from facefit.core.statistics.pca import Pca
from facefit.core.statistics.shape import follow_pins, match_shape
from facefit.core.statistics.synthesis import Synthesis

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([(40, 8), (8, 40)]), st.sampled_from([0.8, 0.95, 0.99]))
def test_pca_agrees_with_scikit_learn(seed, size, share):
    samples = np.random.default_rng(seed).normal(size=size) * 0.7 ** np.arange(size[1])
    ours, theirs = Pca.fit(samples, share=share), PCA(share, svd_solver="full").fit(samples)
    assert ours.variances == pytest.approx(theirs.explained_variance_)
    assert np.abs(ours.modes @ theirs.components_.T) == pytest.approx(
        np.eye(ours.n_modes), abs=1e-6
    )
    assert ours.instance(ours.project(samples)) == pytest.approx(
        theirs.inverse_transform(theirs.transform(samples))
    )


def test_pca_refuses_samples_that_do_not_vary():
    with pytest.raises(FacefitError, match="do not vary"):
        Pca.fit(np.ones((5, 3)))


@given(seeds, st.sampled_from([0.0, 0.3]))
def test_lda_agrees_with_scikit_learn(seed, shrinkage):
    rng, labels = np.random.default_rng(seed), np.arange(60) % 4
    samples = rng.normal(size=(60, 6)) @ rng.normal(size=(6, 6)) + rng.normal(0, 2, (4, 6))[labels]
    ours = Lda.fit(samples, labels, shrinkage=shrinkage).directions
    if shrinkage:  # scikit-learn shrinks the total scatter too, so only its class weights compare
        weights = LinearDiscriminantAnalysis("lsqr", shrinkage).fit(samples, labels).coef_
        assert subspace_angles(ours.T, (weights[1:] - weights[0]).T).max() < 1e-5
    else:
        theirs = LinearDiscriminantAnalysis("eigen").fit(samples, labels).scalings_.T
        assert all(
            subspace_angles(a[:, None], b[:, None])[0] < 1e-4
            for a, b in zip(ours, theirs[:3], strict=True)
        )


def test_lda_copes_with_fewer_samples_than_values():
    labels = np.arange(8) % 2
    samples = np.random.default_rng(0).normal(size=(8, 50)) + labels[:, None]
    along = Lda.fit(samples, labels).project(samples)[:, 0]
    assert len({*(along[labels == 0] > 0)}) == 1 and (along[0] > 0) != (along[1] > 0)


@given(seeds)
def test_matching_recovers_a_known_pose_and_b(model, seed):
    rng = np.random.default_rng(seed)
    pose = Pose(*rng.uniform(0, 500, 2), rng.uniform(30, 300), rng.uniform(-3, 3))
    params = rng.normal(0, model.shape.pca.sigmas)
    found_pose, found = match_shape(
        model.shape, pose.apply(model.shape.instance(params)), tolerance=1e-10
    )
    assert found_pose.matrix() == pytest.approx(pose.matrix(), abs=1e-4)
    assert found == pytest.approx(params, abs=1e-6)


def test_matching_limits_b(model):
    sigmas = model.shape.pca.sigmas
    _, found = match_shape(model.shape, model.shape.instance(5 * sigmas), limit=2)
    assert found == pytest.approx(2 * sigmas)


def test_pins_pull_the_other_points_towards_the_true_shape(model):
    truth = model.shape.instance(2 * model.shape.pca.sigmas[:3]) * 100
    start, pinned = model.shape.mean * 100, np.array([0, 8, 16, 30, 36, 57])
    moved = follow_pins(model.shape, start, pinned, truth[pinned])
    assert moved[pinned] == pytest.approx(truth[pinned])
    assert np.abs(moved - truth).mean() < 0.3 * np.abs(start - truth).mean()


def test_give_lets_neighbours_follow_a_pin_that_a_stiff_model_cannot(model):
    start, pinned = model.shape.mean * 100, np.array([0, 8, 16, 27, 30, 57])
    targets = start[pinned] + np.outer(pinned == 0, (0, -10))
    stiff, supple = (
        follow_pins(model.shape.truncated(1), start, pinned, targets, give=g) - start
        for g in (0, 0.03)
    )
    assert supple[1, 1] < -7 < stiff[1, 1] and abs(supple[15, 1]) < 1


def test_the_combined_model_balances_and_recovers_both_parts(kite_model):
    rng, texture = np.random.default_rng(0), kite_model.appearance.texture
    shapes, textures = rng.normal(0, 0.01, (200, 4)), rng.normal(0, 30, (200, texture.pca.n_modes))
    combined = CombinedModel.fit(texture, shapes, textures)
    assert (combined.weight * shapes).var(0).sum() == pytest.approx(textures.var(0).sum())
    back = combined.split(combined.join(shapes, textures))
    assert np.allclose(back[0], shapes) and np.allclose(back[1], textures)


def test_a_texture_that_the_model_drew_is_reconstructed(model):
    points, texture = Demo(model).truth(10)
    bare = render(replace(model, portrait=None), points, texture)
    synthesis = Synthesis.of(model.appearance.texture, bare, points)
    assert np.corrcoef(synthesis.modelled, texture)[0, 1] > 0.97
    assert synthesis.residual < 0.2


def test_the_synthesized_patch_holds_none_of_the_pictures_own_pixels(model):
    points, _ = Demo(model).truth(10)
    noise = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    synthesis = Synthesis.of(model.appearance.texture, noise, points)
    inside = synthesis.patch.pixels[synthesis.patch.pixels[..., 3] > 0]
    assert synthesis.residual > 0.95
    assert inside[:, :3].std() < 0.3 * noise.std()


@given(st.integers(0, 10_000))
def test_a_shapes_parameters_are_those_of_its_aligned_form_in_any_pose(model, seed):
    rng, shape = np.random.default_rng(seed), model.shape
    points = shape.mean + rng.normal(0, 0.05, (3, *shape.mean.shape))
    expected = shape.project(align_to(shape.mean, points, shape.width_weight))
    posed = Pose(*rng.uniform(1, 500, 3), rng.uniform(-3, 3)).apply(points)
    assert np.allclose(shape.params_of(posed), expected)
    assert np.allclose(shape.params_of(posed[0]), expected[0])
