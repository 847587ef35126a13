import shutil

import numpy as np
import pandas as pd
import pytest
from acting import LEFT, click, drag, pixels, press, spot
from generated import face_scene, write_video
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from facefit.core import track
from facefit.core.datasets.annotations import read_dataset
from facefit.core.geometry.pose import Pose

VERMILION = (0, 94, 213)


@pytest.fixture
def gap(model, tmp_path):
    """Two seconds of a face, which is away from frame 30 to 44."""
    face, empty = face_scene(model, Pose(320, 240, 170))[0], face_scene(model)[0]
    return write_video(tmp_path / "gap.mp4", [face] * 30 + [empty] * 15 + [face] * 15)


@pytest.fixture
def go(until):
    def go_to(window, index):
        until(lambda: window.live.review.is_whole)
        player = window.live.player
        before = player.result
        player.seek(index, pause=True)
        until(lambda: player.result is not before and player.result.frame.index == index)

    return go_to


def test_a_loss_stands_out_and_a_key_goes_to_it(open_window, gap, go, until):
    window = open_window(gap)
    go(window, 3)
    timeline = window.live.review_bar.timeline
    red = np.flatnonzero((pixels(timeline)[10, :, :3] == VERMILION).all(1))
    assert (red[[0, -1]] - 74) / (timeline.width() - 74) == pytest.approx([0.5, 0.75], abs=0.01)
    press(window, "J")
    until(lambda: window.live.player.result.frame.index == 30)
    assert timeline.selection == (30, 44)
    press(window, "Q", "PgUp")
    assert timeline.span == (15, 45)
    until(
        lambda: all(view.chart.x_range == (0.5, 1.5) for view in window.live._plots.views.values())
    )
    QTest.mouseClick(timeline, LEFT, pos=QPoint(74 + (timeline.width() - 74) // 4, 9))
    until(lambda: window.live.player.result.frame.index == 22)


def test_a_frame_opens_in_inspect_from_the_start_that_it_had(open_window, clip, go):
    window = open_window(clip)
    window.session.update(smoothing=0.0)
    go(window, 17)
    shown = window.live.player.result.faces[0].points
    press(window, "I")
    assert window.inspector.state.inspection.fit.points == pytest.approx(shown, abs=0.0051)


def test_dragged_points_are_saved_undone_and_added_to_a_set(
    open_window, gap, go, until, answer, tmp_path
):
    window = open_window(gap)
    live, saved = window.live, tmp_path / "gap.mp4.corrections.json"
    go(window, 10)
    chin = live.player.result.faces[0].points[8]
    press(window, "U")
    drag(live.video, chin, chin + np.array([0, 15]))
    go(window, 10)
    (face,) = live.player.result.faces
    assert face.corrected and face.points[8] - chin == pytest.approx((0, 15), abs=1)
    until(saved.exists)

    answer(tmp_path / "set")
    press(window, "Y")
    until(lambda: "with its points" in window.message.text())
    (item,) = read_dataset([tmp_path / "set"]).annotations
    assert item.points() == pytest.approx(face.points, abs=0.01)

    press(window, "Ctrl+Z")
    go(window, 10)
    assert not live.player.result.faces[0].corrected
    until(lambda: not saved.exists())


def test_the_seated_man_and_an_exclusion_survive_a_restart_and_reach_both_exports(
    open_window, data, tmp_path, go, until, answer, facefit
):
    video = shutil.copy(data / "videos/three-people.avi", tmp_path)
    window = open_window(video)
    go(window, 400)
    click(window.live.video, (400, 240))
    until(lambda: window.live.review.corrections.subject)
    timeline, shift = window.live.review_bar.timeline, Qt.KeyboardModifier.ShiftModifier
    QTest.mouseClick(timeline, LEFT, shift, QPoint(300, 9))
    timeline.select(200, 249)
    press(window, "Delete")
    window.close()

    window = open_window(video)
    go(window, 600)
    shown = window.live.player.result.faces[0].points
    answer(tmp_path / "window.csv")
    press(window, "Ctrl+E")
    facefit("track", video, "--csv", "command.csv")
    until(lambda: "Wrote 702 frames" in window.message.text())
    assert (tmp_path / "window.csv").read_bytes() == (tmp_path / "command.csv").read_bytes()
    pd.testing.assert_frame_equal(track(video).to_pandas(), pd.read_csv(tmp_path / "window.csv"))
    rows = np.genfromtxt(tmp_path / "window.csv", delimiter=",", names=True)
    assert np.flatnonzero(rows["excluded"]).tolist() == list(range(200, 250))
    assert shown[30] == pytest.approx((rows["x_30"][600], rows["y_30"][600]), abs=0.006)
    rows = rows[rows["success"] == 1]
    assert len(rows) > 550 and set(rows["face_id"]) == {0}
    assert (rows["y_8"] - rows["y_27"]).min() > 70 and rows["y_30"].min() > 190  # he sits in front


def test_corrections_for_another_video_are_refused_by_name(open_window, gap, clip, go, until):
    window = open_window(gap)
    go(window, 0)
    press(window, "Z")
    window.close()
    shutil.copy(clip, gap)
    window = open_window(gap)
    until(lambda: window.live.review.is_whole)
    assert window.banner.isVisible() and not window.live.review.corrections


def test_a_folder_is_tracked_and_a_row_opens_for_review(
    window, gap, clip, tmp_path, until, monkeypatch
):
    shutil.copy(clip, tmp_path)
    folders = iter([tmp_path, tmp_path / "out"])
    monkeypatch.setattr(window.session, "ask_folder", lambda *_: next(folders))
    press(window, "Ctrl+B")
    until(lambda: "Wrote" in window.study.status.text())
    (row,) = window.study.table.findItems("gap.mp4", Qt.MatchFlag.MatchExactly)
    assert (
        row.text(3) == "75%"
        and "loss,0,1.000,0.500,31,45" in (tmp_path / "out/gap.events.csv").read_text()
    )
    window.study.table.itemActivated.emit(row, 0)
    until(lambda: window.live.player.spec.text == str(gap) and window.live.review.is_whole)


def test_dragged_points_are_saved_under_the_id_of_their_face(open_window, model, tmp_path, go):
    scene = face_scene(model, Pose(150, 240, 170), Pose(470, 240, 120))[0]
    window = open_window(write_video(tmp_path / "pair.mp4", [scene] * 12))
    window.session.update(max_faces=2)
    go(window, 5)
    live = window.live
    before = {face.id: face.points[8] for face in live.player.result.faces}
    press(window, "U")
    for face_id in (1, 0):
        drag(live.video, before[face_id], before[face_id] + (0, 12))
        go(window, 5)
    assert [restart.face for restart in live.review.corrections.restarts] == [1, 0]
    for face in live.player.result.faces:
        assert face.corrected and face.points[8] - before[face.id] == pytest.approx((0, 12), abs=1)


def test_the_model_can_change_while_points_are_dragged(
    open_window, gap, go, until, kite_model_path
):
    window = open_window(gap)
    go(window, 10)
    live, chin = window.live, window.live.player.result.faces[0].points[8]
    pipeline = live.player.pipeline
    press(window, "U")
    drag(live.video, chin, chin + np.array([0, 15]))
    go(window, 10)
    QTest.mousePress(live.video, LEFT, pos=spot(live.video, chin + np.array([0, 15])))
    QTest.mouseMove(live.video, spot(live.video, chin))
    window.models.use(kite_model_path)
    until(lambda: live.player.result and live.player.result.model.shape.n_points == 10)
    QTest.mouseRelease(live.video, LEFT, pos=spot(live.video, chin))
    go(window, 11)
    assert live.player.pipeline is pipeline and pipeline.error is None
