"""The 3D head's measures, against projections of the head with known values."""

import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from generated import face_scene
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from facefit.core import Gaze, Tracker
from facefit.core.geometry.intrinsics import Intrinsics
from facefit.core.geometry.pose import Pose
from facefit.core.measures import measures_of
from facefit.core.measures.measure import Observation, Readings
from facefit.core.media.demo import Demo
from facefit.core.statistics.head import shipped_head
from facefit.core.support.arrays import read_only
from facefit.core.support.lazy import Lazy
from facefit.core.training.factorisation import recover_shape_3d

CAMERA = Intrinsics(640, 480, 60)
HEAD = shipped_head()
angles = st.floats(-40, 40)


def head_of(model, identity=0.0, **expression):
    weights = np.r_[np.zeros(20) + identity, [expression.get(name, 0) for name in HEAD.expressions]]
    return HEAD.neutral[:68] + model.head.offsets + np.tensordot(weights, HEAD.modes[:, :68], 1)


def place(shape_3d, yaw=0, pitch=0, roll=0, position=(0, 0, 600)):
    return Rotation.from_euler("XYZ", [pitch, yaw, roll], degrees=True).apply(shape_3d) + position


def photograph(placed):
    return read_only(placed[:, :2] / placed[:, 2:] * 320 / np.tan(np.radians(30)) + (319.5, 239.5))


def measured(model, views, neutral_at=None, irises=None):
    """The readings of a track that shows these 3D shapes, a second apart."""
    measures, readings = measures_of(model), []
    for k, placed in enumerate(views):
        # A fixed vertex on the far jaw is not where a labeller sees the outline.
        hidden = np.full((68, 2), -20, np.float32)
        hidden[:17, 1] = np.where(placed[:17, 2] > placed[16::-1, 2] + 10, 20, -20)
        values, is_neutral = {}, k == neutral_at
        seen = Observation(
            None,
            photograph(placed),
            k,
            CAMERA,
            Pose(scale=150),
            read_only(hidden),
            None,
            is_neutral,
            False,
            values,
        )
        for measure in measures:
            given_irises = measure.name == "irises" and irises is not None
            values[measure.name] = (
                Lazy(photograph, irises) if given_irises else measure.update(seen)
            )
        readings.append(Readings(values))
    return readings


@given(
    st.floats(-75, 75),
    angles,
    st.floats(-170, 170),
    st.tuples(angles, angles, st.floats(350, 1500)),
)
def test_a_known_pose_is_recovered(model, yaw, pitch, roll, position):
    placed = place(head_of(model), yaw, pitch, roll, position)
    (found,) = measured(model, [placed])
    assert found["head"][:3] == pytest.approx((yaw, pitch, roll), abs=1)
    assert found["head"][3:] == pytest.approx(position, abs=0.01 * position[2])
    assert np.abs(found["points_3d"] - placed)[17:].max() < 0.01 * position[2]
    assert max(found["expression"].values()) < 0.05


@pytest.mark.parametrize("name", HEAD.expressions)
@pytest.mark.parametrize("yaw", [0, 30])
def test_each_expression_is_recovered_and_leaves_the_pose_alone(model, name, yaw):
    alone = name in ("mouthLeft", "mouthRight", "eyeBlinkLeft", "eyeBlinkRight")
    shown = {name} if alone else {name.replace("Left", "Right"), name.replace("Right", "Left")}
    views = [place(head_of(model)), place(head_of(model, **dict.fromkeys(shown, 0.8)), yaw)]
    amounts = measured(model, views, neutral_at=0)[-1]["expression"]
    assert min(amounts[n] for n in shown) > max(0.4, *(amounts[n] for n in amounts.keys() - shown))

    # The prior holds a weight back by as much as real landmarks stray. These do not stray.
    exact = replace(model, head=replace(model.head, noise=np.full((68, 2), 0.02)))
    found = measured(exact, views, neutral_at=0)[-1]
    weights = [0.8 * (n in shown) for n in HEAD.expressions]
    assert found["head_fit"].expression == pytest.approx(weights, abs=0.02)
    assert found["head"][:3] == pytest.approx((yaw, 0, 0), abs=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_the_identity_settles_and_a_turn_alone_moves_no_expression(model, seed):
    rng = np.random.default_rng(seed)
    person = head_of(model, rng.normal(0, 1, 20))
    turns = [(0, 0), *rng.uniform((-55, -20), (55, 20), (30, 2))]
    readings = measured(model, [place(person, *turn) for turn in turns])
    misses = [np.abs(r["head_fit"].landmarks - person)[17:].mean() for r in readings]
    assert np.mean(misses[-10:]) < 0.8 * misses[0]
    assert np.mean([max(r["expression"].values()) for r in readings[10:]]) < 0.15


def test_no_value_depends_on_which_frames_were_read(model):
    views = [place(head_of(model, 0.7, jawOpen=k / 20), 3 * k) for k in range(12)]
    every = [readings["head"] for readings in measured(model, views)]
    assert measured(model, views)[-1]["head"] == every[-1]


def test_a_face_that_is_taken_as_neutral_has_no_expression(model):
    smiling = place(head_of(model, 0.8, mouthSmileLeft=0.6, mouthSmileRight=0.6))
    before, *after = measured(model, [smiling] * 3, neutral_at=1)
    assert before["expression"]["mouthSmileLeft"] > 0.3
    assert all(max(readings["expression"].values()) < 0.02 for readings in after)


@given(angles, st.floats(-20, 20), st.floats(-25, 25), st.floats(-20, 20))
def test_gaze_follows_the_line_from_the_eyeball_through_the_iris(model, yaw, pitch, right, down):
    head = head_of(model)
    balls = head[[[36, 39], [42, 45]]].mean(1) + model.head.eyeballs
    look = place(np.array([0, 0, -1.0]), right, down, 0, 0)
    irises = place(balls + 13.5 * look, yaw, pitch)
    (found,) = measured(model, [place(head, yaw, pitch)], irises=irises)
    if np.hypot(yaw + right, pitch + down) < 55:
        assert found["gaze"].direction == pytest.approx(place(look, yaw, pitch, 0, 0), abs=0.03)
        shapes = found["expression"]
        assert 30 * (shapes["eyeLookOutRight"] - shapes["eyeLookInRight"]) == pytest.approx(
            right, abs=2
        )
        assert 30 * (shapes["eyeLookInLeft"] - shapes["eyeLookOutLeft"]) == pytest.approx(
            right, abs=2
        )
        assert 30 * (shapes["eyeLookDownLeft"] - shapes["eyeLookUpLeft"]) == pytest.approx(
            down, abs=2
        )


def test_each_sign_means_what_the_manual_says(model):
    def nose(**turn):
        points = photograph(place(head_of(model), **turn))
        return points[30] - points[[0, 16]].mean(0)

    assert nose(yaw=20)[0] < nose()[0] - 5  # to the picture's left
    assert nose(pitch=20)[1] > nose()[1] + 5  # down
    assert Gaze(20, 0).direction[0] < 0 < Gaze(0, 20).direction[1]
    wink = head_of(model, eyeBlinkLeft=1) - head_of(model)
    assert wink[43, 1] > 3 > abs(wink[38, 1])
    assert head_of(model)[43, 0] > 0  # on the picture's right
    frame, _ = face_scene(model, Pose(450, 150, 150, np.radians(-20)))  # leaning clockwise
    head = Tracker(model).update(frame, 0)[0].head
    assert head.roll == pytest.approx(20, abs=4)
    assert head.x > 0 > head.y and 400 < head.z < 700


@pytest.mark.parametrize("shift", [-5, 5])
def test_irises_are_found_where_they_are_painted(model, shift):
    frame, (truth,) = face_scene(model, Pose(320, 240, 240, 0.3))
    wanted = []
    for eye in (truth[36:42], truth[42:48]):
        wanted.append(np.rint(eye.mean(0) - (-shift, 0.3 * shift + 1)).astype(int))
        ball = cv2.circle(np.full_like(frame, 190), wanted[-1].tolist(), 9, (40, 45, 50), -1)
        opening = cv2.fillPoly(np.zeros_like(frame), [np.rint(eye).astype(np.int32)], (1, 1, 1))
        frame = np.where(opening, cv2.blur(ball, (3, 3)), frame)
    (face,) = Tracker(model).update(frame, 0)
    assert np.linalg.norm(face.irises - wanted, axis=1).max() < 2.5
    assert face.gaze.yaw * shift < -25


def test_an_eye_that_is_shut_or_covered_has_no_iris(model):
    demo, tracker = Demo(model), Tracker(model)
    demo.seek(50)
    faces = [tracker.update(f.image, f.timestamp)[0] for f in (demo.read() for _ in range(11))]
    assert np.isfinite(faces[0].irises).all() and faces[0].gaze
    assert np.isnan(faces[-1].irises).all() and faces[-1].gaze is None
    frame, (truth,) = face_scene(model, Pose(320, 240, 200))
    x, y = truth[36:42].mean(0).astype(int)
    frame[y - 28 : y + 28, x - 45 : x + 30] = (200, 120, 40)
    (face,) = Tracker(model).update(frame, 0)
    assert np.isnan(face.irises[0]).all() and np.isfinite(face.irises[1]).all() and face.gaze


def test_what_a_face_holds_cannot_be_changed_and_owes_nothing_to_the_frame(model):
    frame, _ = face_scene(model, Pose(320, 240, 150))
    first, second = (Tracker(model).update(frame, 0)[0] for _ in range(2))
    irises, frame[:] = first.irises, 0
    assert np.array_equal(second.irises, irises) and len(second.expression) == 27
    assert pickle.loads(pickle.dumps(second.expression)) == dict(first.expression)
    with pytest.raises(TypeError):
        second.expression["jawOpen"] = 1
    assert not (second.irises.flags.writeable or second.points_3d.flags.writeable)


def test_a_model_that_was_trained_without_the_head_still_has_a_pose(model):
    frame, _ = face_scene(model, Pose(320, 240, 150, 0.2))
    new, old = (
        Tracker(m).update(frame, 0)[0] for m in (model, replace(model, head=None, irises=()))
    )
    assert old.head[:3] == pytest.approx(new.head[:3], abs=6)
    assert old.irises is None and old.gaze is None and len(old.expression) == 19


def test_factorisation_recovers_a_known_3d_shape(model):
    head, turns = head_of(model), np.random.default_rng(0).normal(0, (18, 9, 9), (200, 3))
    shapes = np.array([photograph(place(head, *turn, (0, 0, 1e5))) for turn in turns])
    shape_3d = recover_shape_3d(shapes, model.shape.mean)
    assert Rotation.align_vectors(shape_3d, head - head.mean(0))[1] / np.sqrt(68) < 2  # millimetres
