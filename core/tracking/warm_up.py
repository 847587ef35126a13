"""Compiling every tracking kernel ahead of the first frame. Later runs load them from a cache."""

from collections.abc import Iterator

import numpy as np

from ..detection.hog import HogDetector
from ..fitting.methods import Method
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..measures.head_pose import Intrinsics
from ..model.model import Model
from .attempt import attempt
from .track import Track


def warm_up(model: Model) -> Iterator[float]:
    """Fit a blank frame once in each way, and yield the share done."""
    frame, start = np.zeros((128, 128, 3), np.uint8), Pose(64, 64, 64)
    for done, method in enumerate((Method.ASM, Method.AAM), 1):
        yield done / 4
        tried = attempt(model, method, frame, start)
    yield 3 / 4
    Track(model, tried, Box(0, 0, 1, 1), 0.0).report(0, 0.5, Intrinsics(128, 128))
    HogDetector(model.detector).scan(frame, 1.0)
    yield 1.0
