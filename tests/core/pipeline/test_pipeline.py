import gc
import json
import threading
import time
import weakref
from dataclasses import replace

import numpy as np
import pytest
from generated import face_scene
from stand_in import Device

from facefit.core import Box
from facefit.core.geometry.pose import Pose
from facefit.core.inspection import history
from facefit.core.media.camera import Camera
from facefit.core.media.playback import Playback
from facefit.core.media.video_file import VideoFile
from facefit.core.outputs.sinks import CsvSink
from facefit.core.pipeline.background_detector import BackgroundDetector
from facefit.core.pipeline.runner import Pipeline
from facefit.core.pipeline.stage import Stage
from facefit.core.pipeline.writer import Writer
from facefit.core.support.frame import Frame
from facefit.core.tracking.result import Settings


class SlowDisk:
    name, backlog = "slow", 2

    def __init__(self):
        self.written, self.moving = [], threading.Event()

    def prepare(self, result):
        return result

    def write(self, result):
        self.moving.wait(30)
        self.written.append(result)

    def close(self):
        pass


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_lossless_run_waits_for_its_writer_and_repeats_exactly(model, clip):
    runs = []
    for _ in range(2):
        disk, seen = SlowDisk(), []
        pipeline = Pipeline(
            VideoFile(clip), Settings(model), [disk], live=False, on_result=seen.append
        )
        pipeline.start()
        until(lambda seen=seen: len(seen) == 3)
        assert not pipeline.wait(0.1) and len(seen) == 3
        disk.moving.set()
        assert pipeline.wait()
        runs.append([result.faces[0].points for result in disk.written])
    assert len(runs[0]) == 30 and np.array_equal(*runs)


def test_a_slow_disk_never_stalls_a_camera(model, monkeypatch):
    Device(monkeypatch, face_scene(model, Pose(320, 240, 150))[0])
    disk, seen = SlowDisk(), []
    pipeline = Pipeline(Camera(77), Settings(model), [disk], live=True, on_result=seen.append)
    pipeline.start()
    until(lambda: len(seen) > 20 and seen[-1].faces)
    pipeline.stop()
    disk.moving.set()
    pipeline.wait()
    assert len(disk.written) == 3
    assert f"{len(seen) - 3} were dropped" in pipeline.writers[0].summary


def test_a_scan_does_not_hold_up_its_caller():
    finish = threading.Event()

    class Stuck:
        def detect(self, _):
            finish.wait(30)
            return ["box"]

    detector = BackgroundDetector(Stuck())
    assert [detector.detect("frame") for _ in range(3)] == [[], [], []]
    finish.set()
    until(lambda: detector.detect("frame") == ["box"])
    detector.close()


def test_playback_pauses_seeks_loops_and_tracks_a_paused_frame_again(model, clip):
    playback, seen = Playback(VideoFile(clip)), []
    playback.paused = True
    pipeline = Pipeline(playback, Settings(model), live=True, on_result=seen.append)
    pipeline.start()
    playback.seek(27)
    until(lambda: seen)
    pipeline.configure(Settings(model, "asm"))
    until(lambda: len(seen) == 2)
    assert [(r.frame.index, r.settings.method, len(r.faces)) for r in seen] == [
        (27, "aam", 1),
        (27, "asm", 1),
    ]
    playback.paused = False
    until(lambda: seen[-1].frame.index < 20)
    pipeline.stop()
    assert pipeline.wait() and pipeline.error is None


def test_the_sidecar_records_settings_that_change_along_the_way(model, clip, tmp_path):
    settings, source = Settings(model), VideoFile(clip)
    writer, stage = (
        Writer(CsvSink(tmp_path / "a.csv", settings, source), lossy=False),
        Stage(settings, live=False),
    )
    for method in ("aam", "aam", "asm"):
        writer.send(stage.process(source.read(), replace(settings, method=method), hurried=False))
    writer.close()
    writer.wait()
    record = json.loads((tmp_path / "a.json").read_text())
    assert (record["method"], record["smoothing"], record["field_of_view"]) == ("aam", 0.5, 60)
    assert [(change["frame"], change["method"]) for change in record["changes"]] == [(3, "asm")]


@pytest.mark.parametrize("method", ["aam", "asm", "aam-classic"])
def test_a_remembered_frame_gives_the_points_it_really_got(model, method):
    settings, kept, results = Settings(model, method, smoothing=0), history.History(), []
    stage = Stage(settings, live=False)
    for k in range(8):
        frame, _ = face_scene(model, *([Pose(300 + k**3 / 6, 240, 250)] if k < 6 else []))
        results.append(stage.process(Frame(frame, k, k / 30), settings, hurried=False))
        kept.add(results[-1])
        frame[:] = 0
    assert [past.held for past in kept.past_fits()] == [True] * 6 + [False] * 2
    for past, result in zip(kept.past_fits(), results, strict=True):
        got = result.faces[0].points if result.faces else result.attempt.fit.points
        assert np.array_equal(past.inspection().fit.points, got)
    scene = kept.past_fits()[0].inspection().scene
    x, y = np.rint(scene.picture_pose.inverse().apply(np.array([340, 250]))).astype(int)
    true_colour = face_scene(model, Pose(300, 240, 250))[0][250, 340]
    assert scene.picture[y, x] == pytest.approx(true_colour, abs=6)


@pytest.mark.parametrize(("rate", "size"), [(30, 180), (60, 200), (60, 900)])
def test_history_keeps_five_seconds_within_its_memory(model, rate, size):
    frame, _ = face_scene(model, Pose(960, 540, size), size=(1920, 1080))
    settings, kept = Settings(model, min_size=0.1), history.History()
    result = Stage(settings, live=False).process(Frame(frame, 0, 0), settings, hurried=False)
    for k in range(12 * rate):
        kept.add(replace(result, frame=Frame(frame, k, k / rate, taken_at=k / rate)))
    past_fits = kept.past_fits()
    assert past_fits[-1].taken_at - past_fits[0].taken_at == pytest.approx(5, abs=0.05)
    assert (
        sum(m.colours.nbytes + sum(o.nbytes for o in m.attempt.pyramid.octaves) for m in past_fits)
        <= 100e6
    )


def test_a_closed_video_is_freed_without_the_garbage_collector(clip):
    gc.disable()
    try:
        playback = Playback(VideoFile(clip))
        video = weakref.ref(playback.source)
        playback.read()
        playback.close()
        del playback
        assert video() is None
    finally:
        gc.enable()


def test_a_personal_texture_keeps_a_track_that_the_detector_could_not_find_again(model):
    frame, (truth,) = face_scene(model, Pose(320, 240, 44))
    stage = Stage(Settings(model), live=False)
    stage.tracker.start_from(Box.around(truth))
    for k, used in enumerate((model, replace(model))):
        assert stage.process(Frame(frame, k, k / 30), Settings(used), hurried=False).faces
