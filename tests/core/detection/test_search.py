"""Searching a video: little work while nothing changes, and no face missed for it."""

import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from generated import face_scene

from facefit.core import Tracker
from facefit.core.detection.hog import Filters
from facefit.core.geometry.pose import Pose
from facefit.core.pipeline.stage import Stage
from facefit.core.support.frame import Frame
from facefit.core.tracking.guidance import AtPoint
from facefit.core.tracking.settings import Settings


@pytest.fixture
def scans(monkeypatch):
    """The thread and the number of pixels of each scan."""
    scan, made = Filters.scan, []

    def counted(filters, image, zoom, *rest):
        made.append((threading.current_thread(), image.shape[0] * image.shape[1] * zoom**2))
        return scan(filters, image, zoom, *rest)

    monkeypatch.setattr(Filters, "scan", counted)
    return made


def room(model, shift, *poses):
    """A patterned wall, panned by `shift` pixels, with faces before it."""
    blots = np.random.default_rng(0).integers(60, 160, (12, 60, 1), np.uint8).repeat(3, 2)
    wall, empty = cv2.resize(blots, (2400, 480))[:, shift : shift + 640], face_scene(model)[0]
    faces = face_scene(model, *poses)[0]
    return np.where(cv2.absdiff(faces, empty).max(2, keepdims=True) > 3, faces, wall)


def test_a_still_scene_is_hardly_scanned(model, scans):
    tracker, rng, frame = Tracker(model), np.random.default_rng(0), room(model, 0)
    for index in range(150):
        scans.clear() if index == 30 else None
        noisy = cv2.add(frame, rng.integers(0, 7, frame.shape, np.uint8))
        assert not tracker.update(noisy, index / 30)
    assert sum(n_pixels for _, n_pixels in scans) < 2 * 640 * 480


@pytest.mark.parametrize("pan", [0, 9])
@pytest.mark.parametrize(("entry", "size", "others"), [(20, 90, 0), (21, 220, 0), (23, 100, 1)])
def test_a_face_that_enters_is_reported_within_a_quarter_of_a_second(
    model, pan, entry, size, others
):
    tracker, counts = Tracker(model, max_faces=1 + others), []
    for index in range(entry + 8):
        poses = [Pose(130, 240, 130)] * others + [Pose(430, 250, size)] * (index >= entry)
        counts.append(len(tracker.update(room(model, pan * index, *poses), index / 30)))
    assert counts[:entry] == [others] * entry and counts[-1] == others + 1


def test_a_face_that_has_stood_still_is_found_when_a_place_comes_free(model):
    tracker, large, small = Tracker(model), Pose(170, 240, 170), Pose(480, 240, 110)
    for index in range(60):
        faces = tracker.update(room(model, 0, *[large] * (index < 10), small), index / 10)
    assert faces[0].points[30, 0] == pytest.approx(small.x, abs=8)


def test_no_scan_runs_on_the_live_tracking_thread(model, scans):
    def shown(*poses):
        """Play a scene until the face at the first pose is tracked."""
        image, deadline = face_scene(model, *poses)[0], time.monotonic() + 30
        while (now := time.monotonic()) < deadline:
            faces = next(stage.process(Frame(image, 0, now))).faces
            if faces and abs(faces[0].points[30, 0] - poses[0].x) < 10:
                return True
            time.sleep(0.01)
        return False

    with closing(Stage(model, Settings(), is_paused=lambda: False)) as stage:
        assert (
            shown(Pose(150, 240, 160)) and shown(Pose(215, 240, 160)) and shown(Pose(480, 240, 160))
        )
        stage.choose(AtPoint(150, 240))
        assert shown(Pose(150, 240, 120), Pose(480, 240, 160))
    assert scans and threading.current_thread() not in {thread for thread, _ in scans}
