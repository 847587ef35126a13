from acting import pixels, press
from generated import face_scene
from listening import Receiver

from facefit.app.window.live.face_panel import SIDE_VIEW
from facefit.app.window.live.sending import AxesDialog
from facefit.core import Tracker
from facefit.core.geometry.pose import Pose


def test_nothing_is_sent_until_asked_and_a_sign_shows_while_it_is(window, until, clip):
    controls = window.live.sending_controls
    assert {field.text().split(":")[0] for field in controls.addresses.values()} == {"127.0.0.1"}
    with Receiver() as game:
        controls.addresses["opentrack"].setText(game.address)
        assert not window.sending_sign.text() and not window.live.player.pipeline.writers
        press(window, "Ctrl+T")
        until(lambda: len(game.datagrams) > 3)
        assert "Sending" in window.sending_sign.text() and game.poses[:, 3].any()

        dialog = AxesDialog(window, window.session)
        dialog.sliders["yaw"].slider.setValue(0)
        until(lambda: game.poses[-1, 3] == 0 and game.poses[-1, 4])

        window.play(clip)
        until(lambda: not window.sending_sign.text() and not game.poses[-1].any())


def test_a_bad_address_is_named(window):
    window.live.sending_controls.addresses["vmc"].setText("a:b")
    press(window, "Ctrl+Shift+T")
    assert window.banner.isVisible() and not window.sending_sign.text()


def test_bars_show_the_expression_and_one_key_makes_it_neutral(window, until):
    player, bars = window.live.player, window.live.face_panel.bars
    press(window, "A")
    until(lambda: max(bars.amounts.values(), default=0) > 0.3)
    player.source.paused = True
    player.source.seek(92)
    until(lambda: player.result.frame.index == 92)
    press(window, "Z")
    until(lambda: player.result.neutral and max(bars.amounts.values()) < 0.05)
    for key in "OE":
        before = pixels(window.live.video)
        press(window, key)
        until(lambda before=before: (pixels(window.live.video) != before).any())


def test_the_side_view_has_room_for_the_whole_head(model):
    (face,) = Tracker(model).update(face_scene(model, Pose(320, 240, 150))[0], 0)
    vertices = model.head_fitter.vertices(face.head_weights) @ face.measures["head_fit"].rotation.T
    x, y, width, height = SIDE_VIEW
    assert x < vertices[:, 2].min() and vertices[:, 2].max() < x + width
    assert y < vertices[:, 1].min() and vertices[:, 1].max() < y + height
