"""A thumbnail and a slider for each mode."""

import math
import time
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from ....core.geometry.box import Box
from ....core.model.model import Model
from ....core.support.arrays import Image
from ...drawing.modes import LIMIT, Part, mode_thumbnail
from ...drawing.sketch import Sketch
from ..canvas import Canvas
from ..controls import STRETCH, Slider, button, column, holder, row, scrolling
from ..session import Session
from .state import ExplorerState

THUMBNAIL = 48
MAX_SLIDERS = 100
PERIOD = 3.0
"""Seconds for an animated mode to swing there and back."""


class _Thumbnail(Canvas):
    """A mode at both of its ends. It is drawn when it first scrolls into view."""

    def __init__(self, session: Session, state: ExplorerState, mode: int) -> None:
        super().__init__(session, self._paint)
        self._state, self._mode = state, mode
        self._drawn: tuple[object, Image] | None = None
        self.setFixedSize(2 * THUMBNAIL, THUMBNAIL)
        self.setToolTip(f"Mode {mode + 1} at −3σ and at +3σ")
        self.set_home(Box(-0.5, -0.5, 4 * THUMBNAIL, 2 * THUMBNAIL))
        state.changed.connect(self._refresh)

    @property
    def _subject(self) -> tuple[Model, Part, str]:
        return self.session.model, self._state.part, self.session.theme.panel

    def _refresh(self) -> None:
        if self._drawn and self._drawn[0] != self._subject:
            self.update()

    def _paint(self, sketch: Sketch) -> None:
        model, part, background = subject = self._subject
        if self._drawn is None or self._drawn[0] != subject:
            self._drawn = (
                subject,
                mode_thumbnail(model, part, self._mode, 2 * THUMBNAIL, background),
            )
        sketch.picture(self._drawn[1])


class ModesPanel(QWidget):
    """The sliders of the part on show. Modes past the variance cut are disabled."""

    def __init__(self, session: Session, state: ExplorerState) -> None:
        super().__init__()
        self._session = session
        self._rows: list[QWidget] = []
        self._state, self._active, self._began = state, 0, 0.0
        self._parts = {
            part: button(
                part,
                f"Show the {part.lower()} modes",
                partial(self._choose, part),
                str(key),
                checkable=True,
            )
            for key, part in enumerate(Part, 1)
        }
        self.sliders: list[Slider] = []
        self._list = column(STRETCH, spacing=4)
        self._list.setContentsMargins(0, 0, 6, 0)
        self.animate = button(
            "", "Swing the mode that was last moved", self._toggle, "K", checkable=True
        )
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._swing)
        self.setLayout(
            column(row(*self._parts.values(), spacing=5), (scrolling(self._list), 1), self.animate)
        )
        state.changed.connect(self._refresh)
        self._refresh()

    def hideEvent(self, _: QHideEvent) -> None:
        self.animate.setChecked(False)
        self._timer.stop()

    def _choose(self, part: Part) -> None:
        self._active = 0
        self._state.choose(part, self._state.share)

    def _move(self, mode: int, sigma: float) -> None:
        self._active = mode
        self._state.set_mode(mode, sigma)

    def _toggle(self) -> None:
        self._began = time.monotonic()
        self._timer.stop()
        if self.animate.isChecked():
            self._timer.start()
        else:
            self._state.set_mode(self._active, 0.0)

    def _swing(self) -> None:
        self._state.set_mode(
            self._active, LIMIT * math.sin(2 * math.pi * (time.monotonic() - self._began) / PERIOD)
        )

    def _refresh(self) -> None:
        sigmas, n_kept = self._state.sigmas[:MAX_SLIDERS].tolist(), self._state.n_kept
        for mode in range(len(self.sliders), len(sigmas)):
            slider = Slider(
                str(mode + 1), "In standard deviations", (-LIMIT, LIMIT, 0.05), "{:+.1f}σ", 16
            )
            slider.moved.connect(partial(self._move, mode))
            self.sliders.append(slider)
            self._rows.append(
                holder(row(_Thumbnail(self._session, self._state, mode), (slider, 1)))
            )
            self._list.insertWidget(mode, self._rows[-1])
        for mode, (slider, its_row) in enumerate(zip(self.sliders, self._rows, strict=True)):
            its_row.setVisible(mode < len(sigmas))
            slider.setEnabled(mode < n_kept)
            slider.show_value(sigmas[mode] if mode < len(sigmas) else 0)
        for part, choice in self._parts.items():
            choice.setChecked(part == self._state.part)
        self._active = min(self._active, len(sigmas) - 1)
        self.animate.setText(f"Animate mode {self._active + 1}")
