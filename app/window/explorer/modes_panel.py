"""A slider for each mode."""

import math
import time
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from ..controls import STRETCH, Slider, button, column, row, scrolling
from .state import ExplorerState, Part

LIMIT = 3.0
MAX_SLIDERS = 100
PERIOD = 3.0
"""Seconds for an animated mode to swing there and back."""


class ModesPanel(QWidget):
    """The sliders of the part on show. Modes past the variance cut are disabled."""

    def __init__(self, state: ExplorerState) -> None:
        super().__init__()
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
            self.sliders.append(
                Slider(
                    f"Mode {mode + 1}",
                    "In standard deviations",
                    (-LIMIT, LIMIT, 0.05),
                    "{:+.1f}σ",
                    62,
                )
            )
            self.sliders[-1].moved.connect(partial(self._move, mode))
            self._list.insertWidget(mode, self.sliders[-1])
        for mode, slider in enumerate(self.sliders):
            slider.setVisible(mode < len(sigmas))
            slider.setEnabled(mode < n_kept)
            slider.show_value(sigmas[mode] if mode < len(sigmas) else 0)
        for part, choice in self._parts.items():
            choice.setChecked(part == self._state.part)
        self._active = min(self._active, len(sigmas) - 1)
        self.animate.setText(f"Animate mode {self._active + 1}")
