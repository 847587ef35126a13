import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from generated import error, face_scene, write_numbered

from facefit.core.datasets.annotations import read_dataset
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.media.video_file import VideoFile
from facefit.core.model.model_file import model_id

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def rows_of(path):
    with path.open() as file:
        return [
            {k: float(v) for k, v in row.items() if k != "picture"} for row in csv.DictReader(file)
        ]


def points_of(row):
    return np.array([(row[f"x_{i}"], row[f"y_{i}"]) for i in range(68)])


def test_track_writes_csv_json_lines_video_and_snapshots(facefit, model, clip, tmp_path):
    done = facefit(
        "track",
        clip,
        "--csv",
        "a.csv",
        "--jsonl",
        "--video",
        "a.mp4",
        "--snapshots",
        "s",
        "--every",
        "0.5",
        "--overlays",
        "landmarks",
    )
    rows = rows_of(tmp_path / "a.csv")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert list(rows[0])[:11] == [
        "frame",
        "face_id",
        "timestamp",
        "confidence",
        "success",
        "pose_Tx",
        "pose_Ty",
        "pose_Tz",
        "pose_Rx",
        "pose_Ry",
        "pose_Rz",
    ]
    assert {"eye_left", "eye_right", "blink", "mouth_open", "shape_0"} < set(rows[0])
    assert len(rows) == len(lines) == 30
    for index, (row, line) in enumerate(zip(rows, lines, strict=True)):
        assert (row["frame"], row["success"]) == (index + 1, 1)
        assert row["timestamp"] == pytest.approx(index / 30, abs=1e-3)
        assert error(model, points_of(row), Demo(model).truth(index)[0]) < 3
        (face,) = line["faces"]
        assert np.allclose(face["points"], points_of(row), atol=0.011)
        assert np.degrees([row["pose_Rx"], row["pose_Ry"], row["pose_Rz"]]) == pytest.approx(
            [face["head"][k] for k in ("pitch", "yaw", "roll")], abs=0.02
        )
    assert json.loads((tmp_path / "a.json").read_text())["model_id"] == model_id(model)
    drawn = list(iter(VideoFile(tmp_path / "a.mp4").read, None))
    assert [frame.timestamp for frame in drawn] == pytest.approx(
        [row["timestamp"] for row in rows], abs=2e-3
    )
    x, y = np.rint(points_of(rows[15])[8]).astype(int)
    assert cv2.imread(str(tmp_path / "s" / "frame-000016.png"))[y, x].min() > 230
    assert len(list((tmp_path / "s").iterdir())) == 2


def test_a_folder_gives_a_row_for_each_face_or_for_none(facefit, model, tmp_path):
    (tmp_path / "in").mkdir()
    for name, poses in (("1", [Pose(150, 240, 150), Pose(480, 240, 110)]), ("2", [])):
        cv2.imwrite(str(tmp_path / "in" / f"{name}.png"), face_scene(model, *poses)[0])
    facefit("track", "in", "--csv", "a.csv", "--max-faces", "3")
    assert [(r["frame"], r["face_id"], r["success"]) for r in rows_of(tmp_path / "a.csv")] == [
        (1, 0, 1),
        (1, 1, 1),
        (2, 0, 0),
    ]


def test_a_batch_carries_on_past_a_bad_file(facefit, clip, tmp_path):
    shutil.copy(clip, tmp_path / "second.mp4")
    (tmp_path / "bad.mp4").write_text("text")
    done = facefit("track", clip, "bad.mp4", "second.mp4", "--out", "o", status=1)
    assert "bad.mp4: not a video" in done.stderr and "2 of 3" in done.stderr
    assert (tmp_path / "o/clip.csv").read_text() == (tmp_path / "o/second.csv").read_text()
    assert not (tmp_path / "o/bad.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("track gone.mp4 --csv a.csv", "no such file"),
        ("track empty.mp4 --csv a.csv", "empty"),
        ("track text.mp4 --csv a.csv", "not a video"),
        ("track text.txt --csv a.csv", "not a video"),
        ("track text.png --csv a.csv", "not a picture"),
        ("track 77 --csv a.csv", "not connected"),
        ("track demo", "where the results go"),
        ("track demo --csv text.txt", "--force"),
        ("track demo --csv text.txt/a.csv", "not a folder"),
        ("track text.mp4 --video text.mp4 --force", "also an input"),
        ("track demo --csv a.json", "two outputs"),
        ("track demo --csv a.csv --smoothing 7", "0 to 1"),
        ("track demo --video a.gif", ".mp4"),
        ("fit text.png --out o", "not a picture"),
        ("fit text.png --out o --box 1,2,3", "four numbers"),
        ("track demo --csv a.csv --min-size 1/600", "smallest face"),
        ("evaluate text.txt", "not an annotation file"),
        ("train . --out m.npz", "no annotations"),
        ("info text.txt", "not a facefit model"),
        ("live", "no display"),
    ],
)
def test_bad_input_gets_one_clear_line_and_changes_nothing(facefit, tmp_path, arguments, cause):
    (tmp_path / "empty.mp4").touch()
    for name in ("text.mp4", "text.png", "text.txt"):
        (tmp_path / name).write_text("Just some words.\n" * 500)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (line,) = facefit(*arguments.split(), status=1).stderr.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_name_cannot_steer_the_terminal(facefit):
    assert "\\x1b[2J[bold]" in facefit("info", "\x1b[2J[bold]", status=1).stderr


def test_a_picture_past_the_limit_is_refused_from_its_header(facefit, tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 20000 20000 255\n" + bytes(100))
    assert "megapixels" in facefit("fit", "huge.pgm", "--out", "o", status=1).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="X11 only")
def test_a_display_that_does_not_answer_is_not_an_abort(facefit, headless):
    assert (
        "Qt cannot start"
        in facefit("live", "demo", status=1, env=headless | {"DISPLAY": ":4321"}).stderr
    )


def test_commands_that_draw_nothing_never_import_qt(facefit, clip, headless):
    tracing = headless | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = facefit("track", clip, "--csv", "a.csv", env=tracing).stderr
    assert "numba" in imports and "PySide6" not in imports


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_a_kill_leaves_readable_files(tmp_path, headless, stop):
    outputs = "--csv", "a.csv", "--video", "a.mp4", "--events", "events.csv"
    command = [sys.executable, "-m", "facefit.app", "track", "demo", *outputs]
    with subprocess.Popen(
        command, cwd=tmp_path, env=headless, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (tmp_path / "a.csv").exists():
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Interrupted" in process.stderr.read() and process.wait() == 130
    frames = list(iter(VideoFile(tmp_path / "a.mp4").read, None))
    assert 0 < len(rows_of(tmp_path / "a.csv")) == len(frames) < 360
    assert (tmp_path / "events.csv").read_text().startswith("event,")


@posix
def test_ctrl_c_stops_a_whole_batch(clip, tmp_path, headless):
    names = [shutil.copy(clip, tmp_path / f"{k}.mp4") for k in range(200)]
    command = [sys.executable, "-m", "facefit.app", "track", *names, "--out", "o"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=headless, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not any(tmp_path.glob("o/*.csv")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.stderr.read() and process.wait() == 130
    assert 0 < len([rows_of(path) for path in tmp_path.glob("o/*[0-9].csv")]) < 200


@posix
@pytest.mark.parametrize(("option", "name"), [("--csv", "a.csv"), ("--video", "a.mp4")])
def test_a_full_disk_is_reported_and_leaves_what_was_written(facefit, clip, tmp_path, option, name):
    import resource

    facefit("track", clip, "--video", "warm.mp4")  # so that no kernel has yet to be cached
    done = facefit(
        "track",
        "demo",
        option,
        name,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (250_000,) * 2),
    )
    assert f"{name}: writing stopped" in done.stderr
    kept = (
        rows_of(tmp_path / name)
        if option == "--csv"
        else list(iter(VideoFile(tmp_path / name).read, None))
    )
    assert 10 < len(kept) < 360


@pytest.mark.parametrize("method", ["asm", "aam-classic"])
def test_fit_writes_the_largest_face_first_with_its_trace(facefit, model, tmp_path, method):
    frame, truths = face_scene(model, Pose(480, 240, 110), Pose(150, 240, 150))
    cv2.imwrite(str(tmp_path / "two.png"), frame)
    facefit("fit", "two.png", "--out", "o", "--trace", "t", "--method", method)
    first, second = (
        item.points()
        for item in read_dataset([tmp_path / "o/two.pts", tmp_path / "o/two_2.pts"]).annotations
    )
    assert error(model, first, truths[1]) < 5 and error(model, second, truths[0]) < 5
    trace = json.loads((tmp_path / "t/two-trace.json").read_text())
    assert np.allclose(trace["points"], first, atol=1e-3)
    assert len(cv2.imreadanimation(str(tmp_path / "t/two-fit.gif"))[1].frames) > 3
    assert cv2.imread(str(tmp_path / "t/two-strip.png")).std() > 10
    facefit("fit", "two.png", "--out", "o", status=1)


def test_evaluate_reports_in_json_and_pictures(facefit, kites, kite_model_path, tmp_path):
    (kites / "kite03.pts").write_text("1 2\n3 nan\n")
    done = facefit("evaluate", kites, "--model", kite_model_path, "--json", "--report", "r")
    figures = json.loads(done.stdout)
    assert (figures["n_images"], figures["n_fitted"], figures["failure_rate"]) == (14, 14, 0)
    assert 0 < figures["mean_error"] < 1 and 0 < figures["median_error"] < 1
    assert "kite03.pts:2" in done.stderr and "Used 14 of 15" in done.stderr
    assert [cv2.imread(str(path)).std() > 5 for path in (tmp_path / "r").iterdir()] == [True] * 3


def test_a_box_that_misses_is_reported(facefit, clip, kites):
    assert (
        "outside"
        in facefit("fit", kites / "kite00.png", "--out", "o", "--box", "900,0,9,9", status=1).stderr
    )
    assert (
        "probably not"
        in facefit("fit", kites / "kite00.png", "--out", "o", "--box", "0,0,50,50").stderr
    )
    assert (
        "nothing was found in the box"
        in facefit("track", clip, "--jsonl", "--box", "0,0,50,50").stderr
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--out kites/scheme.toml", "also an input"), ("--out m --hold-out 0.01", "no picture out")],
)
def test_train_refuses_before_it_starts(facefit, kites, options, cause):
    (kites / "scheme.toml").write_text("face = false")
    assert cause in facefit("train", "kites", "--force", *options.split(), status=1).stderr


def test_it_runs_where_no_kernel_can_be_cached(facefit, headless):
    nowhere = headless | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert "ibug-68" in facefit("info", env=nowhere).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_killing_a_batch_leaves_no_process(clip, tmp_path, headless):
    names = [shutil.copy(clip, tmp_path / f"{k}.mp4") for k in range(200)]
    command = [sys.executable, "-m", "facefit.app", "track", *names, "--out", "o"]
    with subprocess.Popen(command, cwd=tmp_path, env=headless, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(tmp_path.glob("o/*.csv")):
            time.sleep(0.01)
        process.kill()
        process.communicate(timeout=60)  # which ends once no process holds its standard error
    assert 0 < len([rows_of(path) for path in tmp_path.glob("o/*[0-9].csv")]) < 200


@posix
def test_a_reader_that_has_had_enough_ends_only_its_own_output(tmp_path, headless):
    command = (
        f"{sys.executable} -m facefit.app track demo --seconds 4 --jsonl --csv a.csv | head -1"
    )
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=headless, capture_output=True)
    assert b"facefit:" not in done.stderr and json.loads(done.stdout)["frame"] == 1
    assert len(rows_of(tmp_path / "a.csv")) == 120


def test_the_log_is_silent_unless_asked_for_also_in_workers(facefit, clip):
    assert "facefit.core" not in facefit("track", clip, "--out", "a").stderr
    said = facefit("track", clip, shutil.copy(clip, clip.with_stem("b")), "--out", "b", "--verbose")
    assert said.stderr.count("found face 0") == 2


def test_what_cannot_be_read_is_named_and_the_status_is_1(facefit, model, tmp_path):
    whole = write_numbered(tmp_path / "a.mkv", "libx264").read_bytes()
    (tmp_path / "a.mkv").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "in").mkdir()
    cv2.imwrite(str(tmp_path / "in/b.png"), face_scene(model, Pose(320, 240, 150))[0])
    (tmp_path / "in/a.png").write_text("words")
    assert (
        "breaks off" in facefit("track", "a.mkv", "--out", "o", "--min-size", "1", status=1).stderr
    )
    assert "a.png: not a picture" in facefit("track", "in", "--out", "o", status=1).stderr
    assert len(rows_of(tmp_path / "o/a.csv")) > 80
    assert [(row["frame"], row["success"]) for row in rows_of(tmp_path / "o/in.csv")] == [(2, 1)]


def test_folders_of_frames_are_videos_at_a_rate_and_keep_their_whole_names(
    facefit, model, tmp_path
):
    (tmp_path / "s.01").mkdir()
    demo = Demo(model)
    demo.seek(50)
    for k in range(20):
        cv2.imwrite(str(tmp_path / f"s.01/{k}.bmp"), demo.read().image)
    shutil.copytree(tmp_path / "s.01", tmp_path / "s.02")
    facefit("track", "s.01", "s.02", "--rate", "30", "--out", "o")
    for name in ("s.01.csv", "s.02.csv"):
        rows = rows_of(tmp_path / "o" / name)
        assert [rows[k]["blink"] for k in (2, 10, 19)] == [0, 1, 0]
        assert rows[15]["timestamp"] == 0.5


def test_force_leaves_nothing_of_the_last_run(facefit, model, clip, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for poses, every in (
        ([Pose(150, 240, 150), Pose(480, 240, 110)], 0.2),
        ([Pose(150, 240, 150)], 5),
    ):
        cv2.imwrite(str(tmp_path / "in/deep/a.png"), face_scene(model, *poses)[0])
        facefit("fit", "in", "--out", "o", "--trace", "t", "--force")
        facefit("track", clip, "--snapshots", "s", "--every", every, "--force")
        assert (
            len(list(tmp_path.glob("o/deep/*")))
            == len(list(tmp_path.glob("t/deep/*.gif")))
            == len(poses)
        )
        (tmp_path / "s/frame-notes.png").touch()
    assert sorted(path.name for path in (tmp_path / "s").iterdir()) == [
        "frame-000001.png",
        "frame-notes.png",
    ]


def test_a_second_face_is_not_written_under_another_pictures_name(facefit, model, tmp_path):
    cv2.imwrite(
        str(tmp_path / "photo.png"), face_scene(model, Pose(150, 240, 150), Pose(480, 240, 110))[0]
    )
    cv2.imwrite(str(tmp_path / "photo_2.png"), face_scene(model)[0])
    facefit("fit", "photo.png", "--out", "o")
    assert [item.image.name for item in read_dataset([tmp_path / "o"]).annotations] == [
        "photo.png"
    ] * 2


def test_output_is_utf8_under_any_code_page(facefit, headless, kite_model_path, tmp_path):
    shutil.copy(kite_model_path, tmp_path / "照片.npz")
    done = facefit(
        "info", "照片.npz", env=headless | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8"
    )
    assert "照片.npz" in done.stdout


@pytest.mark.parametrize("arguments", ["track demo --jsonl", "info"])
def test_windows_closed_pipe_is_no_error(tmp_path, headless, arguments):
    script = (
        "import errno, io, sys\n"
        "class Closed(io.TextIOWrapper):\n"
        "    def write(self, text): raise OSError(errno.EINVAL, 'Invalid argument')\n"
        "sys.stdout = Closed(sys.stdout.detach())\n"
        "from facefit.app.cli import main; main()"
    )
    command = [sys.executable, "-c", script, *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, env=headless, capture_output=True, text=True)
    assert done.returncode == 0 and "facefit:" not in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["track", "--help"]])
def test_help_loads_no_heavy_library(facefit, headless, arguments):
    log = facefit(*arguments, env=headless | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "cv2", "numba", "av", "PySide6", "dlib"}
