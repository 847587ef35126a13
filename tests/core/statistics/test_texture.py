from dataclasses import replace

import numpy as np
import pytest

from facefit.core.geometry.pose import Pose
from facefit.core.geometry.warp import WarpMesh
from facefit.core.media.demo import Demo, render
from facefit.core.statistics.local_modes import HALF, N_MODES, N_TINTS, SIDE, LocalModes
from facefit.core.statistics.narrow import NarrowPca
from facefit.core.statistics.pca import Pca
from facefit.core.statistics.synthesis import Synthesis
from facefit.core.support.errors import FacefitError

MESH = WarpMesh.around(np.array([(0, 0), (1, 0.1), (0.4, 0.9)]), np.array([(0, 1, 2)]), 50)
N_VALUES = 3 * len(MESH.inside)


@pytest.mark.parametrize("seed", range(3))
def test_local_modes_are_windowed_projections(seed):
    rng = np.random.default_rng(seed)
    local = LocalModes.fit(MESH, rng.normal(size=(40, N_VALUES)))
    texture = rng.normal(size=N_VALUES)
    picture = np.zeros((MESH.height + HALF + SIDE, MESH.width + HALF + SIDE, 3))
    inside = np.pad(MESH.mask, (HALF, SIDE))
    picture[inside] = texture.reshape(-1, 3)
    sine = np.sin(np.pi * (np.arange(SIDE) + 0.5) / SIDE)
    window, expected = np.outer(sine, sine)[..., None], np.zeros_like(picture)
    for (x, y), modes in zip(local.corners, local.modes * local.gains[..., None], strict=True):
        part = (picture[y : y + SIDE, x : x + SIDE] * window).reshape(-1, 3)
        grey = part.mean(1, keepdims=True)
        kept = modes.T @ modes @ grey + modes[:N_TINTS].T @ modes[:N_TINTS] @ (part - grey)
        expected[y : y + SIDE, x : x + SIDE] += kept.reshape(SIDE, SIDE, 3) * window
    found = local.instance(MESH, local.project(MESH, texture))
    assert found == pytest.approx(expected[inside].ravel(), abs=1e-4)


def test_local_modes_give_back_what_they_were_taught_without_seams():
    rng = np.random.default_rng(0)
    textures = rng.normal(size=(N_MODES // 2, N_VALUES // 3)).repeat(3, axis=1)
    local, mixture = LocalModes.fit(MESH, textures), rng.normal(size=len(textures)) @ textures
    left = local.instance(MESH, local.project(MESH, mixture)) - mixture
    assert left.std() < 0.06 * mixture.std()


def test_a_colour_far_beyond_the_taught_ones_adds_no_stronger_a_pattern():
    local = LocalModes.fit(MESH, np.random.default_rng(0).normal(size=(40, N_VALUES)))
    blue = np.tile([1.0, 0.0, -1.0], N_VALUES // 3)
    strong, stronger = (local.instance(MESH, local.project(MESH, k * blue)) for k in (100, 1000))
    assert stronger.std() < 1.2 * strong.std() < 1


def test_narrow_modes_agree_with_the_exact_ones():
    rng = np.random.default_rng(0)
    pca = Pca.fit(rng.normal(size=(12, 301)).astype(np.float32))
    narrow, params = NarrowPca(pca), rng.normal(size=7)
    assert narrow.instance(params) == pytest.approx(pca.instance(params), abs=0.01)
    assert narrow.project(pca.instance(params))[:7] == pytest.approx(params, abs=0.01)


def test_a_window_outside_the_texture_is_refused(model):
    texture = model.appearance.texture
    with pytest.raises(FacefitError, match="outside"):
        replace(texture, local=replace(texture.local, corners=texture.local.corners + 30))


def test_a_patch_fades_out_before_its_outline(model):
    points, texture = Demo(model).truth(0)
    patch = Synthesis.of(model.appearance.texture, render(model, points, texture), points).patch
    x, y = np.rint(patch.pose.inverse().apply(points)).astype(int).T
    opacity = patch.pixels[..., 3].astype(int)
    assert opacity[y[:17], x[:17]].max() < 30 and opacity[y[30], x[30]] == 255
    assert np.abs(np.diff(opacity)).max() < 130


def test_the_side_that_is_turned_away_is_taken_from_the_other_and_not_from_the_background(model):
    texture, mean = model.appearance.texture, model.appearance.texture.pca.mean
    points = Pose(320, 240, 200).apply(model.shape.instance(model.side_views[0].params))
    image = np.full((480, 640, 3), (0, 255, 0), np.uint8)
    texture.warp_onto(texture.picture(mean), points).paste(image)
    likeness = [
        np.corrcoef(Synthesis.of(which, image, points).sampled, mean)[0, 1]
        for which in (replace(texture, mirror_order=None), texture)
    ]
    assert likeness[1] > likeness[0] + 0.1
