"""The first modes from −3σ to +3σ, as the textbooks show them."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ....core.media.images import write_image
from ...drawing.colours import LIGHT
from ...drawing.modes import mode_grid
from ..canvas import PictureView
from ..controls import button, column, note, row
from ..session import Session
from .state import ExplorerState


class GridPanel(QWidget):
    """The grid of the part on show. It is exported on white, for print."""

    def __init__(self, session: Session, state: ExplorerState) -> None:
        super().__init__()
        self._session, self._state = session, state
        self._view = PictureView(session)
        self._view.background = lambda: session.theme.panel
        self._drawn: object = None
        export = button("Export figure…", "Write this grid as a picture", self._export, "E")
        words = note("Each row moves one mode, and says how much of the variance that holds.")
        self.setLayout(column((self._view, 1), row((words, 1), export)))
        for signal in (state.changed, session.theme_changed):
            signal.connect(self._refresh)

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        subject = self._session.model, self._state.part, self._session.theme
        if self.isVisible() and subject != self._drawn:
            self._drawn = subject
            self._view.show_picture(mode_grid(*subject, side=160))

    def _export(self) -> None:
        session, part = self._session, self._state.part
        if path := session.ask_save(self, "Export the figure", f"{part.lower()}-modes.png"):
            with session.reporting():
                write_image(path, mode_grid(session.model, part, LIGHT))
                session.wrote(f"Wrote {path}")
