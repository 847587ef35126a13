"""Naming the points, joining them into contours, and pairing those that swap in a mirror."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QLineEdit, QWidget

from ....core.geometry.mesh import chain
from ..controls import button, column, grid
from .marking_view import Link, MarkingView


class SchemePanel(QWidget):
    """Acts on the points that are clicked in `view`. `change` takes new fields of the scheme."""

    def __init__(self, view: MarkingView, change: Callable[..., None]) -> None:
        super().__init__()
        self._view, self._change = view, change
        self.name = QLineEdit(maxLength=60)
        self.name.setAccessibleName("The selected point's name")
        self.name.textEdited.connect(self._rename)
        self._modes = {
            link: button(
                text,
                f"Click two points to {link}",
                partial(self._toggle, link),
                key,
                checkable=True,
            )
            for link, text, key in (
                (Link.CONTOUR, "Contours", "J"),
                (Link.MIRROR, "Mirror pairs", "M"),
            )
        }
        self.setLayout(column(self.name, grid(*self._modes.values()), spacing=5))
        view.linked.connect(self._link)
        view.selection_changed.connect(self.refresh)

    def refresh(self) -> None:
        """Show the view's scheme and selection."""
        scheme, point = self._view.scheme, self._view.selected
        self.setEnabled(scheme is not None)
        self.name.setEnabled(point is not None)
        self.name.setPlaceholderText(
            "Select a point to name it" if point is None else f"The name of point {point}"
        )
        text = scheme.name_of(point) if scheme and point is not None else ""
        if text != self.name.text():
            self.name.setText(text)
        for link, mode in self._modes.items():
            mode.setChecked(link == self._view.linking)

    def _toggle(self, link: Link) -> None:
        self._view.linking = Link.NONE if link == self._view.linking else link
        self._view.selected = None
        self._view.update()

    def _rename(self, text: str) -> None:
        if scheme := self._view.scheme:
            name = "".join(filter(str.isprintable, text))
            names = (
                name if k == self._view.selected else scheme.name_of(k)
                for k in range(scheme.n_points)
            )
            self._change(names=tuple(names))

    def _link(self, one: int, other: int) -> None:
        scheme, pair = self._view.scheme, (min(one, other), max(one, other))
        if scheme is None or pair[1] >= scheme.n_points:
            return
        if self._view.linking == Link.CONTOUR:
            edges = {(min(e), max(e)) for contour in scheme.contours for e in pairwise(contour)}
            self._change(contours=chain(sorted(edges ^ {pair})))
        else:
            pairs = {tuple(sorted(old)) for old in scheme.mirror_pairs}
            kept = {old for old in pairs if not {*old} & {*pair}}
            self._view.selected = None
            self._change(mirror_pairs=tuple(sorted(kept if pair in pairs else kept | {pair})))
