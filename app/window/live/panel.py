"""The Live workspace's settings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from ....core.fitting.methods import Method
from ...names import METHOD_NAMES
from ...overlays import Overlay
from ..controls import STRETCH, Slider, button, card, check, column, label, row, scrolling
from ..session import Session
from .learning import FaceLearner
from .recorder import CSV, VIDEO, Recorder

_METHOD_TIPS = {
    Method.AAM: "Fit from the shape-free texture's gradients",
    Method.ASM: "Fit from an expert at each landmark",
    Method.AAM_CLASSIC: "The textbook AAM: fit from δg",
    Method.ASM_CLASSIC: "The textbook ASM: fit from profiles",
}
_OVERLAYS = {
    Overlay.LANDMARKS: ("Landmarks", "Show the landmarks", "L"),
    Overlay.CONTOURS: ("Contours", "Show the contours", "C"),
    Overlay.MESH: ("Mesh", "Show the mesh", "M"),
    Overlay.BOX: ("Detector box", "Show the box that the track started from", "B"),
    Overlay.TEXTURE: ("Texture", "Show the synthesized texture", "T"),
    Overlay.MEASURES: ("Measures", "Show head pose, eyes and mouth", "H"),
}
_SLIDERS = {
    "opacity": ("Opacity", "The synthesized texture's opacity", (0, 1, 0.05), "{:.0%}"),
    "smoothing": ("Smoothing", "How much jitter is removed", (0, 1, 0.05), "{:.2f}"),
    "max_faces": ("Faces", "How many to track. Click a face to choose it", (1, 8, 1), "{:.0f}"),
    "min_size": (
        "Smallest",
        "The smallest face to find, as a share of the frame's height",
        (0.05, 0.5, 0.01),
        "{:.0%}",
    ),
    "field_of_view": (
        "Field of view",
        "The camera's angle across its longer side, for head pose",
        (20, 120, 1),
        "{:.0f}°",
    ),
}


def _grid(widgets: list[QWidget]) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(5)
    for index, widget in enumerate(widgets):
        grid.addWidget(widget, *divmod(index, 2))
    return grid


class Panel(QWidget):
    """Shows the preferences, and changes them."""

    def __init__(
        self,
        session: Session,
        recorder: Recorder,
        learner: FaceLearner,
        inspect: Callable[[], None],
    ) -> None:
        super().__init__()
        self._session, self._recorder, self._learner = session, recorder, learner
        self._methods = {
            method: button(
                name,
                _METHOD_TIPS[method],
                partial(self._set, "method", method.value),
                str(key),
                checkable=True,
            )
            for key, (method, name) in enumerate(METHOD_NAMES.items(), 1)
        }
        self._layers = {
            layer: check(name, tip, partial(self._show_layer, layer), key)
            for layer, (name, tip, key) in _OVERLAYS.items()
        }
        self._mirror = check(
            "Mirror cameras",
            "Show a camera as a mirror does; exports never are",
            partial(self._set, "mirror"),
            "F",
        )
        self._sliders = {key: Slider(*spec, name_width=78) for key, spec in _SLIDERS.items()}
        for key, slider in self._sliders.items():
            slider.moved.connect(partial(self._set, key))
        self._records = {
            CSV: button(
                "Record CSV",
                "Record every measure from now on",
                partial(recorder.toggle, CSV),
                "R",
                checkable=True,
            ),
            VIDEO: button(
                "Record video",
                "Record the picture with its overlays",
                partial(recorder.toggle, VIDEO),
                "V",
                checkable=True,
            ),
        }
        self._learn = button(
            "Learn my face",
            "Make the synthesized face look like you",
            learner.toggle,
            "P",
            checkable=True,
        )
        opacity, *tracking = self._sliders.values()
        settings = column(
            label("METHOD", "heading"),
            _grid([*self._methods.values()]),
            label("SHOW", "heading"),
            _grid([*self._layers.values()]),
            self._mirror,
            opacity,
            label("TRACKING", "heading"),
            *tracking,
            label("KEEP", "heading"),
            _grid(
                [
                    *self._records.values(),
                    button("Snapshot", "Save this frame", recorder.snapshot, "S"),
                    self._learn,
                ]
            ),
            STRETCH,
            spacing=7,
        )
        freeze = button(
            "Inspect this frame",
            "Freeze the frame, and take its fit apart",
            inspect,
            "I",
            primary=True,
        )
        self.setLayout(row(card((scrolling(settings), 1), freeze, width=268)))
        for signal in (session.preferences_changed, recorder.changed, learner.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _set(self, key: str, value: float | str) -> None:
        self._session.update(**{key: int(value) if key == "max_faces" else value})
        self._refresh()

    def _show_layer(self, layer: Overlay, shown: bool) -> None:
        others = [name for name in self._session.preferences.layers if name != layer]
        self._session.update(layers=(*others, layer.value) if shown else tuple(others))

    def _refresh(self) -> None:
        chosen = self._session.preferences
        for method, choice in self._methods.items():
            choice.setChecked(method == chosen.method)
        for layer, box in self._layers.items():
            box.setChecked(layer in chosen.layers)
        for key, slider in self._sliders.items():
            slider.show_value(getattr(chosen, key))
        for kind, record in self._records.items():
            record.setChecked(self._recorder.is_recording(kind))
        self._mirror.setChecked(chosen.mirror)
        self._learn.setChecked(self._learner.progress is not None)
