import cv2
import numpy as np
import pytest
from acting import click, drag, drop, pixels, press
from generated import error, face_scene
from PySide6.QtCore import QVariantAnimation
from stand_in import Device

from facefit.app.window.inspector.basin_panel import BasinPanel
from facefit.app.window.inspector.fit_view import HANDLE
from facefit.app.window.inspector.response_panel import ResponsePanel
from facefit.app.window.inspector.warp_panel import IMAGE, WarpPanel
from facefit.core.datasets.formats import pts
from facefit.core.fitting.methods import Method
from facefit.core.geometry.pose import Pose
from facefit.core.inspection.lessons import LESSONS


def test_a_frozen_frame_has_the_points_that_the_tracker_got(window):
    result = window.live.player.result
    press(window, "I")
    assert window.pages.currentWidget() is window.inspector
    assert np.array_equal(window.inspector.state.inspection.fit.points, result.attempt.fit.points)


def test_after_a_loss_the_frame_that_lost_it_can_be_inspected(
    open_window, model, monkeypatch, until
):
    device = Device(monkeypatch, face_scene(model, Pose(320, 240, 150))[0])
    window = open_window("77")
    device.picture = face_scene(model)[0]
    until(lambda: window.live.player.result.state == "lost")
    press(window, "I", "L")
    inspector = window.inspector
    assert "lost" in inspector.state.inspection.scene.title
    assert inspector.state.inspection.measures["confidence"][-1] < 0.5
    inspector.history.slider.setValue(int(inspector.history.value) + 1)
    assert inspector.state.inspection.measures["confidence"][-1] > 0.9


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("which", ["model", "kite_model"])
def test_every_tab_shows_every_method_of_any_model(open_window, request, which, method, qtbot):
    window = open_window("demo", request.getfixturevalue(which))
    press(window, "Ctrl+2", "]")
    inspector = window.inspector
    inspector.state.refit(method=method)
    for index in (0, 2):
        inspector.state.go_to(index)
        for _ in range(inspector.tabs.count()):
            press(window, "T")
            assert len(np.unique(pixels(inspector.tabs.currentWidget()))) > 50


def test_stepping_playing_picking_and_dragging(window, until):
    press(window, "Ctrl+2")
    state, view = window.inspector.state, window.inspector.view
    last, start = state.index, state.inspection.scene.start
    press(window, ",", ",", ".")
    assert state.index == last - 1
    press(window, "K")
    until(lambda: state.index == last)
    click(view, state.inspection.fit.points[8])
    assert state.picked == 8

    drag(view, (start.x, start.y), (start.x + 20, start.y - 10))
    moved = state.inspection.scene.start
    assert (moved.x, moved.y, moved.scale) == pytest.approx(
        (start.x + 20, start.y - 10, start.scale), abs=1
    )
    handle = np.array([HANDLE.real, HANDLE.imag])
    drag(view, moved.apply(handle), moved.after(Pose(scale=0.8, angle=0.3)).apply(handle))
    turned = state.inspection.steps[0].fit.pose
    assert (turned.scale / start.scale, turned.angle - start.angle) == pytest.approx(
        (0.8, 0.3), abs=0.02
    )
    press(window, "R", "Right")
    assert state.inspection.scene.start.x == pytest.approx(start.x + 0.03 * start.scale)


def test_pointing_at_a_pixel_gives_its_weights(window):
    press(window, "Ctrl+2", "T", "T", "T")
    panel, inspection = window.inspector.findChild(WarpPanel), window.inspector.state.inspection
    corners = inspection.model.appearance.texture.mesh.triangles[40]
    panel.point_at(IMAGE, np.array([0.2, 0.3, 0.5]) @ inspection.fit.points[corners])
    assert (
        "Triangle 40" in panel.readout.text() and "α 0.20  β 0.30  γ 0.50" in panel.readout.text()
    )


def test_the_basin_can_be_cancelled_and_completed(window, until, qtbot):
    press(window, "Ctrl+2", *"TTTTTT", "B")
    panel = window.inspector.findChild(BasinPanel)
    qtbot.wait(300)
    assert len(panel.rows) < 21
    press(window, "B")
    until(lambda: len(panel.rows) == 21)
    assert panel.rows[10][10] < 0.05


def test_a_picture_brings_its_annotation_and_exports_never_overwrite(
    window, model, tmp_path, until, answer
):
    frame, (truth,) = face_scene(model, Pose(320, 240, 150))
    cv2.imwrite(str(tmp_path / "a.png"), frame)
    (tmp_path / "a.pts").write_text(pts.dumps(truth))
    press(window, "Ctrl+2")
    drop(window, tmp_path / "a.png")
    state = window.inspector.state
    until(lambda: state.inspection.scene.title == "a.png")
    assert state.inspection.measures["error"][-1] == pytest.approx(
        error(model, state.inspection.fit.points, truth), abs=0.01
    )
    answer(tmp_path / "out")
    for number in (1, 2):
        press(window, "E")
        until(lambda number=number: f"aam-{number}" in window.message.text())
    assert len(list((tmp_path / "out").iterdir())) == 6


def test_the_predictions_axis_is_in_the_unit_that_it_names(window):
    press(window, "Ctrl+2", *"TTTT")
    view = window.inspector.findChild(ResponsePanel).view
    pixels(view)
    window.session.update(theme="light")
    axis = view.getAxis("bottom")
    assert axis.tickStrings([0.2], axis.autoSIPrefixScale * axis.scale, 0.1) == ["0.2"]


def test_each_lesson_plays_on_the_demo_and_earns_its_verdict(window, until):
    press(window, "Ctrl+2")
    inspector = window.inspector
    for key, lesson in enumerate(LESSONS, 1):
        before = inspector.state.inspection
        press(window, str(key))
        until(lambda before=before: inspector.state.inspection is not before)
        assert inspector.state.index < inspector.state.inspection.last
        until(lambda lesson=lesson: inspector.verdict.kind.text() == lesson.shows)
    assert inspector.tabs.tabText(inspector.tabs.currentIndex()) == "Compare"


def test_the_models_face_is_drawn_where_the_step_is(window):
    press(window, "Ctrl+2")
    state, view = window.inspector.state, window.inspector.view
    state.move_start(state.original_start.after(Pose(0.4, 0.3)))
    state.go_to(0)
    view.findChild(QVariantAnimation).stop()
    x, y = view.viewport.to_surface(state.inspection.steps[0].fit.points[[12, 54]].mean(0))
    cheek = np.s_[round(y) - 4 : round(y) + 4, round(x) - 4 : round(x) + 4, 2]
    drawn = pixels(view)[cheek].mean()
    press(window, "M")
    assert drawn > pixels(view)[cheek].mean() + 50


def test_no_panel_paints_one_models_evidence_with_another_model(window, kite_model, qtbot):
    press(window, "I")
    qtbot.wait(100)
    window.session.set_model(kite_model, None)
    with qtbot.captureExceptions() as errors:
        window.inspector.grab()
    assert not errors
