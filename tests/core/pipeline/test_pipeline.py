import gc
import json
import threading
import time
import weakref
from contextlib import ExitStack, closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from generated import face_scene
from stand_in import Device
from threadpoolctl import threadpool_info, threadpool_limits

from facefit.core import Box
from facefit.core.geometry.pose import Pose
from facefit.core.inspection import history
from facefit.core.media.camera import Camera
from facefit.core.media.playback import Playback
from facefit.core.media.video_file import VideoFile
from facefit.core.outputs.csv_file import CsvOutput
from facefit.core.outputs.output import Run, Sink
from facefit.core.pipeline.background_detector import BackgroundDetector
from facefit.core.pipeline.channel import Channel
from facefit.core.pipeline.runner import Pipeline
from facefit.core.pipeline.stage import Stage
from facefit.core.pipeline.writer import Writer
from facefit.core.review.corrections import Corrections
from facefit.core.review.guide import Guide
from facefit.core.support.frame import Frame
from facefit.core.tracking.guidance import InBox, Restart
from facefit.core.tracking.settings import Settings


class SlowDisk(Sink):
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


def live_stage(model):
    return Stage(model, Settings(), is_paused=lambda: False)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_lossless_run_waits_for_its_writer_and_repeats_exactly(model, clip):
    runs = []
    for _ in range(2):
        disk, seen = SlowDisk(), []
        with Pipeline(
            VideoFile(clip), Stage(model, Settings()), [disk], live=False, on_result=seen.append
        ) as pipeline:
            until(lambda seen=seen: len(seen) == 3)
            assert not pipeline.wait(0.1) and len(seen) == 3
            disk.moving.set()
            assert pipeline.wait()
        runs.append([result.faces[0].points for result in disk.written])
    assert len(runs[0]) == 30 and np.array_equal(*runs)


def test_what_is_queued_and_closed_just_after_a_wake_is_still_taken():
    channel = Channel(4, lossy=False)
    channel.wake()
    taken = []
    for item in channel:
        taken.append(item)
        if item is None:
            channel.put(1), channel.put(2), channel.close()
    assert taken == [None, 1, 2]


@pytest.mark.parametrize("capacity", [1, 2, 4, 16, 17, 1000])
@pytest.mark.parametrize("count", [1, 15, 16, 333])
def test_a_channel_in_bursts_hands_over_everything_in_order(capacity, count):
    channel, taken = Channel(capacity, lossy=False, bursts=True), []

    def send():
        for item in range(count):
            channel.put(item)
        channel.close()

    threading.Thread(target=lambda: taken.extend(channel), daemon=True).start()
    threading.Thread(target=send, daemon=True).start()
    until(lambda: taken == list(range(count)))


def test_a_file_that_plays_in_real_time_has_each_frame_written_before_the_next(model, clip):
    disk, playback = SlowDisk(), Playback(VideoFile(clip), once=True)
    disk.backlog, playback.paused = 100, True
    disk.moving.set()
    with Pipeline(playback, Stage(model, Settings()), [disk], live=False):
        for index in range(4):
            playback.seek(index)
            until(lambda index=index: len(disk.written) == index + 1)


def test_a_slow_disk_never_stalls_a_camera(model, monkeypatch):
    Device(monkeypatch, face_scene(model, Pose(320, 240, 150))[0])
    disk, seen = SlowDisk(), []
    with Pipeline(
        Camera(77), live_stage(model), [disk], live=True, on_result=seen.append
    ) as pipeline:
        until(lambda: len(seen) > 20 and seen[-1].faces)
        pipeline.stop()
        pipeline.wait()
        disk.moving.set()
    assert len(disk.written) == 3
    assert f"{len(seen) - 3} were dropped" in pipeline.writers[0].summary


def test_no_thread_runs_before_the_block_or_after_an_error_in_it(model, clip):
    before, disk = set(threading.enumerate()), SlowDisk()
    disk.moving.set()
    pipeline = Pipeline(Playback(VideoFile(clip)), live_stage(model), [disk], live=True)
    assert set(threading.enumerate()) == before
    with pytest.raises(KeyError), pipeline:
        until(lambda: disk.written)
        raise KeyError
    assert set(threading.enumerate()) == before


def test_blas_gets_its_threads_back_when_the_last_pipeline_ends(model, clip):
    def n_threads():
        return {entry["num_threads"] for entry in threadpool_info() if entry["user_api"] == "blas"}

    seen = [], []
    with threadpool_limits(2, "blas"), ExitStack() as first, ExitStack() as second:
        usual = n_threads()
        for stack, results in zip((first, second), seen, strict=True):
            source = Playback(VideoFile(clip))
            stack.enter_context(
                Pipeline(source, live_stage(model), live=True, on_result=results.append)
            )
            until(lambda results=results: results)
        first.close()
        assert n_threads() == {1}
        second.close()
        assert n_threads() == usual and 2 in usual


def test_a_scan_does_not_hold_up_its_caller():
    finish = threading.Event()
    stuck = SimpleNamespace(search=lambda *_, **__: finish.wait(30) and [["box"]])
    with closing(BackgroundDetector(stuck, is_paused=bool)) as detector:
        assert [list(detector.search("frame", 0)) for _ in range(3)] == [[], [], []]
        finish.set()
        until(lambda: list(detector.search("frame", 0)) == [["box"]])


def test_any_error_of_a_background_scan_ends_the_pipeline_with_it(model, clip, monkeypatch):
    broken = SimpleNamespace(search=lambda *_, **__: 1 / 0)
    monkeypatch.setattr("facefit.core.pipeline.stage.build_detector", lambda *_, **__: broken)
    with Pipeline(Playback(VideoFile(clip)), live_stage(model), live=True) as pipeline:
        assert pipeline.wait(60)
    assert isinstance(pipeline.error, ZeroDivisionError)


def test_playback_pauses_seeks_loops_and_tracks_a_paused_frame_again(model, clip):
    playback, seen = Playback(VideoFile(clip)), []
    playback.paused, stage = True, Stage(model, Settings(), is_paused=lambda: playback.paused)
    with Pipeline(playback, stage, live=True, on_result=seen.append) as pipeline:
        playback.seek(27)
        until(lambda: seen)
        pipeline.call(Stage.configure, model, Settings("asm"))
        until(lambda: len(seen) == 2)
        assert [(r.frame.index, r.settings.method, len(r.faces)) for r in seen] == [
            (27, "aam", 1),
            (27, "asm", 1),
        ]
        playback.paused = False
        until(lambda: seen[-1].frame.index < 20)
    assert pipeline.error is None


def test_the_sidecar_records_settings_that_change_along_the_way(model, clip, tmp_path):
    source, stage = VideoFile(clip), Stage(model, Settings())
    writer = Writer(CsvOutput(tmp_path / "a.csv").open(Run(source, model)), lossy=False)
    for method in ("aam", "aam", "asm"):
        stage.configure(model, Settings(method))
        writer.send(next(stage.process(source.read())))
    writer.close()
    writer.wait()
    record = json.loads((tmp_path / "a.json").read_text())
    assert (record["method"], record["smoothing"], record["field_of_view"]) == ("aam", 0.5, 60)
    assert [(change["frame"], change["method"]) for change in record["changes"]] == [(3, "asm")]
    assert (record["units"]["pose_Rx"], record["units"]["x_0"]) == ("radians", "pixels")


def test_no_array_of_a_result_can_be_written_to(model, clip):
    result = next(Stage(model, Settings(), synthesize=True).process(VideoFile(clip).read()))
    (synthesis,), fit = result.rendering.syntheses, result.attempt.fit
    arrays = [
        result.frame.image,
        *(fit.points, fit.params, *result.attempt.pyramid.octaves),
        *(synthesis.points, synthesis.sampled, synthesis.params, synthesis.modelled),
        *(*synthesis.pictures, synthesis.patch.pixels),
        *(result.model.shape.mean, result.model.aam[0].network.units.weights),
    ]
    assert [array.flags.writeable for array in arrays] == [False] * len(arrays)


@pytest.mark.parametrize("method", ["aam", "asm", "aam-classic"])
def test_a_remembered_frame_gives_the_points_it_really_got(model, method):
    settings, kept, results = Settings(method, smoothing=0), history.History(), []
    stage = Stage(model, settings)
    for k in range(8):
        frame, _ = face_scene(model, *([Pose(300 + k**3 / 6, 240, 250)] if k < 6 else []))
        results.append(next(stage.process(Frame(frame, k, k / 30))))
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
    settings, kept = Settings(min_size=0.1), history.History()
    result = next(Stage(model, settings).process(Frame(frame, 0, 0)))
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
    settings = Settings(min_size=0.5)
    stage = Stage(model, settings)
    assert not next(stage.process(Frame(frame, 0, 0))).faces
    stage.choose(InBox(Box.around(truth)))
    for k, used in enumerate((model, replace(model))):
        stage.configure(used, settings)
        assert next(stage.process(Frame(frame, k, k / 30))).faces


def test_dragged_points_are_not_applied_to_a_model_of_another_object(model, kite_model):
    image, (truth,) = face_scene(model, pose := Pose(320, 240, 150))
    restart = Restart(0, pose, tuple(map(tuple, truth.tolist())))
    stage = Stage(model, Settings(), Guide(Corrections(restarts=(restart,))))
    assert next(stage.process(Frame(image, 0, 0))).faces[0].corrected
    stage.configure(kite_model, Settings())
    assert not any(face.corrected for face in next(stage.process(Frame(image, 0, 0))).faces)
