"""Builders for the controls that every workspace uses. Labels never read their text as HTML."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QGridLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QWidget,
)

UNLIMITED = (1 << 24) - 1
"""Qt's largest size of a widget."""
STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, perhaps with its share of the spare room; or `STRETCH`."""


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int, margin: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)
    return layout


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    """A layout with the items side by side."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    """A layout with the items one above the other."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margin)


def holder(layout: QLayout, name: str = "") -> QFrame:
    """A widget around a layout. `name` picks its style."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(*parts: Part, width: int | None = None, spacing: int = 8, margin: int = 10) -> QFrame:
    """A rounded panel."""
    frame = holder(column(*parts, spacing=spacing, margin=margin), "card")
    if width:
        frame.setFixedWidth(width)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    """A layout that scrolls when the window is too short for it."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holder(layout))
    return area


def label(text: str = "", name: str = "", *, wrap: bool = False) -> QLabel:
    """Plain text. `name` picks its style: `heading`, `note` or `title`."""
    widget = QLabel(text)
    widget.setObjectName(name)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    return widget


def flexible(widget: QLabel) -> QLabel:
    """Keep a label's changing text from resizing the window."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def note(text: str = "") -> QLabel:
    """A quiet paragraph."""
    return label(text, "note", wrap=True)


def _tip(tip: str, key: str) -> str:
    return (
        f"{tip} ({QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)})"
        if key
        else tip
    )


def shortcut(parent: QWidget, key: str, action: Callable[[], object], meaning: str) -> None:
    """A key that works while `parent` is visible. `meaning` is for the list of shortcuts."""
    keys = QShortcut(QKeySequence(key), parent)
    keys.setObjectName(meaning)
    keys.activated.connect(action)


def button(
    text: str,
    tip: str,
    action: Callable[[], object],
    key: str = "",
    *,
    primary: bool = False,
    checkable: bool = False,
) -> QPushButton:
    """A button with a tooltip, and perhaps a key."""
    widget = QPushButton(text)
    widget.setObjectName("primary" if primary else "")
    widget.setCheckable(checkable)
    widget.setToolTip(_tip(tip, key))
    widget.setAccessibleName(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: action())
    if key:
        shortcut(widget, key, widget.click, tip)
    return widget


def check(
    text: str, tip: str, action: Callable[[bool], object], key: str = "", *, on: bool = False
) -> QCheckBox:
    """A check box with a tooltip, and perhaps a key."""
    widget = QCheckBox(text)
    widget.setChecked(on)
    widget.setToolTip(_tip(tip, key))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: action(widget.isChecked()))
    if key:
        shortcut(widget, key, widget.click, tip)
    return widget


class Choice(QComboBox):
    """A list of named values. `action` hears only of the user's choices."""

    def __init__(
        self, tip: str, options: Mapping[str, Any], action: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_options(options)
        self.activated.connect(lambda _: action(self.value))

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Replace the list, keeping the position if it can."""
        index, self._values = max(self.currentIndex(), 0), list(options.values())
        self.clear()
        self.addItems(list(options))
        self.setCurrentIndex(min(index, len(options) - 1))

    @property
    def value(self) -> Any:
        """The chosen value."""
        return self._values[self.currentIndex()]

    def show_value(self, value: Any) -> None:
        """Choose without telling anyone."""
        self.setCurrentIndex(self._values.index(value))


class Slider(QWidget):
    """A name, a slider and its value. `moved` is not emitted by `show_value`."""

    moved = Signal(float)

    def __init__(
        self,
        name: str,
        tip: str,
        span: tuple[float, float, float],
        form: str = "{:g}",
        name_width: int = 0,
    ) -> None:
        """`span` is the lowest value, the highest and the step."""
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self._readout = label(name="note")
        title = label(name)
        self._step = span[2]
        self.describe: Callable[[float], str] = form.format
        """Puts a value into words."""
        self.slider.setAccessibleName(name)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(tip)
        title.setMinimumWidth(name_width)
        self._readout.setMinimumWidth(38)
        self._readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(row(title, (self.slider, 1), self._readout, spacing=6))
        self.set_range(*span[:2])
        self.slider.valueChanged.connect(self._changed)

    @property
    def value(self) -> float:
        """The number shown."""
        return round(self.slider.value() * self._step, 6)

    def set_range(self, lowest: float, highest: float) -> None:
        """Change the ends."""
        with QSignalBlocker(self.slider):
            self.slider.setRange(round(lowest / self._step), round(highest / self._step))
        self.show_value(self.value)

    def show_value(self, value: float) -> None:
        """Move without telling anyone."""
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(min(max(value / self._step, -1e9), 1e9)))
        self._readout.setText(self.describe(self.value))

    def _changed(self) -> None:
        self.show_value(self.value)
        self.moved.emit(self.value)


class Fold(QWidget):
    """A heading that shows or hides some controls. Their keys work either way."""

    def __init__(self, title: str, *parts: Part, unfolded: bool = False) -> None:
        super().__init__()
        self._title, self._body = title, holder(column(*parts, spacing=7))
        self._heading = button(title, f"Show or hide: {title}", self._refresh, checkable=True)
        self._heading.setObjectName("fold")
        self._heading.setChecked(unfolded)
        self.setLayout(column(self._heading, self._body, spacing=4))
        for key in self._body.findChildren(QShortcut):
            key.setParent(self)
        self._refresh()

    def _refresh(self) -> None:
        self._body.setVisible(self._heading.isChecked())
        self._heading.setText(f"{'▾' if self._heading.isChecked() else '▸'}  {self._title}")


def grid(*widgets: QWidget, n_columns: int = 2) -> QGridLayout:
    """A layout with the widgets in rows of equal columns."""
    layout = QGridLayout()
    layout.setSpacing(5)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, *divmod(index, n_columns))
        layout.setColumnStretch(index % n_columns, 1)
    return layout


def collapse(widget: QWidget, collapsed: bool) -> None:
    """Take a widget out of sight in such a way that its keys still work."""
    limit = 0 if collapsed else UNLIMITED
    widget.setMaximumSize(limit, limit)
