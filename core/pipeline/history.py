"""The last few seconds of a face's surroundings, kept in memory so that a loss can be examined."""

import math
import threading
from collections import deque
from dataclasses import dataclass

import cv2

from ..arrays import Image, Points
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import REACH
from ..inspection import Inspection, Scene
from ..model import Model
from ..tracking.attempt import Attempt
from .result import Result

SECONDS = 5.0
MAX_BYTES = 100_000_000
PICTURE_SIDE = 380
"""The kept colour picture is at most this many pixels across. The fit's own pixels are exact."""


@dataclass(frozen=True, eq=False)
class Moment:
    """One frame's fit, with a picture around it and the pose that puts it in the frame."""

    index: int
    taken_at: float
    model: Model
    method: str
    held: bool
    attempt: Attempt
    picture: Image
    picture_pose: Pose

    def inspection(self, title: str = "", truth: Points | None = None) -> Inspection:
        """The fit again, from the start it had and on the pixels it had."""
        scene = Scene(
            title, self.picture, self.attempt.start, truth, self.picture_pose, self.attempt.pyramid
        )
        return Inspection(self.model, self.method, scene)

    @property
    def n_bytes(self) -> int:
        """The memory held, counting octaves that are yet to be made."""
        return self.picture.nbytes + self.attempt.pyramid.octaves[0].nbytes * 4 // 3 + 8192


class History:
    """One thread adds, any thread reads. Nothing here ever reaches a disk."""

    def __init__(self) -> None:
        self._moments: deque[Moment] = deque()
        self._n_bytes = 0
        self._lock = threading.Lock()

    def add(self, result: Result) -> None:
        """Keep a frame if it has a fit. While there is none, what was kept stays."""
        if (attempt := result.attempt) is None:
            return
        shot, start = result.shot, attempt.start
        reach = REACH * start.scale
        rows, columns = Box(start.x, start.y, 0, 0).grown(reach).slices(shot.image.shape)
        rate = len(self._moments) / SECONDS
        stride = math.ceil(2 * reach / PICTURE_SIDE * max(1.0, rate / 25) ** 0.5)
        picture = shot.image[rows, columns]
        picture = cv2.resize(
            picture,
            (-(-picture.shape[1] // stride), -(-picture.shape[0] // stride)),
            interpolation=cv2.INTER_NEAREST,
        )
        settings, pose = result.settings, Pose(columns.start, rows.start, stride)
        moment = Moment(
            shot.index,
            shot.taken_at,
            settings.model,
            settings.method,
            bool(result.faces),
            attempt,
            picture,
            pose,
        )
        with self._lock:
            if (
                self._moments and self._moments[-1].taken_at == shot.taken_at
            ):  # a paused frame again
                self._n_bytes -= self._moments.pop().n_bytes
            self._moments.append(moment)
            self._n_bytes += moment.n_bytes
            while self._n_bytes > MAX_BYTES or shot.taken_at - self._moments[0].taken_at > SECONDS:
                self._n_bytes -= self._moments.popleft().n_bytes

    def moments(self) -> list[Moment]:
        """What is kept, oldest first."""
        with self._lock:
            return list(self._moments)
