import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from generated import face_scene, write_video

from facefit.core import Tracks, track
from facefit.core.detection.search import HogSearch
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.media.video_file import VideoFile
from facefit.core.pipeline.stage import Stage
from facefit.core.review.corrections import Corrections
from facefit.core.review.corrections_file import CorrectionsFile
from facefit.core.tables.timeline import doubtful, extremes
from facefit.core.tracking.settings import Settings


@pytest.fixture(scope="module")
def eventful(model, tmp_path_factory):
    """The demo with a blink at 60, a loss from 80 to 99, and a cover from 120 to 129."""
    demo = Demo(model)
    frames = [demo.read().image.copy() for _ in range(140)]
    frames[80:100] = [face_scene(model)[0]] * 20
    for index in range(120, 130):
        x, y = demo.truth(index)[0][66].astype(int)
        frames[index][y - 30 : y + 30, x - 60 : x + 60] = (200, 120, 40)
    return write_video(tmp_path_factory.mktemp("eventful") / "a.mp4", frames)


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_any_frame_replays_as_the_export_wrote_it(model, export, eventful, smoothing):
    CorrectionsFile(eventful).write(Corrections(neutral=30))
    tracks = track(eventful, model, smoothing=smoothing)
    rows = export(eventful, settings=tracks.settings, corrections=Corrections(neutral=30))
    frames = list(iter(VideoFile(eventful).read, None))
    for index in np.random.default_rng(0).permutation(140):
        result, row = tracks.replay(frames[index]), rows[index]
        faces, attempt = result.faces, result.attempt
        assert len(faces) == row["success"]
        for face in faces:
            assert face.points[30] == pytest.approx((row["x_30"], row["y_30"]), abs=0.006)
            assert (face.blink, np.radians(face.head.yaw)) == pytest.approx(
                (row["blink"], row["pose_Ry"]), abs=2e-4
            )
            assert face.expression == pytest.approx(
                {name: row[name] for name in face.expression}, abs=0.003
            )
            assert np.radians(face.gaze.pitch if face.gaze else np.nan) == pytest.approx(
                row["gaze_angle_y"], abs=2e-4, nan_ok=True
            )
            assert face.points_3d[8].tolist() == [row["X_8"], row["Y_8"], row["Z_8"]]
            assert attempt.confidence == pytest.approx(face.confidence, abs=5e-4)
            assert smoothing or attempt.fit.points == pytest.approx(face.points, abs=0.0051)

    columns = tracks.columns
    assert doubtful(columns, ()).tolist() == [[80, 99], [120, 129]]
    assert doubtful(columns, [(70, 110)]).tolist() == [[120, 129]]
    least, most = extremes(columns, columns["covered"], np.array([0, 70, 85, 95, 140, 200]))
    assert most[0] < 0.1 < most[3] and np.isnan(least[[2, 4]]).all()


@pytest.mark.parametrize(("keeps_table", "most"), [(True, 150e6), (False, 12e6)])
def test_an_hour_fits_in_little_memory(model, keeps_table, most):
    stage, demo = Stage(model, Settings()), Demo(model)
    results = [next(stage.process(demo.read())) for _ in range(128)]
    tracks = Tracks(model, Settings(), keeps_table=keeps_table)
    for result in results:  # so that every lazy measure is worked out before counting
        Tracks(model, Settings()).add(result)
    tracemalloc.start()
    for index, result in enumerate(results * 16):
        tracks.add(replace(result, frame=replace(result.frame, index=index, timestamp=index / 30)))
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size / 2048 * 108_000 < most


def late_video(model, path, *others):
    """A face enters in frame 7."""
    poses = [[*others, *[Pose(420 + k, 200, 110)] * (k >= 7)] for k in range(70)]
    return write_video(path, (face_scene(model, *some)[0] for some in poses))


@pytest.mark.parametrize("others", [(), (Pose(150, 240, 150),)])
@pytest.mark.parametrize("budget", [1, 10**8])
def test_a_face_that_is_found_late_is_followed_back_to_where_it_entered(
    model, export, tmp_path, monkeypatch, others, budget
):
    monkeypatch.setattr("facefit.core.pipeline.backfill.MAX_PICTURE_BYTES", budget)
    search = HogSearch.search
    monkeypatch.setattr(
        HogSearch,
        "search",
        lambda d, f, t, **k: iter(()) if t and t < 1.5 else search(d, f, t, **k),
    )
    video = late_video(model, tmp_path / "a.mp4", *others)
    settings = Settings(max_faces=1 + len(others))
    stage = Stage(model, settings)
    live = [len(next(stage.process(frame)).faces) for frame in iter(VideoFile(video).read, None)]
    assert live.index(settings.max_faces) >= 45
    rows = export(video, settings=settings)
    small = rows[(rows["face_id"] == len(others)) & (rows["success"] == 1)]
    assert small["frame"].tolist() == list(range(8, 71))
    assert small["x_30"] == pytest.approx(np.arange(427, 490), abs=4)


def test_frames_that_the_backfill_let_go_are_read_again_for_a_video(model, facefit, tmp_path):
    frames = [np.full((720, 1280, 3), 20 + 5 * k, np.uint8) for k in range(40)]
    facefit("track", write_video(tmp_path / "a.mp4", frames), "--video", "b.mp4")
    greys = [frame.image.mean() for frame in iter(VideoFile(tmp_path / "b.mp4").read, None)]
    assert greys == pytest.approx(np.arange(18, 218, 5), abs=3)
