"""g_s, g_m and their difference, side by side."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from ...core.support.arrays import Image
from .canvas import PictureView
from .controls import column, label, row
from .session import Session

_CAPTIONS = {
    "gₛ  seen": "The picture under the landmarks, warped to the mean shape",
    "gₘ  model": "The nearest texture that the model can make",
    "δg  difference": "What the model cannot explain. Grey is no difference",
}


class TextureViews(QWidget):
    """The texture that is seen, the model's nearest one, and their difference."""

    def __init__(self, session: Session, *, smooth: bool = True, brief: bool = False) -> None:
        super().__init__()
        self._views = [PictureView(session, smooth=smooth) for _ in _CAPTIONS]
        parts = []
        for view, (caption, tip) in zip(self._views, _CAPTIONS.items(), strict=True):
            view.setToolTip(tip)
            view.setMinimumHeight(76)
            title = label(caption.split()[0] if brief else caption, "note")
            parts.append((column(title, (view, 1), spacing=3), 1))
        self.setLayout(row(*parts))

    def show_pictures(self, pictures: Sequence[Image] | None) -> None:
        """Replace all three, or clear them."""
        for index, view in enumerate(self._views):
            view.show_picture(pictures[index] if pictures else None)
