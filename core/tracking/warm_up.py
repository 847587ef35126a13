"""Compiling every tracking kernel ahead of the first frame. Later runs load them from a cache."""

from collections.abc import Iterator

import numpy as np

from ..fitting.methods import Method
from ..geometry.pose import Pose
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from .attempt import FrameFitter
from .tracker import Tracker


def warm_up(model: Model) -> Iterator[float]:
    """Fit a blank frame once in each way, and yield the share done."""
    frame, start = np.zeros((128, 128, 3), np.uint8), Pose(64, 64, 64)
    for done, method in enumerate((Method.ASM, Method.AAM), 1):
        yield done / 4
        FrameFitter.of(model, method, frame).attempt(start)
    yield 3 / 4
    tracker = Tracker(model, max_faces=2)  # the free place makes it search too
    tracker.follow_subject(start)
    for face in tracker.update(frame, 0.0):
        dict(face.measures)
    texture = model.appearance.texture
    _ = Synthesis.of(texture, frame, start.apply(model.shape.mean)).patch
    yield 1.0
