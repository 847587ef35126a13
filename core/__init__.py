"""The facefit library. Its names load on first use, so that importing the package is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .detection.hog import HogDetector
    from .geometry.box import Box
    from .measures.gaze import Gaze
    from .measures.head_pose import HeadPose
    from .model.model import Model
    from .model.model_file import load_model, save_model
    from .support.errors import FacefitError
    from .tracking.face import Face
    from .tracking.tracker import Tracker

_HOMES = {
    "Box": "geometry.box",
    "Face": "tracking.face",
    "FacefitError": "support.errors",
    "Gaze": "measures.gaze",
    "HeadPose": "measures.head_pose",
    "HogDetector": "detection.hog",
    "Model": "model.model",
    "Tracker": "tracking.tracker",
    "load_model": "model.model_file",
    "save_model": "model.model_file",
}
__all__ = [
    "Box",
    "Face",
    "FacefitError",
    "Gaze",
    "HeadPose",
    "HogDetector",
    "Model",
    "Tracker",
    "load_model",
    "save_model",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
