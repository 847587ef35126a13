"""What learning a face changed: before and after, on frames that it did not learn from."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from ....core.training.personal import Trial
from ....core.training.samples import Sample
from ...drawing.sketch import Sketch
from ...drawing.steps import around, draw_shape
from ..canvas import Canvas
from ..controls import STRETCH, button, column, grid, label, note, row
from ..session import Session

FRAME_MILLISECONDS = 160


class LearnedDialog(QDialog):
    """Loops the test frames, with the classic AAM's fit and the synthesized face of each model."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        frames: Sequence[Sample],
        before: Trial,
        after: Trial,
    ) -> None:
        super().__init__(parent)
        self._frames, self._scheme, self._index = frames, session.model.scheme, 0
        self._views = [
            Canvas(session, partial(paint, name, trial))
            for paint in (self._paint_fit, self._paint_texture)
            for name, trial in (("Before", before), ("After", after))
        ]
        self.summary = label(
            f"The classic AAM's error goes from {before.errors.mean():.1f}% to "
            f"{after.errors.mean():.1f}%, and the texture's residual from {before.residual:.3f} "
            f"to {after.residual:.3f}.",
            "verdict",
            wrap=True,
        )
        words = note(
            "These frames were not learned from. The error is the distance from the tracker's own "
            "points. Your face is kept only in memory, unless you choose Model > Save model as."
        )
        close = button("Close", "Close this comparison", self.close, primary=True)
        self.setLayout(
            column(self.summary, words, (grid(*self._views), 1), row(STRETCH, close), margin=14)
        )
        self.setWindowTitle("Your learned face")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(600, 660)
        timer = QTimer(self, interval=FRAME_MILLISECONDS)
        timer.timeout.connect(self._advance)
        timer.start()
        home = around(np.vstack([frame.points for frame in frames]), 0.08)
        for view in self._views:
            view.set_home(home)

    def _advance(self) -> None:
        self._index = (self._index + 1) % len(self._frames)
        for view in self._views:
            view.update()

    def _paint_fit(self, name: str, trial: Trial, sketch: Sketch) -> None:
        sketch.picture(self._frames[self._index].colour())
        draw_shape(sketch, self._scheme, trial.fits[self._index])
        sketch.badge(6, 6, f"{name} · classic AAM")

    def _paint_texture(self, name: str, trial: Trial, sketch: Sketch) -> None:
        patch = trial.patches[self._index]
        sketch.picture(patch.pixels, patch.pose)
        sketch.badge(6, 6, f"{name} · synthesized")
