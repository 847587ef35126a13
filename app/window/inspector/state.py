"""What is being inspected. Every view of the workspace shows this, and nothing else."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ....core.geometry.pose import Pose
from ....core.inspection.traced_fit import Inspection
from ..session import Session


class InspectorState(QObject):
    """A traced fit, the step on show, and the landmark picked."""

    changed = Signal()
    loaded = Signal()

    def __init__(self, session: Session, inspection: Inspection) -> None:
        super().__init__()
        self.session = session
        self.picked: int | None = None
        self.inspection, self.original_start = inspection, inspection.scene.start
        self.index = inspection.last
        self.opened = inspection
        """The picture's fit before anything was changed."""

    def load(self, inspection: Inspection) -> None:
        """Show another picture, at the end of its fit."""
        self.opened = inspection
        self.show(inspection)
        self.loaded.emit()

    def show(self, inspection: Inspection) -> None:
        """Show another fit of the picture, at its end."""
        scene = inspection.scene
        self.picked, self.original_start = None, scene.first_start or scene.start
        self.inspection, self.index = inspection, inspection.last
        self.changed.emit()

    def refit(self, **changes: Any) -> None:
        """Run the fit again with something changed. If its end was on show, it still is."""
        at_end = self.index >= self.inspection.last
        self.inspection = replace(self.inspection, **changes)
        self.go_to(self.inspection.last if at_end else self.index)

    def move_start(self, start: Pose) -> None:
        """Run the fit again from another start, which is kept near the original."""
        home = self.original_start
        if abs(start.shift - home.shift) < 20 * home.scale and 0.1 < start.scale / home.scale < 10:
            self.refit(scene=replace(self.inspection.scene, start=start, first_start=home))

    def go_to(self, index: int) -> None:
        """Show a step."""
        self.index = min(max(index, 0), len(self.inspection.steps) - 1)
        self.changed.emit()

    def pick(self, landmark: int | None) -> None:
        """Look closer at a landmark."""
        self.picked = landmark
        self.changed.emit()


class InspectorPanel(QWidget):
    """A tab that redraws only while it is visible, and once the user pauses."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self._pause = QTimer(self, singleShot=True, interval=30)
        self._pause.timeout.connect(self.refresh)
        state.changed.connect(self._schedule)
        state.loaded.connect(self._catch_up)

    def refresh(self) -> None:
        """Show the state."""
        raise NotImplementedError

    def showEvent(self, _: QShowEvent) -> None:
        self.refresh()

    def _catch_up(self) -> None:
        """Refresh with no pause, or a repaint would mix one model's evidence with another model."""
        if self.isVisible():
            self._pause.stop()
            self.refresh()

    def _schedule(self) -> None:
        if self.isVisible():
            self._pause.start()
