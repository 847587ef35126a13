"""Opening the window, and running it until it closes."""

import gc
import signal
import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ...core.geometry.box import Box
from ...core.media.opening import SourceSpec
from ...core.model.model_file import load_model
from ...core.tracking.warm_up import second_compiler
from .heap import keep_heap_small
from .main_window import MainWindow
from .preferences import load_preferences
from .session import Topic

SWITCH_SECONDS = 0.001


@second_compiler()
def run_window(
    application: QApplication,
    source: str | None,
    model_path: Path | None,
    method: str | None,
    box: Box | None,
    rate: float | None = None,
) -> list[str]:
    """Run the window, and return what became of the files being written when it closed."""
    keep_heap_small(application)
    preferences, trouble = load_preferences()
    application.setStyle("Fusion")
    window = MainWindow(replace(preferences, method=str(method or preferences.method)))
    if trouble:
        window.session.warn(trouble, Topic.FILES)
    # What the user named is checked first, so that a mistake ends in one line and no window.
    model = load_model(model_path) if model_path else None
    if source is not None:
        SourceSpec(source, rate=rate).check()
    window.show()
    window.begin(model, model_path, source, box, rate)

    sys.setswitchinterval(SWITCH_SECONDS)  # the tracking thread must not wait long for the GIL
    gc.freeze()  # a full collection of every imported module would drop several frames
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close_unasked))
    application.exec()
    return window.closing_messages
