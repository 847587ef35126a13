import cv2
import numpy as np
import pytest
from acting import drag, pixels, press
from generated import face_scene

from facefit.app.drawing.timeline import clock
from facefit.core.geometry.pose import Pose

RED = (0, 0, 255)


@pytest.fixture
def still(open_window, model, tmp_path):
    """The window on a face, in a picture whose corners are red."""
    frame = face_scene(model, Pose(320, 240, 190))[0]
    frame[:, :190] = frame[:, 450:] = RED
    cv2.imwrite(str(tmp_path / "a.png"), frame)
    return open_window(tmp_path / "a.png")


def red_columns(widget):
    return np.flatnonzero((pixels(widget)[..., :3] == RED).all(2).any(0)) / widget.width()


def test_the_picture_gets_most_of_the_window(window):
    video = window.live.video
    assert video.width() * video.height() > 0.6 * window.width() * window.height()


def test_each_view_shows_the_picture_only_on_its_own_side(still):
    video = still.live.video
    assert red_columns(video).max() > 0.8
    for key in "67":
        press(still, key)
        assert len(red_columns(video)) > 0 and red_columns(video).max() < 0.5
        assert pixels(video)[:, video.width() // 2 + 20 :, 2].max() > 150  # the model's face
    drag(video, (320, 100), (600, 100))
    assert 0.7 < red_columns(video).max() < still.live.player.wipe + 0.01 < 0.9
    press(still, "8")
    assert not len(red_columns(video)) and pixels(video)[..., 2].max() > 150


def test_each_effect_redraws_a_paused_frame_and_one_key_ends_them(still, tmp_path, answer, until):
    player, controls = still.live.player, still.live.panel.effects
    plain = player.result.rendering.patches[0].pixels
    answer(tmp_path / "a.png")
    for act in (
        lambda: controls.modes.slider.setValue(0),
        lambda: controls.caricature.slider.setValue(50),
        lambda: press(still, "W"),
        lambda: press(still, "D"),
        lambda: press(still, "Ctrl+3", "R", "W"),
    ):
        act()
        until(lambda: player.result.rendering.has_effect)
        assert not np.array_equal(player.result.rendering.patches[0].pixels, plain)
        assert still.live.isVisible()
        press(still, "X")
        until(lambda: not player.result.rendering.has_effect)


def test_a_photograph_without_a_face_is_named(still, tmp_path, answer, until):
    cv2.imwrite(str(tmp_path / "wall.png"), np.zeros((90, 90), np.uint8))
    answer(tmp_path / "wall.png")
    press(still, "D")
    until(lambda: "wall.png: nothing was found" in still.banner.words.text())
    assert still.session.effect.is_plain


def test_a_presentation_is_the_picture_alone_and_its_keys_work(still, until):
    press(still, "F11")
    until(lambda: still.live.video.size() == still.size() and still.isActiveWindow())
    press(still, "2", "M")
    assert still.session.preferences.method == "asm" and "mesh" in still.session.preferences.layers
    press(still, "Escape")
    until(lambda: still.live.panel.width() > 200 and still.menuBar().isVisible())


def test_the_output_window_has_the_view_and_no_badge(still):
    press(still, "F12")
    output = still.live.output
    assert output.isVisible() and output.isWindow()
    assert len(np.unique(pixels(output)[:40, :150].reshape(-1, 4), axis=0)) == 1
    assert red_columns(output).max() > 0.8
    still.close()
    assert not output.isVisible()


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0:00.0"), (59.96, "1:00.0"), (200.04, "3:20.0"), (3723.4, "1:02:03.4")],
)
def test_the_clock(seconds, text):
    assert clock(seconds) == text
