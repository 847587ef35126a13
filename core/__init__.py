"""The facefit library. Its names load on first use, so that importing the package is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import FacefitError
    from .geometry.box import Box
    from .io.model_file import load_model, save_model
    from .model import Model
    from .tracking.detector import HogDetector
    from .tracking.face import Face
    from .tracking.head_pose import HeadPose
    from .tracking.tracker import Tracker

_HOMES = {
    "Box": "geometry.box",
    "Face": "tracking.face",
    "FacefitError": "errors",
    "HeadPose": "tracking.head_pose",
    "HogDetector": "tracking.detector",
    "Model": "model",
    "Tracker": "tracking.tracker",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
}
__all__ = [
    "Box",
    "Face",
    "FacefitError",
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
