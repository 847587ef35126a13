"""Using the window as a person does."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest

LEFT = Qt.MouseButton.LeftButton


def press(window, *keys):
    for key in keys:
        QTest.keySequence(window.focusWidget() or window, QKeySequence(key))


def spot(canvas, point):
    return QPoint(*np.rint(canvas.viewport.to_surface(np.array(point, float))).astype(int).tolist())


def click(canvas, point):
    QTest.mouseClick(canvas, LEFT, pos=spot(canvas, point))


def drag(canvas, start, end):
    start, end = spot(canvas, start), spot(canvas, end)
    QTest.mousePress(canvas, LEFT, pos=start)
    QTest.mouseMove(canvas, end)
    QTest.mouseRelease(canvas, LEFT, pos=end)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )


def pixels(widget):
    image = widget.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4).astype(int)
