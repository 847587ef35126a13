"""The ways in which HOG filters search: upright, past the edge, in shade, rolled and smaller."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import cv2

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import to_grey
from ..model.model import SideView
from ..support.arrays import Array, Image
from .detector import Detection, Detector, Passes
from .hog import MAX_SCAN_PIXELS, WINDOW, Filters, Proposal, max_zoom, resized
from .sizes import MIN_SIZE, USUAL_SIZE

THRESHOLD = -1.0
"""dlib scores many hard faces just below its own threshold of 0."""
MAX_DOUBTFUL = 6
"""Of each filter's proposals below 0, in each scan."""
LARGE = 0.25
"""Objects that are rolled, or cross the edge, are looked for from this share of the height."""
BORDER = 0.2
CONTRAST_LIMIT = 4.0
ROLL = math.radians(40)
TURN_SECONDS = 0.2
"""In a video, one of the rarer ways of searching takes its turn this often."""
_FRONT, _SIDES, _ALL = slice(1), slice(1, None), slice(None)

Way = Callable[[], list[Detection]]


class HogSearch(Detector):
    """A model's `weights`, the mean shape's pose `within` their boxes, and its side views.

    `search` belongs to one video. Any thread may call the other methods.
    """

    def __init__(
        self,
        weights: Array | None,
        within: Pose,
        side_views: Sequence[SideView] = (),
        min_size: float = MIN_SIZE,
        *,
        stills: bool = False,
    ) -> None:
        self._filters = Filters([weights, *(view.detector for view in side_views)])
        self._views = [(within, None), *((v.detector_start, v.params) for v in side_views)]
        self._min_size, self._stills = min_size, stills
        self._turn, self._turned_at = 0, -math.inf

    def search(self, frame: Image, timestamp: float | None) -> Passes:
        if self._stills:
            yield from self.search_still(frame)
            yield from self.search_harder(frame)
            return
        grey = to_grey(frame)
        zoom = WINDOW / (max(self._min_size, USUAL_SIZE) * len(grey))
        others = [*self._unusual(grey, zoom), *self._smaller(grey, zoom)]
        if timestamp is None:
            yield self._upright(grey, zoom, _ALL)
            yield from (way() for way in others)
            return
        yield self._upright(grey, zoom, _FRONT)
        if not 0 < timestamp - self._turned_at < TURN_SECONDS:
            if len(self._views) > 1:  # profiles are the commonest, and get every other turn
                sides = partial(self._upright, grey, zoom, _SIDES)
                others = [way for other in others for way in (sides, other)]
            self._turn, self._turned_at = self._turn + 1, timestamp
            yield others[(self._turn - 1) % len(others)]()

    def search_still(self, image: Image) -> Passes:
        yield self._upright(image, 1.0, _ALL)
        if max_zoom(image) > 1:
            yield self._upright(image, 2.0, _FRONT)

    def search_harder(self, image: Image) -> Passes:
        grey = to_grey(image)
        if len(self._views) > 1 and max_zoom(image) > 1:
            yield self._upright(grey, 2.0, _SIDES)
        yield from (way() for way in self._unusual(grey, math.inf))

    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        grey = thumbnail if thumbnail.ndim == 2 else thumbnail[..., 1]  # green will do
        return self._detections(self._filters.scan(grey, WINDOW / smallest, 0.0, _FRONT))

    def _upright(self, image: Image, zoom: float, which: slice) -> list[Detection]:
        return self._detections(self._filters.scan(image, zoom, THRESHOLD, which))

    def _smaller(self, grey: Image, zoom: float) -> list[Way]:
        """Each doubles the zoom of the one before."""
        ways: list[Way] = []
        most = min(WINDOW / (self._min_size * len(grey)), max_zoom(grey), 2.0)
        while zoom < most / 1.05:
            zoom = most if 2.5 * zoom >= most else 2 * zoom
            ways.append(partial(self._upright, grey, zoom, _FRONT))
        return ways

    def _unusual(self, grey: Image, most: float) -> list[Way]:
        zoom = min(WINDOW / (LARGE * min(grey.shape)), most, 2.0)
        return [
            partial(self._moved, grey, zoom, 0.0, BORDER, _ALL),
            partial(self._moved, grey, zoom, 0.0, 0.0, _FRONT, evened=True),
            partial(self._moved, grey, zoom, ROLL, 0.0, _FRONT),
            partial(self._moved, grey, zoom, -ROLL, 0.0, _FRONT),
        ]

    def _moved(
        self,
        grey: Image,
        zoom: float,
        angle: float,
        border: float,
        which: slice,
        *,
        evened: bool = False,
    ) -> list[Detection]:
        """Scan a copy that is turned by `angle`, with a border of a share of its height.

        If its contrast is `evened`, the shaded half of an object counts as much as the lit one.
        """
        zoom = min(zoom, math.sqrt(MAX_SCAN_PIXELS) / sum(grey.shape))
        if min(grey.shape) * zoom < WINDOW / 2:
            return []
        small = resized(grey, zoom)
        if evened:
            small = cv2.createCLAHE(CONTRAST_LIMIT).apply(small)
        height, width = small.shape
        margin = 2 * border * min(height, width)
        across, down = abs(math.cos(angle)), abs(math.sin(angle))
        size = (
            round(width * across + height * down + margin),
            round(height * across + width * down + margin),
        )
        onto = Pose(size[0] / 2, size[1] / 2, 1, angle).after(Pose(-width / 2, -height / 2))
        canvas = cv2.warpAffine(small, onto.matrix(), size, borderMode=cv2.BORDER_REPLICATE)
        back = onto.after(Pose(scale=zoom)).inverse()
        found = self._detections(self._filters.scan(canvas, 1.0, THRESHOLD, which))
        return [
            Detection(Box.around(back.apply(box.corners)), back.after(start), params, sure=False)
            for box, start, params, _ in found
        ]

    def _detections(self, proposals: Sequence[Proposal]) -> list[Detection]:
        """The sure ones, the largest first; then the best of the others."""
        sure = [p for p in proposals if p.score >= 0 and p.filter == 0]
        kept = sorted(sure, key=lambda proposal: -proposal.box.area)
        for number in range(len(self._views)):
            own = sorted((p for p in proposals if p.filter == number), key=lambda p: -p.score)
            kept += [p for p in own if p.score >= 0 and number]
            kept += [p for p in own if p.score < 0][: MAX_DOUBTFUL // (2 if number else 1)]
        return [
            Detection(
                p.box,
                p.box.pose.after(self._views[p.filter][0]),
                self._views[p.filter][1],
                p in sure,
            )
            for p in kept
        ]
