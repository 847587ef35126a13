"""The method, and the limits on its fit."""

from PySide6.QtWidgets import QWidget

from ....core.fitting.trace import FitOptions
from ...names import METHOD_NAMES
from ..controls import STRETCH, Choice, Slider, check, column, label, row
from .state import InspectorState

MAX_LEVELS = 8
_STEP_LIMITS = {
    "The method's own steps": None,
    **{f"Up to {n} step{'s' * (n > 1)} a level": n for n in (1, 2, 3, 5, 10, 20)},
}


class OptionsBar(QWidget):
    """Any change runs the fit again at once."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__()
        self._state = state
        methods = {name: method for method, name in METHOD_NAMES.items()}
        self._method = Choice(
            "The method",
            methods,
            lambda method: state.refit(method=method, options=state.inspection.options.unlimited()),
        )
        self._levels = [
            check(
                "", "Run the level at which the object is shrunk to this many pixels", self._apply
            )
            for _ in range(MAX_LEVELS)
        ]
        self._modes = Slider("Shape modes", "How many shape modes the fit may use", (0, 1, 1))
        self._modes.moved.connect(self._apply)
        self._steps = Choice("The most steps at each level", _STEP_LIMITS, self._apply)
        self.setLayout(
            column(
                row(self._method, (self._modes, 1), self._steps, spacing=12),
                row(
                    label("Pyramid, from coarse to fine:", "note"),
                    *self._levels,
                    STRETCH,
                    spacing=10,
                ),
            )
        )
        state.changed.connect(self._refresh)
        self._refresh()

    def _apply(self, _: object) -> None:
        levels = tuple(k for k, box in enumerate(self._levels) if box.isChecked())
        self._state.refit(
            options=FitOptions(
                int(self._modes.value),
                levels,
                self._steps.value,
                self._state.inspection.options.start_params,
            )
        )

    def _refresh(self) -> None:
        inspection = self._state.inspection
        fitter, options = inspection.model.fitter(inspection.method), inspection.options
        self._method.show_value(inspection.method)
        for level, box in enumerate(self._levels):
            box.setVisible(level < len(fitter.sizes))
            box.setText(f"{fitter.sizes[level]} px" if level < len(fitter.sizes) else "")
            box.setChecked(options.uses(level))
        self._modes.set_range(0, fitter.n_modes)
        self._modes.show_value(options.modes(fitter.n_modes))
        self._steps.show_value(options.max_steps)
