"""Plots in the window. They are apart from the controls, since pyqtgraph is slow to import."""

from ..drawing.chart import ChartView
from .session import Session


def chart_view(session: Session) -> ChartView:
    """A plot that follows the theme."""
    view = ChartView(session.theme)
    session.theme_changed.connect(lambda: view.set_theme(session.theme))
    return view
