"""Seeded random actions while the window tracks, records and trains. Any exception fails."""

import os
import random
import shutil

import cv2
import pytest
from acting import LEFT, drop
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QFileDialog,
    QMenu,
    QSlider,
    QTabBar,
)

from facefit.app.window.canvas import Canvas

N_ACTIONS = 400


@pytest.mark.parametrize("seed", range(int(os.environ.get("FACEFIT_TEST_SEEDS", "3"))))
def test_any_sequence_of_actions(
    window, seed, kites, clip, kite_model_path, tmp_path, monkeypatch, qtbot, until
):
    rng = random.Random(seed)
    (tmp_path / "bad.png").write_text("no")
    cv2.imwrite(str(tmp_path / "dot.png"), cv2.imread(str(kites / "kite00.png"))[:1, :1])
    files = [
        shutil.copy(clip, tmp_path),
        shutil.copy(kite_model_path, tmp_path),
        kites / "kite01.png",
        *(tmp_path / n for n in ("bad.png", "dot.png", "gone")),
    ]
    originals = {path: path.read_bytes() for path in kites.iterdir()}
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(rng.choice(["", *files])), "")
    )
    monkeypatch.setattr(
        QFileDialog,
        "getExistingDirectory",
        lambda *_: str(rng.choice(["", kites, kites, tmp_path])),
    )
    monkeypatch.setattr(
        QFileDialog,
        "getSaveFileName",
        lambda *a: (str(tmp_path / f"out{rng.randrange(10**6)}{a[3][1:]}"), ""),
    )

    def visible(kind):
        return [
            widget
            for widget in window.findChildren(kind)
            if widget.isVisible() and widget.isEnabled()
        ]

    def use_mouse(canvas):
        ends = [
            QPoint(rng.randint(1, canvas.width()), rng.randint(1, canvas.height()))
            for _ in range(2)
        ]
        which, end = rng.choice([LEFT, LEFT, Qt.MouseButton.RightButton]), rng.choice(ends)
        QTest.mousePress(canvas, which, pos=ends[0])
        QTest.mouseMove(canvas, end)
        qtbot.wait(rng.choice([0, 10]))
        QTest.mouseRelease(canvas, which, pos=end)
        QTest.keyClick(
            canvas,
            rng.choice([Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Plus, Qt.Key.Key_Minus]),
        )

    def choose(box):
        box.setCurrentIndex(rng.randrange(box.count()))
        box.activated.emit(box.currentIndex())

    def use_menu(menu):
        menu.aboutToShow.emit()
        if entries := [entry for entry in menu.actions() if "Quit" not in entry.text()]:
            rng.choice(entries).trigger()

    for _ in range(N_ACTIONS):
        targets, act = rng.choices(
            [
                (visible(QAbstractButton), QAbstractButton.click),
                (visible(QSlider), lambda s: s.setValue(rng.randint(s.minimum(), s.maximum()))),
                (visible(Canvas), use_mouse),
                (visible(QComboBox), choose),
                (visible(QTabBar), lambda bar: bar.setCurrentIndex(rng.randrange(bar.count()))),
                (
                    [s for s in window.findChildren(QShortcut) if s.parent().isVisible()],
                    lambda s: s.activated.emit(),
                ),
                (window.menuBar().findChildren(QMenu), use_menu),
                ([*files, kites], lambda path: drop(window, path)),
            ],
            [8, 3, 4, 2, 3, 4, 2, 1],
        )[0]
        if targets:
            act(rng.choice(targets))
        qtbot.wait(rng.choice([1, 1, 5, 40]))
        for dialog in window.findChildren(QDialog):
            dialog.close()

    window.models.use(None)
    window.play("demo")
    until(
        lambda: (
            (result := window.live.player.result)
            and result.faces
            and len(result.faces[0].points) == 68
        )
    )
    window.close()
    assert all(path.read_bytes() == content for path, content in originals.items())
    for path in tmp_path.glob("out*.csv"):
        assert len({line.count(",") for line in path.read_text().splitlines()}) <= 1
