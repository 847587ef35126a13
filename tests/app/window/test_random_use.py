"""Seeded random actions while the window tracks, records and trains. Any exception fails.

Which controls are on offer depends on timing, so a seed alone does not repeat a run. Each run
writes its actions to a file, and FACEFIT_TEST_REPLAY=FILE takes the same actions again, waiting
for each control to come.
"""

import json
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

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
REPLAY = os.environ.get("FACEFIT_TEST_REPLAY")
N_SEEDS = 1 if REPLAY else int(os.environ.get("FACEFIT_TEST_SEEDS", "2"))


def name_of(target):
    """The same in every run: a file's name, or the place of a control in its workspace."""
    if isinstance(target, Path):
        return target.name
    kind, parent = type(target), target.parent()
    if parent is None:
        return ""
    number = [child for child in parent.children() if type(child) is kind].index(target)
    return f"{name_of(parent)}/{kind.__name__}{number}"


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_any_sequence_of_actions(
    window, seed, kites, clip, kite_model_path, tmp_path, monkeypatch, qtbot, until
):
    rng, log = random.Random(), tmp_path / "actions.jsonl"
    print(f"To take these actions again, set FACEFIT_TEST_REPLAY={log}")
    (tmp_path / "bad.png").write_text("no")
    cv2.imwrite(str(tmp_path / "dot.png"), cv2.imread(str(kites / "kite00.png"))[:1, :1])
    files = [
        Path(shutil.copy(clip, tmp_path)),
        Path(shutil.copy(kite_model_path, tmp_path)),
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

    def shortcuts():
        return [s for s in window.findChildren(QShortcut) if s.parent().isVisible()]

    kinds = {  # each has a weight, its targets, and what is done to one
        "click": (8, lambda: visible(QAbstractButton), QAbstractButton.click),
        "slide": (
            3,
            lambda: visible(QSlider),
            lambda s: s.setValue(rng.randint(s.minimum(), s.maximum())),
        ),
        "mouse": (4, lambda: visible(Canvas), use_mouse),
        "choose": (2, lambda: visible(QComboBox), choose),
        "tab": (
            3,
            lambda: visible(QTabBar),
            lambda bar: bar.setCurrentIndex(rng.randrange(bar.count())),
        ),
        "key": (4, shortcuts, lambda s: s.activated.emit()),
        "menu": (2, lambda: window.menuBar().findChildren(QMenu), use_menu),
        "drop": (1, lambda: [*files, kites], lambda path: drop(window, path)),
    }

    def new_actions():
        planner = random.Random(seed)
        for kind in planner.choices(list(kinds), [k[0] for k in kinds.values()], k=N_ACTIONS):
            if targets := kinds[kind][1]():
                yield kind, planner.choice(targets), planner.randrange(10**9)

    def recorded_actions():
        for kind, name, action_seed in map(json.loads, Path(REPLAY).read_text().splitlines()):

            def named(kind=kind, name=name):
                return [target for target in kinds[kind][1]() if name_of(target) == name]

            with suppress(qtbot.TimeoutError):
                qtbot.waitUntil(lambda: bool(named()), timeout=5000)
            if not named():
                print(f"This run never offered {name}")
            yield from ((kind, target, action_seed) for target in named())

    for kind, target, action_seed in recorded_actions() if REPLAY else new_actions():
        with log.open("a") as file:
            print(json.dumps([kind, name_of(target), action_seed]), file=file)
        rng.seed(action_seed)
        kinds[kind][2](target)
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
