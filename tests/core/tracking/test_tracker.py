import pickle
import weakref
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from generated import error, face_scene

from facefit.core import Box, FacefitError, HogDetector, Tracker
from facefit.core.detection.building import build_detector
from facefit.core.fitting.methods import Method
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.media.video_file import VideoFile
from facefit.core.tracking.guidance import NO_GUIDANCE, Guidance, Restart
from facefit.core.tracking.settings import Settings

LEFT, MIDDLE, RIGHT = Pose(150, 240, 130), Pose(320, 240, 150), Pose(490, 240, 115)
BLIND = SimpleNamespace(detect=lambda _: [])
fast_methods = pytest.mark.parametrize("method", ["aam", "asm"])


class Film:
    """Shows a tracker scenes at 30 fps."""

    def __init__(self, model, **options):
        self.model, self.tracker, self.time = model, Tracker(model, **options), 0.0

    def show(self, *poses, frames=1, size=(640, 480), guidance=NO_GUIDANCE):
        frame, self.truths = face_scene(self.model, *poses, size=size)
        for _ in range(frames):
            self.time += 1 / 30
            faces = self.tracker.update(frame, self.time, guidance)
        return faces

    def places(self, *poses, **options):
        """Which of the poses each id is on."""
        faces = self.show(*poses, **options)
        errors = {
            face.id: [error(self.model, face.points, t) for t in self.truths] for face in faces
        }
        return {key: poses[np.argmin(e)] if min(e) < 10 else None for key, e in errors.items()}


@pytest.mark.parametrize("method", Method)
def test_the_detector_is_needed_only_for_the_first_frame(model, method):
    calls = []

    class Counting(HogDetector):
        def detect(self, frame):
            calls.append(1)
            return super().detect(frame)

    film = Film(model, method=method, detector=Counting())
    for k in range(12):
        pose = Pose(260 + 8 * k, 240, 150 + 2 * k, 0.02 * k)
        assert film.places(pose) == {0: pose}
    assert len(calls) == 1


@fast_methods
def test_a_loss_is_reported_at_once_and_the_face_is_found_again(model, method):
    film = Film(model, method=method)
    assert (film.show(), film.tracker.state) == ([], "searching")
    assert (film.places(LEFT), film.tracker.state) == ({0: LEFT}, "tracking")
    assert (film.show(), film.tracker.state) == ([], "lost")
    assert film.places(RIGHT) == {0: RIGHT}
    assert (film.show(frames=100), film.tracker.state) == ([], "searching")
    assert film.places(RIGHT) == {1: RIGHT}


@fast_methods
def test_any_roll_is_followed(model, method):
    film = Film(model, method=method)
    for degrees in range(0, 361, 12):
        pose = Pose(320, 240, 150, np.radians(degrees))
        assert film.places(pose) == {0: pose}


@fast_methods
def test_a_face_is_held_while_it_shrinks_to_40_pixels_and_half_leaves(model, method):
    film = Film(model, method=method)
    poses = [Pose(320, 240, size) for size in np.geomspace(150, 40, 12)]
    poses += [Pose(x, 240, size) for x, size in np.linspace((320, 40), (640, 150), 40)]
    for pose in poses:
        (face,) = film.show(pose)
        assert error(model, face.points, film.truths[0]) < 15


def test_a_face_that_fills_a_4k_frame(model):
    pose = Pose(1920, 1150, 1700)
    assert Film(model).places(pose, size=(3840, 2160)) == {0: pose}


def test_the_smallest_face_is_a_setting(model):
    small = Pose(320, 240, 44)
    assert Film(model).places(small) == {0: small}
    assert Film(model, min_size=0.25).show(small) == []
    assert Film(model, detector=HogDetector(min_size=0.08)).places(small) == {0: small}


@fast_methods
def test_one_track_waits_for_its_person_and_does_not_jump_to_a_bystander(model, method):
    film = Film(model, method=method)
    assert film.places(LEFT, RIGHT, frames=20) == {0: LEFT}
    assert film.places(RIGHT, frames=45) == {}
    assert film.places(LEFT, RIGHT) == {0: LEFT}
    assert film.places(RIGHT, frames=100) == {1: RIGHT}


def test_a_click_or_a_key_chooses_another_face(model):
    film = Film(model)
    film.show(LEFT, RIGHT)
    film.tracker.choose(20, 20)
    assert film.places(LEFT, RIGHT) == {0: LEFT}
    film.tracker.choose(RIGHT.x + 10, RIGHT.y)
    assert film.places(LEFT, RIGHT, frames=3) == {1: RIGHT}
    film.tracker.choose_next()
    assert film.places(LEFT, RIGHT) == {2: LEFT}


@fast_methods
def test_ids_survive_a_crossing(model, method):
    film = Film(model, method=method, max_faces=2)
    for k in range(46):
        behind, front = Pose(500 - 8 * k, 230, 105), Pose(140 + 8 * k, 245, 135)
        places = film.places(behind, front)
        assert places[0] == front
        assert places.get(1, behind) in (behind, None)
    assert places == {0: front, 1: behind}


def test_a_box_gives_a_start_where_the_detector_cannot(model):
    film, small = Film(model, min_size=0.5), Pose(320, 240, 48)
    assert film.places(small) == {}
    film.tracker.start_from(Box.around(small.apply(model.shape.mean)))
    assert film.places(small) == {0: small}


def test_a_change_of_resolution_keeps_the_track(model):
    film, doubled = Film(model, detector=BLIND), Pose(640 - 340, 480, 260)
    film.tracker.start_from(Box.around(LEFT.apply(model.shape.mean)))
    film.show(LEFT, frames=3)
    assert film.places(doubled, size=(1280, 960)) == {0: doubled}


def test_frames_in_any_layout_give_the_same_points(model):
    frame, _ = face_scene(model, MIDDLE)
    frozen = frame.copy()
    frozen.flags.writeable = False
    layouts = [
        frozen,
        np.asfortranarray(frame),
        frame[:, ::-1].copy()[:, ::-1],
        np.dstack([frame, frame[..., 0]]),
    ]
    expected = Tracker(model).update(frame, 0)[0].points
    for layout in layouts:
        assert np.array_equal(Tracker(model).update(layout, 0)[0].points, expected)
    for grey in (frame[..., 1], frame[..., 1:2]):
        assert error(model, Tracker(model).update(grey, 0)[0].points, expected) < 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (2, 900, 3), (900, 1, 3), (480, 640, 3)])
def test_tiny_and_black_frames_hold_no_face(model, shape):
    film = Film(model)
    film.show(MIDDLE)
    assert film.tracker.update(np.zeros(shape, np.uint8), 1) == []
    assert Tracker(model).update(np.zeros(shape, np.uint8), 0) == []


@pytest.mark.parametrize(
    ("frame", "timestamp", "cause"),
    [
        (np.zeros((9, 9, 3)), 0, "float64"),
        (np.zeros((9, 9, 2), np.uint8), 0, r"\(9, 9, 2\)"),
        (np.zeros((0, 9), np.uint8), 0, r"empty.*\(0, 9\)"),
        (None, 0, "NoneType"),
        (np.zeros((9, 9), np.uint8), np.nan, "timestamp"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), 0, "limit"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(model, frame, timestamp, cause):
    with pytest.raises(FacefitError, match=cause):
        Tracker(model).update(frame, timestamp)


@pytest.mark.parametrize(
    "options", [{"method": "magic"}, {"max_faces": 0}, {"smoothing": np.nan}, {"field_of_view": 0}]
)
def test_bad_settings_are_refused(model, options):
    with pytest.raises(FacefitError):
        Tracker(model, **options)


def test_a_lost_face_is_forgotten_three_seconds_later_though_the_clock_went_back(model):
    film = Film(model)
    film.time = 1000
    film.show(LEFT)
    film.time = 0
    assert (film.show(frames=85), film.tracker.state) == ([], "lost")
    assert (film.show(frames=10), film.tracker.state) == ([], "searching")


def test_timestamps_may_repeat_or_go_back(model):
    tracker = Tracker(model)
    for k, timestamp in enumerate([5, 5, 5.03, 1, 1, -4, 1e9]):
        frame, (truth,) = face_scene(model, Pose(300 + 5 * k, 240, 150))
        (face,) = tracker.update(frame, timestamp)
        assert face.id == 0 and error(model, face.points, truth) < 3


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_a_face_cannot_be_changed_but_can_be_copied(model, smoothing):
    (face,) = Film(model, smoothing=smoothing).show(MIDDLE)
    copied = pickle.loads(pickle.dumps(face))
    assert copied.head == face.head and np.array_equal(copied.params, face.params)
    for array in (face.points, face.params):
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 0
    with pytest.raises(AttributeError):
        face.blink = True
    with pytest.raises(TypeError):
        face.measures["blink"] = True


def test_a_kept_face_does_not_keep_its_frame(model):
    frame, _ = face_scene(model, MIDDLE)
    (face,), alive = Tracker(model).update(frame, 0), weakref.ref(frame)
    del frame
    assert alive() is None and face.head.z > 0


def test_the_next_face_reaches_everyone(model):
    film, poses = Film(model, max_faces=2), (Pose(110, 240, 125), Pose(320, 240, 110), RIGHT)
    seen = set(film.places(*poses).values())
    film.tracker.choose_next()
    assert seen | set(film.places(*poses).values()) == set(poses)


def test_a_constant_timestamp_does_not_stop_the_search(model):
    tracker = Tracker(model, max_faces=2)
    tracker.update(face_scene(model, LEFT)[0], 0)
    assert len(tracker.update(face_scene(model, LEFT, RIGHT)[0], 0)) == 2


class OneSided:
    """A user's detector, which takes only whole colour frames and ignores their right third."""

    def __init__(self):
        self.n_calls = 0

    def detect(self, frame):
        assert frame.shape == (480, 640, 3)
        self.n_calls += 1
        return [tuple(box) for box in HogDetector().detect(frame) if box.centre[0] < 420]


def test_a_choice_goes_through_the_users_detector(model):
    film = Film(model, detector=OneSided())
    film.show(LEFT, RIGHT)
    film.tracker.choose(RIGHT.x, RIGHT.y)
    assert film.places(LEFT, RIGHT) == {0: LEFT}
    film.tracker.choose_next()
    assert film.places(LEFT, RIGHT) == {0: LEFT}


def test_the_bystander_check_goes_through_the_users_detector(model):
    beside, detector = Pose(350, 240, 115), OneSided()
    film = Film(model, detector=detector)
    assert film.places(LEFT, beside, frames=10) == {0: LEFT}
    before = detector.n_calls
    assert film.places(beside) == {}
    assert detector.n_calls == before + 2  # the new frame, and the remembered one


def test_lowering_the_number_of_faces_drops_a_lost_one_first(model):
    film = Film(model, max_faces=2)
    assert film.places(LEFT, RIGHT, frames=10) == {0: LEFT, 1: RIGHT}
    assert film.places(RIGHT) == {1: RIGHT}
    film.tracker.configure(model, Settings(max_faces=1), build_detector(model))
    assert film.places(RIGHT) == {1: RIGHT}


def test_the_subject_keeps_its_place_and_id_however_long_it_is_away(model):
    film, waiting = Film(model), Guidance(has_subject=True)
    assert film.places(RIGHT, guidance=waiting) == {}
    named = Guidance(has_subject=True, hints=(Restart(0, LEFT, face=0),))
    assert film.places(LEFT, RIGHT, frames=10, guidance=named) == {0: LEFT}
    for _ in range(4):
        film.time += 10
        assert film.places(RIGHT, frames=2, guidance=waiting) == {}
    assert film.places(LEFT, RIGHT, guidance=waiting) == {0: LEFT}


@pytest.mark.parametrize("max_faces", [1, 2])
def test_no_script_gives_more_faces_than_places_or_one_id_twice(model, max_faces):
    rng, poses = np.random.default_rng(0), (Pose(110, 240, 125), Pose(320, 240, 110), RIGHT)
    tracker, time = Tracker(model, max_faces=max_faces), 0.0
    scenes = [face_scene(model, *poses[:n])[0] for n in range(4)]
    scenes += [scene[:, ::-1] for scene in scenes] + [scene // 4 for scene in scenes]
    for step in range(150):
        time, pose = time + rng.choice([0.03, 0.03, 0.3, 4]), poses[rng.integers(3)]
        if rng.random() < 0.1:
            tracker.choose(pose.x, pose.y)
        restarts = (Restart(0, pose, face=rng.choice([None, 0, 1, 5])),) * (rng.random() < 0.15)
        guidance = Guidance(restarts=restarts, has_subject=step >= 100)
        ids = [face.id for face in tracker.update(scenes[rng.integers(12)], time, guidance)]
        assert len(set(ids)) == len(ids) <= max_faces


def test_a_neutral_face_outlasts_an_absence_and_is_not_given_to_another(model, data):
    def first_frame(clip):
        return cv2.resize(VideoFile(data / "videos" / clip).read().image, (640, 480))

    own, other = first_frame("talking-face.mp4"), first_frame("webcam-backlit.wmv")
    tracker = Tracker(model)
    tracker.set_neutral()
    tracker.update(own, 0)

    def after_an_absence(frame, time):
        assert not tracker.update(np.zeros_like(own), time - 5)
        return [tracker.update(frame, time + k / 30) for k in range(4)][-1][0]

    stranger, returned = after_an_absence(other, 10), after_an_absence(own, 20)
    assert (stranger.id, returned.id) == (1, 2)
    assert stranger.head_weights == pytest.approx(
        Tracker(model).update(other, 0)[0].head_weights, abs=0.3
    )
    unset = Tracker(model).update(own, 0)[0]
    assert max(returned.expression.values()) < 0.1 < 0.15 < max(unset.expression.values())


def test_excluded_frames_teach_neither_the_head_nor_the_usual_eyes(model):
    demo = Demo(model)
    frames = [demo.read().image for _ in range(40)]
    wide = [cv2.warpAffine(f, np.array([[1, 0, 0], [0, 1.25, -60]]), (640, 480)) for f in frames]

    def last_face(middle):
        tracker = Tracker(model, smoothing=0)
        for k, frame in enumerate(frames[:5] + middle[5:30] + frames[30:]):
            faces = tracker.update(frame, k / 30, Guidance(is_excluded=5 <= k < 30))
            assert len(faces) == (not 5 <= k < 30)
        return faces[0]

    plain, disturbed = last_face(frames), last_face(wide)
    assert disturbed.id == 0 and disturbed.head_weights == pytest.approx(
        plain.head_weights, abs=0.03
    )


@pytest.mark.parametrize(
    "pose", [Pose(320, 240, 180, 0.8), Pose(320, 240, 520), Pose(40, 240, 180)], ids=str
)
def test_the_manuals_detector_finds_what_the_default_does(model, pose):
    assert Film(model, detector=HogDetector(model.detector, min_size=0.1)).places(pose) == {0: pose}
