import csv
import json
import os
import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from acting import click, drag, drop, pixels, press
from generated import error, face_scene
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QMessageBox
from stand_in import Device

from facefit.app.window.live.learned_dialog import LearnedDialog
from facefit.app.window.main_window import MainWindow
from facefit.app.window.preferences import Preferences, load_preferences
from facefit.core import load_model
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.media.video_file import VideoFile


def pause(window, until, qtbot):
    press(window, "K")
    qtbot.wait(300)
    until(lambda: window.live.player.result.faces)


def test_with_no_camera_it_says_so_and_tracks_the_demo(open_window, model):
    window = open_window()
    result = window.live.player.result
    assert "No camera" in window.banner.words.text() and window.banner.isVisible()
    assert error(model, result.faces[0].points, Demo(model).truth(result.frame.index)[0]) < 3


def test_keys_switch_the_method_without_losing_the_track(window, until):
    for key, method in zip("2341", ("asm", "aam-classic", "asm-classic", "aam"), strict=True):
        press(window, key)
        until(lambda method=method: window.live.player.result.settings.method == method)
        assert [face.id for face in window.live.player.result.faces] == [0]


def test_each_overlay_changes_the_picture_and_is_remembered(window, until, qtbot):
    pause(window, until, qtbot)
    for key in "LCMBTH":
        before = pixels(window.live.video)
        press(window, key)
        assert (pixels(window.live.video) != before).any(), key
    window.close()
    assert sorted(load_preferences()[0].layers) == ["box", "landmarks", "measures", "mesh"]


def test_a_dropped_video_pauses_and_steps(window, clip, until, qtbot):
    drop(window, clip)
    until(lambda: window.live.player.spec.text == str(clip) and window.live.player.result)
    pause(window, until, qtbot)
    window.live.player.source.seek(12)
    until(lambda: window.live.player.result.frame.index == 12)
    press(window, ",")
    until(lambda: window.live.player.result.frame.index == 11)
    assert window.live.player.result.frame.timestamp == pytest.approx(11 / 30, abs=1e-3)


def test_a_bad_file_is_named_in_plain_text_and_the_old_source_plays_on(window, tmp_path, until):
    (tmp_path / "<h1>x.mp4").write_text("words")
    drop(window, tmp_path / "<h1>x.mp4")
    until(window.banner.isVisible)
    assert (
        "<h1>x.mp4: not a video" in window.banner.words.text()
        and window.live.player.spec.text == "demo"
    )
    press(window, "Ctrl+2", "Ctrl+3", "Ctrl+4")
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }


def test_a_click_chooses_a_face_and_a_drawn_box_starts_one(open_window, model, tmp_path, until):
    frame, truths = face_scene(model, Pose(130, 240, 150), Pose(500, 240, 110), Pose(320, 90, 36))
    cv2.imwrite(str(tmp_path / "a.png"), frame)
    window = open_window(tmp_path / "a.png")
    click(window.live.video, (500, 240))
    until(lambda: error(model, window.live.player.result.faces[0].points, truths[1]) < 4)
    press(window, "N")
    until(lambda: error(model, window.live.player.result.faces[0].points, truths[0]) < 4)
    drag(window.live.video, truths[2].min(0), truths[2].max(0))
    until(lambda: error(model, window.live.player.result.faces[0].points, truths[2]) < 10)


def test_the_mirror_flips_the_view_and_no_exported_value(
    open_window, model, monkeypatch, tmp_path, until, answer
):
    Device(monkeypatch, face_scene(model, Pose(170, 240, 150, -0.25))[0])
    window, rows, views = open_window("77"), [], []
    for name in ("mirrored.csv", "plain.csv"):
        answer(tmp_path / name)
        press(window, "R")
        until(lambda: window.live.player.pipeline.writers[-1].n_written > 10)
        views.append(pixels(window.live.video)[60:-60])
        press(window, "R", "F")
        until(lambda name=name: name in window.message.text() and "Wrote" in window.message.text())
        rows.append(
            {
                k: float(v)
                for k, v in list(csv.DictReader((tmp_path / name).read_text().splitlines()))[
                    -1
                ].items()
            }
        )
    assert np.abs(views[0][:, ::-1] - views[1]).mean() < np.abs(views[0] - views[1]).mean() / 5
    for key, tolerance in {
        "x_30": 1,
        "pose_Tx": 3,
        "pose_Rx": 0.02,
        "pose_Ry": 0.02,
        "pose_Rz": 0.02,
        "eye_left": 0.02,
    }.items():
        assert rows[0][key] == pytest.approx(rows[1][key], abs=tolerance)
    assert rows[0]["pose_Rz"] > 0.15 and rows[0]["pose_Tx"] < 0


def test_closing_finishes_a_recording_and_says_so(window, tmp_path, until, answer):
    answer(tmp_path / "a.mp4")
    press(window, "V")
    until(lambda: window.live.player.pipeline.writers[-1].n_written > 5)
    window.close()
    assert (
        f"Wrote {len(list(iter(VideoFile(tmp_path / 'a.mp4').read, None)))} frames"
        in window.closing_messages[0]
    )


def test_a_snapshot_and_an_export_of_every_frame(open_window, clip, tmp_path, until, answer):
    window = open_window(clip)
    answer(tmp_path / "a.png")
    press(window, "S")
    answer(tmp_path / "a.csv")
    press(window, "Ctrl+E")
    until(lambda: "Wrote 30 frames" in window.message.text())
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 31
    assert cv2.imread(str(tmp_path / "a.png")).shape == (480, 640, 3)
    answer(clip)
    press(window, "V")
    assert "also an input" in window.banner.words.text()


def test_learning_a_face_writes_nothing_until_asked(
    window, model, tmp_path, until, answer, monkeypatch
):
    monkeypatch.setattr("facefit.app.window.live.learning.PROMPTS", (("Turn", 20), ("Rest", 3)))
    press(window, "P")
    for words in ("Turn", "Learning your face…"):
        until(lambda words=words: window.live.learner.instruction == words)
    until(lambda: window.session.model.card.personal)
    assert window.session.model.aam_classic is not model.aam_classic
    comparison = window.findChild(LearnedDialog)
    assert "classic AAM's error goes from" in comparison.summary.text()
    assert len(np.unique(pixels(comparison))) > 50
    comparison.close()
    window.activateWindow()
    until(window.isActiveWindow)
    assert (
        window.session.model.appearance.pca.n_modes < 20 and window.session.model.aam is model.aam
    )
    press(window, "Ctrl+3", "3")
    assert np.abs(window.explorer.state.sigmas[:5]).max() < 0.01
    assert list(tmp_path.iterdir()) == [] and window.session.unsaved is window.session.model
    answer(tmp_path / "me.npz")
    press(window, "Ctrl+S")
    until(lambda: "Wrote" in window.message.text())
    assert load_model(tmp_path / "me.npz").card.personal


@pytest.mark.parametrize("milliseconds", [0, 5, 40, 200])
def test_it_closes_at_any_moment(qtbot, milliseconds):
    window = MainWindow(Preferences())
    qtbot.addWidget(window)
    window.show()
    window.begin(None, None, "demo")
    qtbot.wait(milliseconds)
    assert window.close()
    qtbot.wait(50)
    assert not window.ready


def test_every_workspace_fits_a_small_screen_and_every_button_has_a_tip(window, qtbot):
    for key in "1234":
        press(window, f"Ctrl+{key}")
        qtbot.wait(20)
        assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680
        buttons = window.pages.currentWidget().findChildren(QAbstractButton)
        assert [b.text() for b in buttons if b.text() and not b.toolTip()] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"smoothing": 9, "max_faces": 3}', "(smoothing)"),
        ('{"layers": 4, "window_size": [1], "max_faces": 3}', "(layers, window_size)"),
    ],
)
def test_damaged_settings_keep_what_is_sound_and_the_old_file(text, cause):
    path = Path(os.environ["FACEFIT_SETTINGS"])
    path.write_text(text)
    preferences, warning = load_preferences()
    assert preferences == Preferences(max_faces=3 if "max_faces" in text else 1)
    assert cause in warning and path.with_suffix(".damaged").read_text() == text


def test_settings_of_another_version_are_read_without_complaint():
    Path(os.environ["FACEFIT_SETTINGS"]).write_text(
        json.dumps({"theme": "light", "from_the_future": 1})
    )
    assert load_preferences() == (Preferences(theme="light"), "")


def test_a_key_starts_on_what_fills_the_view(open_window, model, tmp_path, until):
    frame, truths = face_scene(model, Pose(130, 240, 150), Pose(320, 240, 36))
    cv2.imwrite(str(tmp_path / "a.png"), frame)
    window = open_window(tmp_path / "a.png")
    press(window, *"=" * 10, "G")
    until(lambda: error(model, window.live.player.result.faces[0].points, truths[1]) < 10)


def test_a_banner_goes_with_its_cause(open_window, clip, tmp_path, until):
    window = open_window()
    for cause in ("No camera", "no such file"):
        until(lambda cause=cause: cause in window.banner.words.text() and window.banner.isVisible())
        window.play(clip)
        until(window.banner.isHidden)
        window.play(tmp_path / "gone.mp4")


def test_the_window_changes_a_cameras_mode_one_capture_at_a_time_and_shows_its_true_rate(
    open_window, model, monkeypatch, until
):
    device = Device(monkeypatch, face_scene(model, Pose(320, 240, 150))[0], "win32")
    monkeypatch.setattr("stand_in.PERIOD", 0.1)
    window = open_window("77")
    window.session.update(camera_size=(1280, 720))
    window.play("77")
    until(
        lambda: any(
            re.search(r"640×480 at (10|\d) fps MJPG", w.text())
            for w in window.live.findChildren(QLabel)
        )
    )
    assert device.n_overlaps == 0


@pytest.mark.parametrize(
    "act", [MainWindow.close, lambda w: w.models.use(None), lambda w: press(w, "P")]
)
def test_a_learned_face_goes_only_with_the_users_leave(
    window, model, monkeypatch, answer, tmp_path, until, act
):
    learned = replace(model, card=replace(model.card, personal=True))
    buttons = QMessageBox.StandardButton
    replies = [buttons.Save, buttons.Cancel]
    monkeypatch.setattr(QMessageBox, "question", lambda *_: replies.pop())
    window.session.set_model(learned, None, saved=False)
    act(window)
    until(lambda: len(replies) == 1)
    assert window.isVisible() and window.session.model is learned
    assert window.live.learner.progress is None
    answer(tmp_path / "me.npz")
    act(window)
    until(lambda: not replies)
    assert load_model(tmp_path / "me.npz").card.personal
