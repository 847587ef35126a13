import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from facefit.app.window.main_window import MainWindow
from facefit.app.window.preferences import load_preferences


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


@pytest.fixture
def open_window(qtbot, until, model, monkeypatch):
    """Open the real window on a source. With no source, it finds no camera."""
    windows = []
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)
    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_: (25.0, True))
    monkeypatch.setattr("facefit.app.window.main_window.list_cameras", dict)

    def open_(source=None, using=model):
        window = MainWindow(load_preferences()[0])
        windows.append(window)
        qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        window.begin(using, None, source and str(source))
        until(
            lambda: (
                window.ready
                and window.live.player.result
                and window.live.player.result.faces
                and window.isActiveWindow()
            )
        )
        return window

    yield open_
    for window in windows:
        window.close_unasked()


@pytest.fixture
def window(open_window):
    return open_window("demo")


@pytest.fixture
def answer(monkeypatch):
    """Set what the next file dialogs return."""

    def set_answer(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return set_answer
