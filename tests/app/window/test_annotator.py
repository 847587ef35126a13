from itertools import pairwise

import cv2
import numpy as np
import pytest
from acting import click, drag, drop, press
from generated import error, face_scene, kite
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.scheme_file import find_scheme, read_scheme
from facefit.core.geometry.pose import Pose
from facefit.core.model.scheme import Scheme


@pytest.fixture
def annotate(window, until):
    def open_folder(folder):
        before = window.annotator.document
        press(window, "Ctrl+4")
        drop(window, folder)
        until(lambda: window.annotator.document is not before and window.annotator.page)
        return window.annotator

    return open_folder


def test_a_proposal_is_pinned_refitted_undone_and_saved(window, annotate, model, tmp_path, until):
    frame, (truth,) = face_scene(model, Pose(320, 240, 220))
    cv2.imwrite(str(tmp_path / "a.png"), frame)
    annotator = annotate(tmp_path)
    until(lambda: len(annotator.page.marks.points))
    proposed = annotator.page.marks.points
    assert error(model, proposed, truth) < 3 and len(list(tmp_path.iterdir())) == 1

    drag(annotator.view, proposed[8], proposed[8] + (0, 20))
    moves = annotator.page.marks.points - proposed
    assert moves[8] == pytest.approx((0, 20), abs=1) and moves[7, 1] > 10 > abs(moves[27, 1])
    drag(annotator.view, proposed[0] + moves[0], proposed[0] - (15, 0))
    assert annotator.page.marks.points[8] == pytest.approx(proposed[8] + moves[8])
    press(window, "Ctrl+Z", "Ctrl+Z")
    assert annotator.page.marks.points is proposed
    press(window, "Ctrl+Shift+Z", "Return")
    assert np.allclose(
        read_dataset([tmp_path]).annotations[0].points(), proposed + moves, atol=1e-3
    )


def test_a_new_scheme_is_placed_from_nothing_and_a_draft_survives(
    window, annotate, tmp_path, until
):
    for seed in range(2):
        cv2.imwrite(str(tmp_path / f"{seed}.png"), kite(seed)[0])
    annotator, truth = annotate(tmp_path), kite(0)[1]
    for point in truth[:4]:
        click(annotator.view, point)
    annotate(tmp_path)
    for point in truth[4:]:
        click(annotator.view, point)
    press(window, "Return")
    until(
        lambda: (
            annotator.page
            and annotator.page.image.name == "1.png"
            and len(annotator.page.marks.points) == 10
        )
    )
    (saved,) = read_dataset([tmp_path]).annotations
    assert np.abs(saved.points() - truth).max() < 0.5


def test_an_edit_stands_in_for_the_original_which_is_untouched(window, annotate, kites):
    original, annotator = (kites / "kite00.pts").read_bytes(), annotate(kites)
    press(window, "]", "Shift+Right")
    dataset = read_dataset([kites])
    (edit,) = (item for item in dataset.annotations if item.image.name == "kite00.png")
    assert (kites / "kite00.pts").read_bytes() == original and len(dataset.annotations) == 15
    assert np.flatnonzero(np.abs(edit.points() - kite(0)[1]).ravel() > 0.01).tolist() == [0]
    assert annotator.page.marks.finished


def test_the_live_frame_is_added_only_when_asked(window, annotate, kites, until):
    annotator, shown = annotate(kites), window.live.player.result.frame.image
    press(window, "A")
    assert np.array_equal(cv2.imread(str(annotator.document.pages[-1].image)), shown)


def test_training_is_cancelled_or_used_at_once_while_the_window_stays_live(
    window, annotate, kites, tmp_path, until, answer
):
    training, target = annotate(kites).training, tmp_path / "kites.npz"
    answer(target)
    press(window, "Ctrl+T")
    until(lambda: "Used 15 of 15" in training.log.toPlainText())
    press(window, "Ctrl+T")
    assert not training.task.running and not target.exists()

    frames = []
    window.live.player.advanced.connect(lambda _: frames.append(training.task.running))
    training.train(kites, target, 0.2)
    until(lambda: window.session.model.card.name == "kites")
    assert sum(frames) > 10
    until(lambda: window.live.player.result and window.live.player.result.faces)
    assert len(window.live.player.result.faces[0].points) == 10

    errors, annotator = training.errors, window.annotator
    until(lambda: errors.gallery.count() > 5)
    assert "Mean error" in errors.headline.text() and "trial model" in errors.method.text()
    assert len(errors.charts[1].chart.series[0].y) == 10
    worst = errors.gallery.item(1).data(Qt.ItemDataRole.AccessibleTextRole)
    errors.gallery.itemClicked.emit(errors.gallery.item(1))
    until(lambda: annotator.page and annotator.page.image.name == worst)

    window.tabs.setCurrentIndex(2)
    until(lambda: window.explorer.classes.caption.text() == "kites: 15 objects")


def test_a_cleared_picture_leaves_the_training_set_until_it_is_undone(window, annotate, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), kite(0)[0])
    annotator = annotate(tmp_path)
    for point in kite(0)[1]:
        click(annotator.view, point)
    for key, count in (("Return", 1), ("C", 0), ("Ctrl+Z", 1)):
        press(window, key)
        assert len(list(tmp_path.rglob("*.pts"))) == count


def test_proposals_come_to_look_at_the_picture_and_dragging_moves_the_others(
    window, annotate, kites, until
):
    for file in sorted(kites.glob("*.pts"))[5:]:
        file.unlink()
    annotator = annotate(kites)
    annotator.list.setCurrentRow(9)
    until(
        lambda: (
            annotator.page
            and annotator.page.image.name == "kite09.png"
            and len(annotator.page.marks.points)
        )
    )
    before = annotator.page.marks
    moves = annotator.assistant.pin(before, 2, before.points[2] + 15).points - before.points
    assert np.abs(moves[[1, 3]]).max() > 2

    until(lambda: annotator.assistant.proposer and annotator.page.marks is not before)
    proposer = annotator.assistant.proposer
    assert (
        error(proposer.model, annotator.page.marks.points, kite(9)[1])
        < 3
        < error(proposer.model, before.points, kite(9)[1])
    )
    press(window, "Return")
    others = {
        path: value for path, value in proposer.confidences.items() if path.name != "kite09.png"
    }
    until(lambda: annotator.page and annotator.page.image == min(others, key=others.get))


def test_points_are_named_joined_paired_and_hidden(window, annotate, kites, until):
    annotator, points = annotate(kites), kite(0)[1]
    assert len([b for b in annotator.findChildren(QPushButton, "primary") if b.isVisible()]) == 1
    until(lambda: annotator.reference.home and not annotator.list.item(0).icon().isNull())
    for key, pair in (("J", (0, 5)), ("M", (1, 9))):
        press(window, key)
        for point in pair:
            click(annotator.view, points[point])
    press(window, "M")
    click(annotator.view, points[3])
    QTest.keyClicks(annotator.scheme_panel.name, "<b>wing")
    annotator.view.setFocus()
    press(window, "H")
    scheme = read_scheme(find_scheme([kites]), Scheme(10))
    edges = {frozenset(edge) for contour in scheme.contours for edge in pairwise(contour)}
    assert {0, 5} in edges and scheme.mirror_pairs == ((1, 9),) and scheme.name_of(3) == "<b>wing"
    (edit,) = (item for item in read_dataset([kites]).annotations if item.is_edit)
    assert np.flatnonzero(np.isnan(edit.points()[:, 0])).tolist() == [3]
