"""The Live workspace's settings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from ....core.fitting.methods import Method
from ...names import METHOD_NAMES
from ...overlays import Overlay, View
from ..controls import (
    STRETCH,
    Fold,
    Slider,
    button,
    card,
    check,
    column,
    grid,
    label,
    row,
    scrolling,
)
from ..session import Session
from .effect_controls import EffectControls
from .learning import FaceLearner
from .recorder import CSV, VIDEO, Recorder

_METHOD_TIPS = {
    Method.AAM: "Fit from the shape-free texture's gradients",
    Method.ASM: "Fit from an expert at each landmark",
    Method.AAM_CLASSIC: "The textbook AAM: fit from δg",
    Method.ASM_CLASSIC: "The textbook ASM: fit from profiles",
}
_VIEWS = {
    View.OVERLAY: ("Overlay", "Draw the model on the picture", "5"),
    View.BESIDE: ("Side by side", "Show the model beside the picture", "6"),
    View.WIPE: ("Wipe", "Drag a line between the picture and the model", "7"),
    View.MODEL: ("Model alone", "Show only what the model draws", "8"),
}
_OVERLAYS = {
    Overlay.LANDMARKS: ("Landmarks", "Show the landmarks", "L"),
    Overlay.CONTOURS: ("Contours", "Show the contours", "C"),
    Overlay.MESH: ("Mesh", "Show the mesh", "M"),
    Overlay.BOX: ("Detector box", "Show the box that the track started from", "B"),
    Overlay.TEXTURE: ("Texture", "Show the synthesized texture", "T"),
    Overlay.MEASURES: ("Measures", "Show head pose, eyes and mouth", "H"),
    Overlay.HEAD: ("3D head", "Show the 3D head as a wire mesh", "O"),
    Overlay.GAZE: ("Gaze", "Show the irises, and where they look", "E"),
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


class Panel(QWidget):
    """Shows the preferences, and changes them."""

    def __init__(
        self,
        session: Session,
        recorder: Recorder,
        learner: FaceLearner,
        textures: QWidget,
        sending: QWidget,
        set_neutral: Callable[[], None],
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
            "Teach the texture and the classic AAM your face, in fifteen seconds",
            learner.toggle,
            "P",
            checkable=True,
        )
        self._views = {
            view: button(name, tip, partial(self._set, "view", view.value), key, checkable=True)
            for view, (name, tip, key) in _VIEWS.items()
        }
        self._plots = check(
            "Plots",
            "Show plots of the last seconds, and the timings",
            partial(self._set, "plots"),
            "Q",
        )
        self._face_panel = button(
            "Expression",
            "Show the expression as bars, and the head from the side",
            partial(self._toggle, "face_panel"),
            "A",
            checkable=True,
        )
        neutral = button(
            "Set neutral", "Take your present face and pose as neutral", set_neutral, "Z"
        )
        self.effects = EffectControls(session)
        opacity, *tracking = self._sliders.values()
        snapshot = button("Snapshot", "Save this frame", recorder.snapshot, "S")
        settings = column(
            label("VIEW", "heading"),
            grid(*self._views.values()),
            label("THE MODEL'S FACE", "heading"),
            self.effects,
            self._learn,
            label("METHOD", "heading"),
            grid(*self._methods.values()),
            Fold("Overlays", grid(*self._layers.values(), self._plots, self._mirror), opacity),
            Fold("Games and avatars", grid(self._face_panel, neutral), sending),
            Fold("Shape-free texture", textures),
            Fold("Tracking", *tracking),
            Fold("Record", grid(*self._records.values(), snapshot)),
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
        self.setLayout(row(card((scrolling(settings), 1), freeze, width=256)))
        for signal in (session.preferences_changed, recorder.changed, learner.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _set(self, key: str, value: float | str) -> None:
        self._session.update(**{key: int(value) if key == "max_faces" else value})
        self._refresh()

    def _toggle(self, key: str) -> None:
        self._set(key, not getattr(self._session.preferences, key))

    def _show_layer(self, layer: Overlay, shown: bool) -> None:
        others = [name for name in self._session.preferences.layers if name != layer]
        self._session.update(layers=(*others, layer.value) if shown else tuple(others))

    def _refresh(self) -> None:
        chosen = self._session.preferences
        for method, choice in self._methods.items():
            choice.setChecked(method == chosen.method)
        for view, choice in self._views.items():
            choice.setChecked(view == chosen.view)
        self._plots.setChecked(chosen.plots)
        self._face_panel.setChecked(chosen.face_panel)
        for layer, box in self._layers.items():
            box.setChecked(layer in chosen.layers)
        for key, slider in self._sliders.items():
            slider.show_value(getattr(chosen, key))
        for kind, record in self._records.items():
            record.setChecked(self._recorder.is_recording(kind))
        self._mirror.setChecked(chosen.mirror)
        self._learn.setChecked(self._learner.progress is not None)
