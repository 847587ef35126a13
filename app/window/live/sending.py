"""Sending the first face to a game or an avatar, while the user has that switched on."""

from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ....core.outputs.opentrack import OpentrackOutput
from ....core.outputs.output import Run
from ....core.outputs.sender import Sender, SenderSink
from ....core.outputs.sending import Gains
from ....core.outputs.vmc import VmcOutput
from ....core.pipeline.writer import Writer
from ..controls import STRETCH, Slider, button, check, column, note, row
from ..session import Session
from .player import Player

SENDERS: dict[str, type[Sender]] = {"opentrack": OpentrackOutput, "vmc": VmcOutput}
"""Each kind of sender, by the name of the preference that holds its address."""
_AXES = {
    "yaw": "Turn",
    "pitch": "Nod",
    "roll": "Lean",
    "x": "Sideways",
    "y": "Up, down",
    "z": "Distance",
}


class Sending(QObject):
    """A new source or model ends it, so nothing is sent that the user did not ask for."""

    changed = Signal()

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(player)
        self._session, self._player = session, player
        self._running: dict[str, tuple[SenderSink, Writer]] = {}
        self._watch = QTimer(self, interval=200)
        self._watch.timeout.connect(self._check)
        player.opened.connect(self.stop_all)
        session.model_changed.connect(self.stop_all)
        session.preferences_changed.connect(self._use_gains)

    @property
    def targets(self) -> dict[str, str]:
        """What is being sent to, by the key of `SENDERS`."""
        return {kind: sink.name for kind, (sink, _) in self._running.items()}

    def toggle(self, kind: str) -> None:
        """Start or stop one of `SENDERS`."""
        chosen = self._session.preferences
        if kind in self._running:
            self._running.pop(kind)[1].close()
        elif (pipeline := self._player.pipeline) is not None:
            with self._session.reporting():
                run = Run(pipeline.source, self._session.model)
                sink = SENDERS[kind](getattr(chosen, kind), Gains(*chosen.gains)).open(run)
                self._running[kind] = sink, pipeline.record(sink)
                self._watch.start()
        self.changed.emit()

    def stop_all(self) -> None:
        """Send nothing more."""
        self._watch.stop()
        for kind in list(self._running):
            self.toggle(kind)

    def _use_gains(self) -> None:
        for sink, _ in self._running.values():
            sink.gains = Gains(*self._session.preferences.gains)

    def _check(self) -> None:
        for kind, (_, writer) in list(self._running.items()):
            if writer.finished:
                self._session.warn(str(writer.error))
                self.toggle(kind)


class SendingControls(QWidget):
    """A switch and an address for each receiver."""

    def __init__(self, session: Session, sending: Sending) -> None:
        super().__init__()
        self._session, self._sending = session, sending
        self.switches = {
            "opentrack": button(
                "opentrack",
                "Send your head's pose to a game",
                partial(self._toggle, "opentrack"),
                "Ctrl+T",
                checkable=True,
            ),
            "vmc": button(
                "VMC",
                "Send your head and expression to an avatar",
                partial(self._toggle, "vmc"),
                "Ctrl+Shift+T",
                checkable=True,
            ),
        }
        self.addresses = {kind: QLineEdit(getattr(session.preferences, kind)) for kind in SENDERS}
        rows = []
        for kind, address in self.addresses.items():
            address.setAccessibleName(f"The address of {SENDERS[kind].protocol}")
            address.setToolTip("The receiver's HOST:PORT. 127.0.0.1 is this machine")
            address.returnPressed.connect(self.switches[kind].click)
            self.switches[kind].setFixedWidth(84)
            rows.append(row(self.switches[kind], (address, 1), spacing=5))
        axes = button(
            "Gain of each axis…",
            "Scale or invert what is sent",
            lambda: AxesDialog(self, session).show(),
        )
        self.setLayout(column(*rows, axes, spacing=5))
        sending.changed.connect(self._refresh)

    def _toggle(self, kind: str) -> None:
        self._session.update(**{kind: self.addresses[kind].text()})
        self._sending.toggle(kind)

    def _refresh(self) -> None:
        for kind, switch in self.switches.items():
            switch.setChecked(kind in self._sending.targets)
            self.addresses[kind].setEnabled(not switch.isChecked())


class AxesDialog(QDialog):
    """A gain and an inversion for each axis. They take effect at once."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session, gains = session, Gains(*session.preferences.gains)._asdict()
        self.sliders = {
            axis: Slider(name, f"The gain of {axis}", (0, 5, 0.1), "{:.1f}×", name_width=64)
            for axis, name in _AXES.items()
        }
        self.inverted = {
            axis: check("Invert", f"Invert {axis}", self._apply, on=gains[axis] < 0)
            for axis in _AXES
        }
        for axis, slider in self.sliders.items():
            slider.show_value(abs(gains[axis]))
            slider.moved.connect(self._apply)
        rows = (row((self.sliders[axis], 1), self.inverted[axis], spacing=14) for axis in _AXES)
        close = button("Close", "Close this dialog", self.close, primary=True)
        words = note("Z takes your present pose as the centre. A gain of 0 turns an axis off.")
        self.setLayout(column(*rows, words, row(STRETCH, close), margin=14))
        self.setWindowTitle("What is sent")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(420, 0)

    def _apply(self, _: object) -> None:
        gains = {
            a: s.value * (-1 if self.inverted[a].isChecked() else 1)
            for a, s in self.sliders.items()
        }
        self._session.update(gains=tuple(Gains(**gains)))
