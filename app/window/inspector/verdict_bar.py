"""What became of the fit on show."""

from ....core.inspection.traced_fit import Inspection
from ....core.inspection.verdict import Kind, verdict_on
from ...drawing.colours import GREEN, VERMILION
from ..controls import card, column, flexible, label
from ..tasks import Task
from .state import InspectorPanel, InspectorState

SIZES = {False: (15, 12), True: (34, 22)}
"""The pixels of the verdict and of its reason, by whether an audience is watching."""


class VerdictBar(InspectorPanel):
    """The verdict and its reason. It takes further fits, so it is worked out on a thread."""

    def __init__(self, state: InspectorState) -> None:
        super().__init__(state)
        self.kind = flexible(label(" ", "verdict"))
        self._reason = flexible(label(" ", "note", wrap=True))
        self._judged: Inspection | None = None
        self._task = Task(self, self.session.warn)
        self.setLayout(column(card(self.kind, self._reason, spacing=2)))
        self.session.presenting_changed.connect(self._style)

    def refresh(self) -> None:
        if (inspection := self.state.inspection) is not self._judged:
            self._judged = inspection
            self._task.run(lambda: verdict_on(inspection), lambda verdict: self._show(*verdict))

    def _show(self, kind: Kind, reason: str) -> None:
        self.kind.setText(kind)
        self._reason.setText(reason)
        self._style()

    def _style(self) -> None:
        colour = GREEN if self.kind.text() == Kind.CONVERGED else VERMILION
        large, small = SIZES[self.session.presenting]
        self.kind.setStyleSheet(f"color: {colour}; font-size: {large}px")
        self._reason.setStyleSheet(f"font-size: {small}px")
