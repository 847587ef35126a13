from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from generated import error, face_scene

from facefit.core import FacefitError, Tracker
from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.formats import pts
from facefit.core.detection.building import build_detector
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.tracking.cuts import CutWatch
from facefit.core.tracking.stills import fit_picture
from facefit.core.training.evaluation import evaluate


@pytest.mark.parametrize(
    ("pose", "size"),
    [
        (Pose(320, 240, 180, 0.8), (640, 480)),
        (Pose(320, 240, 180, -0.8), (640, 480)),
        (Pose(320, 240, 520), (640, 480)),
        (Pose(40, 240, 180), (640, 480)),
        (Pose(900, 500, 90), (1920, 1080)),
    ],
    ids=["rolled right", "rolled left", "close", "at the edge", "small"],
)
def test_a_hard_face_is_found_in_the_first_frame(model, pose, size):
    frame, (truth,) = face_scene(model, pose, size=size)
    (face,) = Tracker(model).update(frame, 0)
    assert error(model, face.points, truth) < 10


def test_a_small_face_that_comes_in_later_is_found_within_two_seconds(model):
    empty, frame = (
        face_scene(model, *poses, size=(960, 720))[0] for poses in ([], [Pose(500, 300, 60)])
    )
    tracker = Tracker(model)
    assert not tracker.update(empty, 0)
    assert any(tracker.update(frame, k / 4) for k in range(1, 12))


def test_a_photograph_gives_its_small_faces_beside_its_large_one(model):
    frame, _ = face_scene(model, Pose(200, 240, 200), Pose(450, 120, 55), Pose(540, 330, 55))
    assert len(fit_picture(model, "aam", frame, build_detector(model))) == 3


@pytest.mark.parametrize("method", ["aam", "asm"])
def test_the_demo_is_followed_to_both_sides(model, method):
    demo, tracker, faces = Demo(model), Tracker(model, method), []
    for index in range(0, demo.n_frames, 3):
        demo.seek(index)
        faces += tracker.update(demo.read().image, index / demo.rate)
        assert faces[-1].id == 0 and error(model, faces[-1].points, demo.truth(index)[0]) < 15
    yaws = [face.head.yaw for face in faces]
    assert min(yaws) < -20 and max(yaws) > 20


def test_a_cut_is_told_from_a_pan_and_from_noise():
    rng = np.random.default_rng(0)
    one, other = (cv2.resize(rng.integers(0, 256, (8, 24, 3), np.uint8), (1920, 480)) for _ in "ab")
    frames = [one[:, k * k // 3 :][:, :640] for k in range(12)] + [other[:, :640]] * 3
    watch = CutWatch()
    noisy = (cv2.add(frame, rng.integers(0, 12, frame.shape, np.uint8)) for frame in frames)
    assert np.flatnonzero([watch.is_cut(frame) for frame in noisy]).tolist() == [12]


@pytest.mark.parametrize("shape", [(1, 1), (3, 900, 4), (50, 2, 3)])
def test_frames_of_any_shape_are_watched(shape):
    watch = CutWatch()
    assert [watch.is_cut(np.full(shape, grey, np.uint8)) for grey in (0, 0, 200)] == [0, 0, 1]


def test_the_light_going_down_keeps_the_id(model):
    frame, _ = face_scene(model, Pose(320, 240, 150))
    tracker = Tracker(model)
    ids = [tracker.update(frame // dim, k / 30)[0].id for k, dim in enumerate([1, 1, 3, 3, 1])]
    assert ids == [0] * 5


def test_a_users_detector_may_return_empty_boxes_but_not_other_things(model):
    frame, _ = face_scene(model, Pose(320, 240, 150))

    def track(boxes):
        return Tracker(model, detector=SimpleNamespace(detect=lambda _: boxes)).update(frame, 0)

    assert len(track([(0, 0, 0, 0), (9, 9, -5, 5), (np.nan,) * 4, (240, 160, 160, 160)])) == 1
    for boxes in (None, [(1, 2, 3, 4, 0.9)], [object()]):
        with pytest.raises(FacefitError, match="width, height"):
            track(boxes)


def test_evaluation_finds_a_rolled_face_as_fitting_does(model, tmp_path):
    frame, (truth,) = face_scene(model, Pose(320, 240, 180, 0.95))
    cv2.imwrite(str(tmp_path / "a.png"), frame)
    (tmp_path / "a.pts").write_text(pts.dumps(truth))
    assert evaluate(model, read_dataset([tmp_path]), ["aam"]).figures("aam")["mean_error"] < 5
