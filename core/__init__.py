"""The facefit library. Its names load on first use, so that importing the package is instant."""

lazy from .detection.hog import HogDetector
lazy from .geometry.box import Box
lazy from .measures.gaze import Gaze
lazy from .measures.head_pose import HeadPose
lazy from .model.model import Model
lazy from .model.model_file import load_model, save_model
lazy from .pipeline.export import track
lazy from .support.errors import FacefitError
lazy from .tables.tracks import Tracks
lazy from .tracking.face import Face
lazy from .tracking.tracker import Tracker

__all__ = [
    "Box",
    "Face",
    "FacefitError",
    "Gaze",
    "HeadPose",
    "HogDetector",
    "Model",
    "Tracker",
    "Tracks",
    "load_model",
    "save_model",
    "track",
]
