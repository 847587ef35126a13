"""How good a model is: its errors as a curve, by landmark, and as a gallery of the worst fits."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from ....core.datasets.dataset import Annotation
from ....core.support.arrays import Image
from ....core.training.evaluation import Evaluation, Outcome
from ...drawing.chart import Chart
from ...drawing.report import cumulative_chart, landmark_chart, worst_fits
from ...drawing.sketch import icon_of
from ..charts import chart_view
from ..controls import STRETCH, button, card, column, label, note, row
from ..session import Session
from ..tasks import Task

TILE = 195


class ErrorsDialog(QDialog):
    """Shows one evaluation at a time."""

    picked = Signal(object)
    """Emitted with the `Annotation` of a fit that was clicked."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.headline, self.method = label(name="verdict", wrap=True), note()
        self.charts = chart_view(session), chart_view(session)
        self.gallery, self._drawing = QListWidget(), Task(self, session.warn)
        self.gallery.setFlow(QListWidget.Flow.LeftToRight)
        self.gallery.setWrapping(True)
        self.gallery.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.gallery.setIconSize(QSize(TILE, TILE))
        self.gallery.setAccessibleName("The worst fits")
        for signal in (self.gallery.itemClicked, self.gallery.itemActivated):
            signal.connect(self._pick)
        self._shown: list[Annotation] = []
        self.setLayout(
            column(
                self.headline,
                self.method,
                (row(*((card(chart, margin=4), 1) for chart in self.charts)), 2),
                note(
                    "The worst fits, in blue, with the truth dashed in green. Click one to open it."
                ),
                (card(self.gallery, margin=4), 3),
                row(STRETCH, button("Close", "Close this report", self.close, primary=True)),
                margin=14,
            )
        )
        self.setWindowTitle("How good the model is")
        self.resize(960, 660)

    def show_evaluation(self, evaluation: Evaluation, method: str) -> None:
        """`method` says on what it was measured."""
        self.headline.setText(str(evaluation.quality()))
        self.method.setText(method)
        self.gallery.clear()
        self._shown = []
        errors = {name: evaluation.errors(name) for name in evaluation.methods}
        charts = (
            (cumulative_chart(errors), landmark_chart(evaluation))
            if evaluation.fitted
            else (Chart(""),) * 2
        )
        for view, chart in zip(self.charts, charts, strict=True):
            view.show_chart(chart)
        self._drawing.stream(lambda: worst_fits(evaluation), self._add)
        self.show()

    def _add(self, fit: tuple[Outcome, Image]) -> None:
        self._shown.append(fit[0].annotation)
        item = QListWidgetItem(icon_of(fit[1]), "", self.gallery)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, fit[0].annotation.image.name)

    def _pick(self, item: QListWidgetItem) -> None:
        self.hide()
        self.picked.emit(self._shown[self.gallery.row(item)])
