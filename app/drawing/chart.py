"""Plots: described as plain values, and shown or exported by one widget."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

import cv2
import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from ...core.support.arrays import Image
from .colours import DARK, LIGHT, SERIES, Theme
from .sketch import blank, painting

_SYMBOLS = {"●": "o", "■": "s", "▼": "t", "◆": "d", "✚": "+"}


def mark_of(index: int) -> tuple[str, str]:
    """The glyph and the colour of a chart's series."""
    return [*_SYMBOLS][index // len(SERIES) % len(_SYMBOLS)], SERIES[index % len(SERIES)]


@dataclass(frozen=True)
class Series:
    """One line or set of marks. A `guide` is a quiet dashed line."""

    name: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "steps", "dots", "bars", "guide"] = "line"


@dataclass(frozen=True)
class Chart:
    """A plot. `cursor` marks one x."""

    title: str
    series: Sequence[Series] = ()
    x_label: str = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    cursor: float | None = None
    legend: bool = True
    narrow: bool = False
    """Whether the legend needs a line of its own."""


class ChartView(pg.PlotWidget):  # type: ignore[misc]
    """Shows a `Chart`. While only the numbers change, its items are reused."""

    def __init__(self, theme: Theme = DARK) -> None:
        super().__init__(enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(120, 100)
        self.getPlotItem().layout.setContentsMargins(4, 4, 10, 4)
        layout, title = self.getPlotItem().layout, self.getPlotItem().titleLabel
        layout.removeItem(title)
        layout.addItem(title, 0, 0, 1, 3)  # above the axis too
        self.chart = Chart("")
        self._items: list[pg.GraphicsObject] = []
        self._layout: object = None
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        """Redraw the chart in another theme's colours."""
        self._theme, self._layout = theme, None
        self.setBackground(theme.panel)
        font = QFont(self.font())
        font.setPixelSize(10)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(theme.border)
            axis.setTextPen(theme.muted)
            axis.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=1, tickLength=-3)
            axis.enableAutoSIPrefix(False)
        self.getAxis("left").setWidth(34)
        self.show_chart(self.chart)

    def show_chart(self, chart: Chart) -> None:
        """Replace what is shown."""
        self.chart = chart
        layout = (
            chart.title,
            chart.x_label,
            chart.x_range,
            chart.y_range,
            [(s.name, s.style) for s in chart.series],
        )
        if layout != self._layout:
            self._layout = layout
            self._rebuild(chart)
        for item, series in zip(self._items, chart.series, strict=True):
            x, y = np.asarray(series.x, float), np.asarray(series.y, float)
            if series.style == "bars":
                item.setOpts(x=x, height=y)
            else:
                item.setData(x, y, connect="finite")
        self._cursor.setVisible(chart.cursor is not None)
        self._cursor.setValue(chart.cursor or 0)

    def _rebuild(self, chart: Chart) -> None:
        theme = self._theme
        self.clear()
        self._items = []
        keys: list[str] = []
        for series in chart.series:
            index = len(keys)
            colour = theme.muted if series.style == "guide" else mark_of(index)[1]
            self._items.append(_item(series, colour, index))
            self.addItem(self._items[-1])
            if series.style != "guide":
                mark, name = (series.name, "") if chart.narrow else ("■ ", series.name)
                keys.append(f"<span style='color:{colour}'>{escape(mark)}</span>{escape(name)}")
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(theme.muted, style=Qt.PenStyle.DotLine))
        self.addItem(self._cursor, ignoreBounds=True)
        legend = "&nbsp; ".join(keys) if chart.legend and len(keys) > 1 else ""
        gap = "<br>" if chart.narrow else "&nbsp;&nbsp; "
        title = f"<b style='color:{theme.text}'>{escape(chart.title)}</b>{gap}{legend}"
        self.setTitle(title, color=theme.muted, size="11px", justify="left")
        label = self.getPlotItem().titleLabel
        label.setMinimumWidth(0)
        label.setMaximumHeight(38 if chart.narrow else 30)
        self.getPlotItem().layout.setRowFixedHeight(0, label.maximumHeight())
        # Even with prefixes disabled, a labelled axis would show 0.2 as 200.
        self.setLabel(
            "bottom",
            escape(chart.x_label),
            siPrefixEnableRanges=(),
            color=theme.muted,
            **{"font-size": "10px"},
        )
        self.getAxis("bottom").showLabel(bool(chart.x_label))
        self.getAxis("bottom").setHeight(36 if chart.x_label else 18)
        self.enableAutoRange()
        if chart.x_range:
            self.setXRange(*chart.x_range, padding=0)
        if chart.y_range:
            self.setYRange(*chart.y_range, padding=0.06)


def _item(series: Series, colour: str, index: int) -> pg.GraphicsObject:
    if series.style == "bars":
        return pg.BarGraphItem(x=[0], height=[0], width=0.75, brush=colour, pen=pg.mkPen(None))
    if series.style == "guide":
        return pg.PlotCurveItem(pen=pg.mkPen(colour, style=Qt.PenStyle.DashLine), antialias=True)
    if series.style == "line":
        return pg.PlotCurveItem(pen=pg.mkPen(colour, width=1), antialias=True)
    symbol = _SYMBOLS[mark_of(index)[0]]
    pen = pg.mkPen(colour, width=1.5) if series.style == "steps" else None
    return pg.PlotDataItem(
        pen=pen,
        symbol=symbol,
        symbolSize=4 if pen else 7,
        symbolBrush=colour,
        symbolPen=None,
        antialias=True,
    )


def render_chart(chart: Chart, width: int = 760, height: int = 460) -> Image:
    """A chart as a BGR picture. Call it on the GUI thread."""
    view, surface = ChartView(LIGHT), blank(width, height, LIGHT.panel)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(width, height)
    view.show_chart(chart)
    view.show()
    view.grab()  # the axes settle their sizes when first painted
    view.getPlotItem().layout.activate()
    with painting(surface) as painter:
        painter.drawPixmap(0, 0, width, height, view.grab())
    view.close()
    return cv2.cvtColor(surface, cv2.COLOR_BGRA2BGR)
