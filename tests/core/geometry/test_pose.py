import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import procrustes as scipy_procrustes

from facefit.core import Box
from facefit.core.geometry.pose import Pose
from facefit.core.geometry.procrustes import procrustes

poses = st.builds(
    Pose, st.floats(-500, 500), st.floats(-500, 500), st.floats(0.1, 50), st.floats(-3, 3)
)
POINTS = np.random.default_rng(0).normal(size=(9, 2))


@given(poses)
def test_a_pose_is_equation_4(pose):
    c, s = pose.scale * np.cos(pose.angle), pose.scale * np.sin(pose.angle)
    expected = (pose.x, pose.y) + POINTS @ np.array([[c, s], [-s, c]]).T
    assert pose.apply(POINTS) == pytest.approx(expected)
    assert np.c_[POINTS, np.ones(9)] @ pose.matrix().T == pytest.approx(expected)


@given(poses, poses)
def test_poses_invert_compose_and_are_recovered(a, b):
    assert a.inverse().apply(a.apply(POINTS)) == pytest.approx(POINTS, abs=1e-7)
    assert a.after(b).apply(POINTS) == pytest.approx(a.apply(b.apply(POINTS)), abs=1e-7)
    assert Pose.between(POINTS, a.apply(POINTS)).matrix() == pytest.approx(a.matrix(), abs=1e-7)


@given(st.lists(poses, min_size=2, max_size=6))
def test_procrustes_removes_pose_and_keeps_shape(placements):
    mean, aligned = procrustes(np.array([pose.apply(POINTS) for pose in placements]))
    assert aligned == pytest.approx(np.broadcast_to(mean, aligned.shape), abs=1e-7)
    assert scipy_procrustes(mean, POINTS)[2] == pytest.approx(0, abs=1e-12)
    assert np.ptp(mean, axis=0).max() == pytest.approx(1)


def test_the_mean_stands_as_the_shapes_do_on_average():
    mean, _ = procrustes(np.array([Pose(angle=angle).apply(POINTS) for angle in (0.5, -0.3, -0.2)]))
    assert Pose.between(POINTS, mean).angle == pytest.approx(0, abs=0.01)


def test_overlap_is_intersection_over_union():
    assert Box(0, 0, 2, 2).overlap(Box(1, 1, 2, 2)) == pytest.approx(1 / 7)
    assert Box(0, 0, 2, 2).overlap(Box(5, 5, 0, 0)) == 0


@given(st.builds(Box, st.floats(), st.floats(), st.floats(), st.floats()))
def test_slices_are_never_empty(box):
    assert np.ones((5, 7))[box.slices((5, 7))].size > 0
