"""Starting Qt, with a message in place of an abort where it cannot start."""

import os
import sys
from typing import Any

lazy from PySide6.QtCore import QtMsgType, qInstallMessageHandler
lazy from PySide6.QtWidgets import QApplication

from ..core.support.errors import FacefitError, require

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 "
    "libxcb-render-util0 libxcb-shape0 libxcb-xinerama0"
)
_FEDORA_PACKAGES = (
    "mesa-libEGL mesa-libGL libxkbcommon-x11 xcb-util-cursor xcb-util-wm xcb-util-keysyms"
)
_REMEDY = (
    f"Install Qt's system libraries with `sudo apt-get install {DEBIAN_PACKAGES}`, "
    f"or on Fedora `sudo dnf install {_FEDORA_PACKAGES}`"
)


def has_display() -> bool:
    """Whether a window could be shown."""
    named = any(os.environ.get(key) for key in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform in ("win32", "darwin")


def start_qt(*, display: bool) -> QApplication:
    """The application. Without `display`, it draws offscreen. Call it on the main thread."""
    require(
        not display or has_display(),
        "there is no display for the window; `facefit track demo --csv demo.csv` needs none",
    )
    try:
        running = QApplication.instance()  # this first use loads Qt
    except ImportError as error:
        raise FacefitError(f"Qt cannot load: {error}. {_REMEDY}") from error
    if isinstance(running, QApplication):
        return running
    said: list[str] = []

    def explain(kind: QtMsgType, _: Any, text: str) -> None:
        said.append(text)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            unreachable = any("could not connect to display" in line for line in said)
            cause = (
                "the display does not answer" if unreachable else f"a library is missing. {_REMEDY}"
            )
            os.write(2, f"facefit: Qt cannot start: {cause}\n".encode())
            os._exit(1)

    previous = qInstallMessageHandler(explain)
    # Elsewhere the usual platform needs no display, and the offscreen one has no fonts.
    offscreen = not display and sys.platform == "linux"
    application = QApplication(["facefit", *(["-platform", "offscreen"] if offscreen else [])])
    qInstallMessageHandler(previous)
    return application
