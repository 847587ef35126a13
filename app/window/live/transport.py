"""Play, pause and seek."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from ....core.media.camera import Camera
from ....core.media.playback import Playback
from ....core.media.sources import SourceKind
from ...drawing.timeline import clock
from ..controls import STRETCH, button, label, row
from .player import Player

MAX_NAME = 40


class Transport(QWidget):
    """The controls under the video. A camera has only its name and what it granted."""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self._play = button("Pause", "Play or pause", self._toggle, "K")
        self._play.setFixedWidth(64)
        back = button("‹", "One frame back", lambda: self._step(-1), ",")
        forward = button("›", "One frame on", lambda: self._step(1), ".")
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName("Position")
        self._slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._slider.valueChanged.connect(player.seek)
        self._name, self._position = label(), label(name="note")
        self._position.setMinimumWidth(100)
        self._position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._seeking = (self._play, back, forward, self._slider)
        self.setLayout(
            row(
                self._play,
                back,
                forward,
                self._name,
                (self._slider, 100),
                STRETCH,
                self._position,
                spacing=6,
            )
        )
        player.opened.connect(self.refresh)

    @property
    def _playback(self) -> Playback | None:
        source = self._player.source
        return source if isinstance(source, Playback) else None

    def show_slider(self, shown: bool) -> None:
        """A timeline does its work, where there is one."""
        self._slider.setVisible(shown)

    def refresh(self) -> None:
        """Show where the source stands."""
        source, playback, result = self._player.source, self._playback, self._player.result
        for widget in self._seeking:
            widget.setEnabled(playback is not None and playback.n_frames != 1)
        named = (result and result.frame.path) or source
        name = named.name if named else ""
        self._name.setText(name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 1]}…")
        self._play.setText("Play" if playback and playback.paused else "Pause")
        index = result.frame.index if result else 0
        if isinstance(source, Camera):
            self._position.setText(str(source.granted or "Connecting…"))
        elif playback and not self._slider.isSliderDown():
            count = max(playback.n_frames or 0, index + 1)
            with QSignalBlocker(self._slider):
                self._slider.setRange(0, count - 1)
                self._slider.setValue(index)
            frames = f"{index + 1} / {count}"
            if playback.kind == SourceKind.PICTURES:
                self._position.setText(frames)
            else:
                now, end = result.frame.timestamp if result else 0, count / playback.rate
                self._position.setText(f"{clock(now)} / {clock(end)}")
            self._position.setToolTip(f"Frame {frames}")

    def _toggle(self) -> None:
        if playback := self._playback:
            playback.paused = not playback.paused
            self.refresh()

    def _step(self, frames: int) -> None:
        if result := self._player.result:
            self._player.seek(result.frame.index + frames, pause=True)
