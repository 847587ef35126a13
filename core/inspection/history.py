"""The last few seconds of a face's surroundings, kept in memory so that a loss can be examined."""

import math
import threading
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import REACH, to_grey
from ..model.model import Model
from ..support.arrays import Image, Points
from ..tracking.attempt import Attempt
from ..tracking.result import Result
from .traced_fit import Inspection, Scene

SECONDS = 5.0
MAX_BYTES = 60_000_000
COLOUR_SIDE = 96
"""Colour is kept at about this many pixels across. The grey pixels that the fit read are exact."""


@dataclass(frozen=True, eq=False)
class PastFit:
    """One frame's fit, with a coarse colour picture and the pose that puts it in the frame."""

    index: int
    taken_at: float
    model: Model
    method: str
    held: bool
    synthetic: bool
    attempt: Attempt
    colours: Image
    colours_pose: Pose

    def inspection(self, title: str = "", truth: Points | None = None) -> Inspection:
        """The fit again, from the start it had and on the pixels it had."""
        pyramid = self.attempt.pyramid
        grey, pose = pyramid.octaves[0], Pose.of(pyramid.spacing, pyramid.origin)
        onto = pose.inverse().after(self.colours_pose).matrix()
        tint = cv2.warpAffine(self.colours, onto, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        detail = grey.astype(np.int16) - to_grey(tint)
        picture = (tint + detail[..., None]).clip(0, 255).astype(np.uint8)
        scene = Scene(title, picture, self.attempt.start, truth, pose, pyramid)
        return Inspection(self.model, self.method, scene, self.attempt.options)

    @property
    def n_bytes(self) -> int:
        """The memory held, counting octaves that are yet to be made."""
        return self.colours.nbytes + self.attempt.pyramid.octaves[0].nbytes * 4 // 3 + 8192


class History:
    """The last seconds of fits, in memory only. One thread adds, and any thread may read."""

    def __init__(self) -> None:
        self._past_fits: deque[PastFit] = deque()
        self._n_bytes = 0
        self._lock = threading.Lock()

    def add(self, result: Result) -> None:
        """Keep a frame if it has a fit. While there is none, what was kept stays."""
        if (attempt := result.attempt) is None:
            return
        frame, method, start = result.frame, result.settings.method, attempt.start
        reach = REACH * start.scale
        rows, columns = Box(start.x, start.y, 0, 0).grown(reach).slices(frame.image.shape)
        stride = math.ceil(2 * reach / COLOUR_SIDE)
        colours = frame.image[rows, columns][::stride, ::stride].copy()
        pose, held = Pose(columns.start, rows.start, stride), bool(result.faces)
        past = PastFit(
            frame.index,
            frame.taken_at,
            result.model,
            method,
            held,
            frame.synthetic,
            attempt,
            colours,
            pose,
        )
        with self._lock:
            past_fits = self._past_fits
            is_tracked_again = past_fits and past_fits[-1].taken_at == frame.taken_at
            if is_tracked_again:
                self._n_bytes -= past_fits.pop().n_bytes
            past_fits.append(past)
            self._n_bytes += past.n_bytes
            while self._n_bytes > MAX_BYTES or frame.taken_at - past_fits[0].taken_at > SECONDS:
                self._n_bytes -= past_fits.popleft().n_bytes

    def past_fits(self) -> list[PastFit]:
        """What is kept, oldest first."""
        with self._lock:
            return list(self._past_fits)
