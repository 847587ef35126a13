"""The menu bar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QInputDialog,
    QMainWindow,
    QMenu,
    QMenuBar,
    QTabBar,
    QWidget,
)

from ...core.media.capture import list_cameras
from ...core.media.opening import DEMO
from ...core.media.sources import SourceKind
from ...core.support.limits import MAX_RATE
from ..describe import describe_model
from .controls import column, label, scrolling
from .live.player import Player
from .live.recorder import CSV, VIDEO
from .live.workspace import LiveWorkspace
from .preferences import THEMES
from .session import Session

_CAMERA_SIZES = ((640, 480), (1280, 720), (1920, 1080), (3840, 2160))
_CAMERA_RATES = (15, 30, 60)
_VIEW_KEYS = {"+  −  0": "Zoom in, out, and back", "Ctrl+arrows": "Pan", "Tab": "Reach any control"}


class MenuActions(NamedTuple):
    """What the menus ask of the window that holds them."""

    play: Callable[..., None]
    """Plays a source. A second argument is the rate of a folder of frames."""
    track_folder: Callable[[], None]
    use_model: Callable[[Path | None], None]
    save_model: Callable[[], None]
    toggle_presenting: Callable[[], None]
    workspace: Callable[[], QWidget | None]
    """The one on show."""


def _add(
    menu: QMenu,
    text: str,
    action: Callable[[], object],
    key: str = "",
    *,
    checked: bool | None = None,
) -> QAction:
    entry = menu.addAction(text)
    entry.setShortcut(QKeySequence(key))
    entry.setCheckable(checked is not None)
    entry.setChecked(bool(checked))
    entry.triggered.connect(lambda: action())
    return entry


def _add_refilled(parent: QMenu | QMenuBar, title: str, fill: Callable[[QMenu], None]) -> None:
    """Add a menu that is filled each time that it opens."""
    menu = QMenu(title, parent)
    parent.addMenu(menu)

    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)


def build_menus(
    window: QMainWindow, session: Session, live: LiveWorkspace, tabs: QTabBar, actions: MenuActions
) -> None:
    """Add every menu."""
    bar, recorder = window.menuBar(), live.recorder

    def ask(path: Path | None, then: Callable[[Path], object]) -> None:
        if path is not None:
            then(path)

    def play_frames(folder: Path) -> None:
        rate, given = QInputDialog.getDouble(
            window, "Frames as a video", "Frames a second:", 30, 0.01, MAX_RATE, 2
        )
        if given:
            actions.play(folder, rate)

    menu = bar.addMenu("&File")
    _add(
        menu,
        "&Open video or picture…",
        lambda: ask(session.ask_open(window, "Open", ""), actions.play),
        "Ctrl+O",
    )
    _add(
        menu,
        "Open &folder of pictures…",
        lambda: ask(session.ask_folder(window, "Open"), actions.play),
        "Ctrl+Shift+O",
    )
    _add(
        menu,
        "Open folder of f&rames as a video…",
        lambda: ask(session.ask_folder(window, "Open"), play_frames),
    )
    _add(menu, "Play the &demo", lambda: actions.play(DEMO), "Ctrl+D")
    menu.addSeparator()
    _add(menu, "Export every frame as &CSV…", partial(recorder.export, CSV), "Ctrl+E")
    _add(menu, "Export every frame as &video…", partial(recorder.export, VIDEO), "Ctrl+Shift+E")
    _add(menu, "&Track a folder of videos…", actions.track_folder, "Ctrl+B")
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")

    _add_refilled(bar, "&Camera", partial(_fill_cameras, session, live.player, actions))

    menu = bar.addMenu("&Model")
    _add(
        menu,
        "&Open model…",
        lambda: ask(session.ask_open(window, "Open a model", "*.npz"), actions.use_model),
        "Ctrl+M",
    )
    _add(menu, "Use the shipped &face model", lambda: actions.use_model(None))
    _add(
        menu,
        "&Save model as…",
        actions.save_model,
        "Ctrl+S",
    )
    _add(
        menu,
        "&About this model",
        lambda: _show_table(window, "This model", describe_model(session.model)),
    )

    menu = bar.addMenu("&View")
    for index in range(tabs.count()):
        _add(
            menu,
            tabs.tabText(index),
            partial(tabs.setCurrentIndex, index),
            f"Ctrl+{index + 1}",
        )
    menu.addSeparator()
    _add(menu, "&Presentation", actions.toggle_presenting, "F11")
    _add(menu, "Clean &output window", live.output.show, "F12")
    _add_refilled(menu, "&Theme", partial(_fill_themes, session))

    _add(
        bar.addMenu("&Help"),
        "&Keys in this workspace",
        lambda: _show_keys(window, actions.workspace() or window),
        "F1",
    )
    for top in bar.findChildren(QMenu):  # so that the keys work while the bar is hidden
        window.addActions([entry for entry in top.actions() if not entry.shortcut().isEmpty()])


def _fill_cameras(session: Session, player: Player, actions: MenuActions, menu: QMenu) -> None:
    def choose(**changes: object) -> None:
        session.update(**changes)
        if "camera" in changes or player.kind == SourceKind.CAMERA:
            actions.play(
                str(session.preferences.camera) if "camera" in changes else player.spec.text
            )

    cameras, chosen = list_cameras(), session.preferences
    for index, name in cameras.items():
        _add(
            menu,
            name.replace("&", "&&"),
            partial(choose, camera=index),
            checked=player.spec.camera == index,
        )
    if not cameras:
        menu.addAction("No camera was found").setEnabled(False)
    menu.addSeparator()
    for size in _CAMERA_SIZES:
        _add(
            menu,
            f"{size[0]} × {size[1]}",
            partial(choose, camera_size=size),
            checked=size == chosen.camera_size,
        )
    menu.addSeparator()
    for rate in _CAMERA_RATES:
        _add(
            menu,
            f"{rate} fps",
            partial(choose, camera_rate=rate),
            checked=rate == chosen.camera_rate,
        )


def _fill_themes(session: Session, menu: QMenu) -> None:
    for theme in THEMES:
        _add(
            menu,
            theme.capitalize(),
            partial(session.update, theme=theme),
            checked=theme == session.preferences.theme,
        )


def _show_keys(window: QWidget, workspace: QWidget) -> None:
    keys = workspace.findChildren(QShortcut)
    native = QKeySequence.SequenceFormat.NativeText
    _show_table(
        window, "Keys", {key.key().toString(native): key.objectName() for key in keys} | _VIEW_KEYS
    )


def _show_table(parent: QWidget, title: str, rows: dict[str, str]) -> None:
    form = QFormLayout()
    form.setHorizontalSpacing(18)
    for name, value in rows.items():
        form.addRow(label(name, "note"), label(value, wrap=len(value) > 80))
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(scrolling(form), margin=12))
    dialog.resize(660, min(50 + 23 * len(rows), 640))
    dialog.show()
