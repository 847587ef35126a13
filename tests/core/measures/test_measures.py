import numpy as np
import pytest
from generated import face_scene

from facefit.core import Tracker
from facefit.core.fitting.trace import Fit
from facefit.core.geometry.intrinsics import Intrinsics
from facefit.core.geometry.pose import Pose
from facefit.core.measures.blink import Blink
from facefit.core.measures.measure import Observation
from facefit.core.measures.openness import LeftEye, openness
from facefit.core.media.demo import Demo
from facefit.core.model.face68 import FACE68, INNER_LIPS, LEFT_EYE, RIGHT_EYE
from facefit.core.tracking.smoothing import Smoother

CAMERA = Intrinsics(640, 480, 60)


def test_left_is_the_persons_own_left(model):
    points = model.shape.mean * 100
    left, right = openness(points, LEFT_EYE), openness(points, RIGHT_EYE)
    assert left == pytest.approx(right, abs=0.01) and 0.2 < left < 0.4
    assert points[42, 0] > 0  # on the picture's right
    points[[43, 44]] = points[[47, 46]]
    moved = Pose(3, 4, 2, 1).apply(points)
    assert (openness(moved, LEFT_EYE), openness(moved, RIGHT_EYE)) == pytest.approx((0, right))


def test_a_turn_does_not_open_the_eyes(model):
    def seen(width):
        points = model.shape.mean * (width, 100)
        return LeftEye(model).update(Observation(None, points, 0, CAMERA, Pose(scale=100), None))()

    assert seen(100) <= seen(40) < 1.3 * seen(100)


def test_the_demos_blink_and_speech_are_measured(model):
    demo, tracker, rows = Demo(model), Tracker(model), []
    for index in range(80):
        frame = demo.read()
        (face,) = tracker.update(frame.image, frame.timestamp)
        rows.append((face.blink, face.mouth_open, openness(demo.truth(index)[0], INNER_LIPS)))
    blinks, measured, true = np.array(rows).T
    assert blinks[60] and not blinks[:55].any() and not blinks[66:].any()
    assert np.corrcoef(measured, true)[0, 1] > 0.95


def with_eyes(model, left, right):
    points = model.shape.mean * 100
    for ring, wanted in ((LEFT_EYE, left), (RIGHT_EYE, right)):
        upper, lower = np.array([lid for lid in FACE68.lids if lid[0] in ring]).T
        points[upper] += (points[lower] - points[upper]) * (1 - wanted / openness(points, ring))
    return points


def blinks(model, series, rate=30):
    blink = Blink(model)
    seen = (
        Observation(None, with_eyes(model, *eyes), k / rate, CAMERA, Pose(scale=100), None)
        for k, eyes in enumerate(series)
    )
    return np.flatnonzero([blink.update(one) for one in seen]).tolist()


def test_narrow_eyes_and_winks_are_not_blinks(model):
    narrow, wink, shut = (0.16, 0.16), (0.16, 0.02), (0.04, 0.04)
    assert blinks(model, [narrow] * 20 + [wink] * 5 + [narrow] * 5 + [shut] * 3 + [narrow]) == [
        30,
        31,
        32,
    ]


def test_a_wink_that_narrows_the_open_eye_is_no_blink(model):
    assert not blinks(model, [(0.38, 0.38)] * 20 + [(0.22, 0.1)] * 20)


def test_eyes_held_shut_stay_shut(model):
    series = [(0.3, 0.3)] * 10 + [(0.1, 0.1)] * 600 + [(0.3, 0.3)]
    assert blinks(model, series, rate=2) == list(range(10, 610))


@pytest.mark.parametrize("method", ["aam", "asm"])
def test_points_behind_something_are_not_visible(model, method):
    frame, (truth,) = face_scene(model, Pose(320, 240, 200))
    tracker = Tracker(model, method)
    (face,) = tracker.update(frame, 0)
    assert face.covered < 0.05 and face.visible.min() >= 0 and np.median(face.visible) > 0.8
    x, y = truth[66].astype(int)
    frame[y - 30 : y + 30, x - 60 : x + 60] = (200, 120, 40)
    (face,) = tracker.update(frame, 0.03)
    assert np.median(face.visible[48:]) < 0.3 and np.median(face.visible[36:48]) > 0.8
    assert 0.2 < face.covered < 0.5


def test_points_off_the_frame_are_not_visible(model):
    frame, (truth,) = face_scene(model, Pose(60, 240, 200))
    (face,) = Tracker(model).update(frame, 0)
    outside = truth[:, 0] < -8
    assert outside.any() and not face.visible[outside].any()


def smoothed(model, shapes, rate=30, strength=0.5):
    smoother = Smoother(model.shape, model.scheme)
    fits = (Fit(model.shape.pose_of(points), None, points) for points in shapes)
    return np.array([smoother.update(fit, k / rate, strength) for k, fit in enumerate(fits)])


def test_smoothing_removes_noise_and_passes_movement(model):
    rest = model.shape.mean * 200 + np.random.default_rng(0).normal(0, 0.3, (40, 68, 2))
    noise = [np.diff(smoothed(model, rest, strength=s), axis=0).std() for s in (0, 0.25, 0.5, 1)]
    assert noise == sorted(noise, reverse=True) and noise[2] < noise[0] / 4
    moving = model.shape.mean * 200 + 6 * np.arange(10)[:, None, None]
    assert np.abs(smoothed(model, moving) - moving).max() < 0.1


def test_smoothing_follows_the_clock_and_not_the_frame_count(model):
    def after_a_fifth_of_a_second(rate):
        shapes = model.shape.mean * 200 + 0.2 * (np.arange(rate // 5 + 1) > 0)[:, None, None]
        return (smoothed(model, shapes, rate)[-1] - shapes[0]).mean()

    assert after_a_fifth_of_a_second(15) == pytest.approx(after_a_fifth_of_a_second(60), rel=0.05)
    assert after_a_fifth_of_a_second(15) < 0.18
