"""A track's rules, with no detector to hide their failure, and with the confidence dictated."""

from types import SimpleNamespace

import numpy as np
import pytest
from generated import face_scene

from facefit.core import Box, Model, Tracker
from facefit.core.detection.building import build_detector
from facefit.core.detection.detector import Detection
from facefit.core.fitting.confidence import Assessment
from facefit.core.geometry.pose import Pose
from facefit.core.support.frame import Frame
from facefit.core.tracking.appearance import SeenObject
from facefit.core.tracking.attempt import FrameFitter, confirms
from facefit.core.tracking.backwards import follow_back
from facefit.core.tracking.guidance import Guidance, Restart
from facefit.core.tracking.identity import match_cost
from facefit.core.tracking.settings import DEFAULTS, Settings


def scene(model, x=320):
    return face_scene(model, Pose(x, 240, 120))[0]


@pytest.fixture
def tracker(model):
    """It holds a face in the middle at the time 0, and can detect nothing."""
    tracker = Tracker(model, detector=SimpleNamespace(detect=lambda _: []))
    tracker.start_from(Box.around(Pose(320, 240, 120).apply(model.shape.mean)))
    assert tracker.update(scene(model), 0)
    return tracker


@pytest.fixture
def dictate(monkeypatch):
    def set_confidence(aam, asm=None):
        def assess(_model, method, *_):
            return Assessment(aam if method == "aam" or asm is None else asm, None)

        monkeypatch.setattr(Model, "assess", assess)

    return set_confidence


@pytest.mark.parametrize(("confidence", "n_reported"), [(0.6, 9), (0.2, 4), (0.01, 0)])
def test_a_doubtful_track_lasts_half_a_second(model, tracker, dictate, confidence, n_reported):
    dictate(confidence)
    counts = [len(tracker.update(scene(model), 0.11 * k)) for k in range(1, 10)]
    assert counts == [1] * n_reported + [0] * (9 - n_reported)


def test_a_doubtful_fit_must_lie_where_it_was_expected(model, tracker, dictate, monkeypatch):
    dictate(0.2)
    monkeypatch.setattr("facefit.core.tracking.track.DOUBT_REACH", 0.05)
    assert not tracker.update(scene(model, 332), 0.03)


def test_only_a_certain_fit_brings_a_lost_track_back(model, tracker, dictate):
    counts = []
    for k, confidence in enumerate([0, 0.9, 0.96], 1):
        dictate(confidence)
        counts.append(len(tracker.update(scene(model), k / 30)))
    assert counts == [0, 0, 1]


def test_a_fit_larger_than_any_face_in_its_frame_is_not_believed(model, tracker, dictate):
    dictate(1.0)
    assert not tracker.update(scene(model)[:, 310:330][::24], 0.03)


def test_a_face_is_expected_where_its_motion_leads(model, tracker):
    for k in (1, 2):
        tracker.update(scene(model, 320 + 10 * k), k / 30)
    assert tracker.details.tracks[0].expected(3 / 30).x == pytest.approx(350, abs=1.5)


def test_a_leap_is_caught_from_another_start(model, tracker):
    (face,) = tracker.update(scene(model, 405), 0.03)
    assert face.points[30, 0] == pytest.approx(405, abs=3) and face.confidence > 0.9


def test_a_cut_restarts_the_smoothing(model, tracker):
    (face,) = tracker.update(scene(model, 320.3) // 2 + 90, 0.03)
    assert tracker.details.is_cut
    assert face.points == pytest.approx(tracker.details.attempts[0].fit.points)


@pytest.mark.parametrize(("aam", "asm", "starts"), [(0.99, 0.99, 1), (0.99, 0.5, 0), (0.9, 1, 0)])
def test_a_weak_detection_needs_both_fast_methods(model, dictate, aam, asm, starts):
    dictate(aam, asm)
    fitter = FrameFitter.of(model, "aam", scene(model))
    weak = Detection(Box(260, 180, 120, 120), Pose(320, 240, 120), is_strong=False)
    strong = weak._replace(is_strong=True)
    assert confirms(fitter.best(weak), weak) == starts and confirms(fitter.best(strong), strong)


@pytest.mark.parametrize(
    ("sizes_away", "seconds", "likeness", "has_room", "is_possible"),
    [
        (1, 1, 0.0, True, True),
        (3, 1, 0.0, True, False),
        (3, 1, 0.0, False, True),
        (3, 0.1, 0.0, False, False),
        (3, 1, 0.7, True, True),
        (0, 9, 0.3, True, False),
        (0, 9, 0.5, True, True),
    ],
)
def test_the_further_or_later_a_face_the_more_alike_it_must_be(
    tracker, sizes_away, seconds, likeness, has_room, is_possible
):
    (track,) = tracker.details.tracks
    track.memory = SimpleNamespace(likeness=lambda _: likeness)
    seen = SeenObject(track.pose.after(Pose(x=sizes_away)), None)
    assert np.isfinite(match_cost(track, seen, seconds, has_room=has_room)) == is_possible


def test_fewer_places_drop_a_face_that_is_in_view(model):
    frame = face_scene(model, Pose(150, 240, 150), Pose(480, 240, 120))[0]
    tracker = Tracker(model, max_faces=2)
    assert len(tracker.update(frame, 0)) == 2
    tracker.configure(model, Settings(max_faces=1), build_detector(model))
    assert [face.id for face in tracker.update(frame, 0.03)] == [0]


def test_a_subject_that_is_known_to_be_absent_is_not_reported(model):
    tracker, hints = Tracker(model), (Restart(0, Pose(320, 240, 120), face=0),)
    assert tracker.update(scene(model), 0, Guidance(has_subject=True, hints=hints))
    assert not tracker.update(
        scene(model), 0.03, Guidance(has_subject=True, is_subject_absent=True)
    )


def earlier(model, track, images):
    frames = (Frame(image, -k, -k / 30) for k, image in enumerate(images))
    return [index for index, *_ in follow_back(model, DEFAULTS, track, frames)]


def test_following_back_ends_at_a_cut_and_leaves_the_track_alone(model, tracker):
    (track,), plain = tracker.details.tracks, scene(model)
    before = [dict(vars(measure)) for measure in track.measures]
    assert earlier(model, track, [plain] * 3 + [plain // 2 + 90] * 3) == [-1, -2]
    for measure, then in zip(track.measures, before, strict=True):
        assert all(vars(measure)[name] is value for name, value in then.items())


def test_following_back_keeps_unsure_fits_only_before_a_sure_one(model, tracker, dictate):
    def images():
        for confidence in (1, 0.6, 0.9, 0.6, 0.6):
            dictate(confidence)
            yield scene(model)

    assert earlier(model, tracker.details.tracks[0], images()) == [-1, -2]
