from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from generated import KITE
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay

from facefit.core import Box
from facefit.core.geometry import pyramid as pyramids
from facefit.core.geometry.mesh import (
    along_contours,
    chain,
    delaunay,
    edges_of,
    infer_contours,
    triangulate,
)
from facefit.core.geometry.pose import Pose
from facefit.core.geometry.pyramid import Pyramid, shrunk_region
from facefit.core.geometry.warp import WarpMesh

MESH = WarpMesh.around(KITE, delaunay(KITE), 80)
PIXELS = np.argwhere(MESH.mask)[:, ::-1]


def ramp(width, height):
    return np.add.outer(0.3 * np.arange(height), 0.2 * np.arange(width))


@given(st.integers(0, 1000))
def test_the_warp_reproduces_an_affine_map(seed):
    rng = np.random.default_rng(seed)
    linear, shift = rng.normal(size=(2, 2)), rng.normal(0, 50, 2)
    positions = MESH.positions(MESH.vertices @ linear + shift)
    assert np.allclose(positions[:, MESH.mask].T, PIXELS @ linear + shift, atol=1e-3)


def test_barycentric_weights_agree_with_scipy():
    mesh = Delaunay(MESH.vertices)
    frame = WarpMesh(MESH.vertices, mesh.simplices.astype(np.int64), MESH.width, MESH.height)
    for at in np.random.default_rng(0).uniform(0, 80, (100, 2)):
        found, triangle = frame.weights_at(*at), mesh.find_simplex(at)
        if triangle < 0:
            assert found is None
        else:
            assert found[0] == triangle
            assert found[1][:2] == pytest.approx(
                mesh.transform[triangle, :2] @ (at - mesh.transform[triangle, 2])
            )


def test_the_warp_round_trips():
    picture = ramp(MESH.width, MESH.height).astype(np.float32)
    bent = MESH.vertices * 1.5 + np.random.default_rng(1).normal(0, 1.5, (10, 2)) + 10
    other = WarpMesh(bent, MESH.triangles, 150, 150)
    back = MESH.sample(other.sample(picture, MESH.vertices), bent)
    assert np.median(np.abs(back - picture)[MESH.mask]) < 0.02
    assert np.quantile(np.abs(back - picture)[MESH.mask], 0.9) < 0.1


@pytest.mark.parametrize("scale", [60, 150, 260, 450])
@pytest.mark.parametrize("step", [1, 3, 9])
def test_every_octave_knows_where_it_lies(scale, step):
    pyramid = Pyramid.around(np.rint(ramp(500, 500)).astype(np.uint8), Pose(251, 243, scale))
    image, origin, spacing = pyramid.octave(step)
    expected = ramp(*image.shape[::-1]) * spacing + 0.2 * origin.real + 0.3 * origin.imag
    assert np.mean(image - expected) == pytest.approx(0, abs=0.45)


def test_a_shrunk_region_knows_where_it_lies():
    small, pose = shrunk_region(ramp(400, 400), Box(37, 52, 200, 220), 0.23)
    x, y = pose.inverse().apply(np.array([20.0, 30.0]))
    assert small[30, 20] == pytest.approx(0.2 * x + 0.3 * y, abs=0.02)


def test_the_mesh_of_a_concave_outline_leaves_its_gaps_open():
    fork = np.array(
        [(0, 4), (0, 2), (0, 0), (1, 0), (1, 2), (1.5, 3), (2, 2), (2, 0), (3, 0), (3, 2), (3, 4)],
        float,
    )
    frame = WarpMesh(fork, triangulate(fork, [tuple(range(11))]), 4, 5)
    assert frame.weights_at(1.5, 1) is None
    assert frame.weights_at(0.5, 1) is not None


def test_contours_come_from_edges_or_from_the_order_of_points():
    assert chain([(1, 0), (1, 2), (5, 3), (3, 4), (4, 5), (6, 6)]) == ((0, 1, 2), (3, 4, 5, 3))
    line = np.column_stack([np.arange(4) * 0.2 + 5, np.zeros(4)])
    assert infer_contours(np.vstack([KITE, line])) == ((*range(10), 0), (10, 11, 12, 13))


def test_two_threads_that_need_the_same_octave_do_not_add_it_twice(monkeypatch):
    pyramid, both_here, halve = Pyramid(np.zeros((64, 64), np.uint8)), Barrier(2), pyramids._halve
    monkeypatch.setattr(pyramids, "_halve", lambda image: (both_here.wait(10), halve(image))[1])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(pyramid.octave, (2, 2)))
    assert [len(octave) for octave in pyramid.octaves] == [64, 32]


@pytest.mark.parametrize("seed", range(20))
def test_a_mesh_is_made_to_follow_a_contour_and_covers_the_same_area(seed):
    points = np.random.default_rng(seed).uniform(0, 60, (25, 2))
    before = delaunay(points)
    after = along_contours(points, before, [(0, 1)])
    areas = [abs(np.linalg.det(points[t[:, 1:]] - points[t[:, :1]])).sum() for t in (before, after)]
    assert [0, 1] in edges_of(after).tolist()
    assert len(after) == len(before) and areas[1] == pytest.approx(areas[0])
