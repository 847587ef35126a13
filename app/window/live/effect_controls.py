"""The controls of how the model draws a face."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ....core.effects.effect import MAX_CARICATURE, Mask, count_modes, open_photo
from ....core.statistics.portrait import Portrait
from ...overlays import View
from ..controls import Slider, button, column, grid, shortcut
from ..session import PICTURES, Session
from ..tasks import Task


class EffectControls(QWidget):
    """Shows the session's effect, and changes it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._opening = session, Task(self, session.warn)
        self.modes = Slider(
            "Modes", "From the mean face to you, a mode at a time", (0, 1, 0.01), name_width=68
        )
        self.modes.describe = lambda share: str(count_modes(session.model, share).total)
        self.caricature = Slider(
            "Caricature",
            "From the mean face, through you at 1, and beyond",
            (0, MAX_CARICATURE, 0.05),
            "{:.1f}×",
            name_width=68,
        )
        self.modes.moved.connect(lambda share: session.change_effect(modes=share))
        self.caricature.moved.connect(lambda amount: session.change_effect(caricature=amount))
        self._wear = button(
            "Wear a face",
            "Move a random face with your own. Explore can give you one that you edited",
            self._toggle_mask,
            "W",
            checkable=True,
        )
        self._drive = button(
            "Drive a photo…",
            "Move the face in a photograph",
            self._toggle_photo,
            "D",
            checkable=True,
        )
        shortcut(self, "X", self._reset, "End every effect")
        self.setLayout(
            column(self.modes, self.caricature, grid(self._wear, self._drive), spacing=7)
        )
        session.effect_changed.connect(self._refresh)
        session.model_changed.connect(self._opening.cancel)
        self._refresh()

    def _toggle_mask(self) -> None:
        worn = isinstance(self._session.effect.other, Mask)
        self._session.change_effect(other=None if worn else Mask.random(self._session.model))

    def _toggle_photo(self) -> None:
        session = self._session
        if isinstance(session.effect.other, Portrait):
            session.change_effect(other=None)
        elif path := session.ask_open(self, "Drive a photograph", PICTURES):
            self._opening.run(partial(open_photo, session.model, path), self._drive_photo)
        self._refresh()

    def _drive_photo(self, photo: Portrait) -> None:
        self._session.change_effect(other=photo)
        if self._session.preferences.view != View.MODEL:
            self._session.update(view=View.BESIDE.value)

    def _reset(self) -> None:
        self._session.change_effect(modes=1.0, caricature=1.0, other=None)

    def _refresh(self) -> None:
        effect = self._session.effect
        driving = isinstance(effect.other, Portrait)
        for slider, value in ((self.modes, effect.modes), (self.caricature, effect.caricature)):
            slider.show_value(value)
            slider.setEnabled(not driving)
        self._wear.setChecked(isinstance(effect.other, Mask))
        self._drive.setChecked(driving)
