"""The scans that make up a search: upright, past the edge, in shade, rolled and smaller."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import cv2

from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import to_grey
from ..model.model import SideView
from ..support.arrays import Array, Image
from .changes import Changes, pattern_of
from .detector import Detection, Detector, Passes
from .hog import MAX_SCAN_PIXELS, WINDOW, Filters, Proposal, frontal_filter, max_zoom, resized
from .sizes import MIN_SIZE, USUAL_SIZE

THRESHOLD = -1.0
"""dlib scores many hard faces just below its own threshold of 0."""
MAX_WEAK = 6
"""How many of the frontal filter's proposals below 0 are tried in each scan."""
LARGE = 0.25
"""Objects that are rolled, or cross the edge, are looked for from this share of the height."""
BORDER = 0.2
CONTRAST_LIMIT = 4.0
ROLL = math.radians(40)
LARGEST_FIRST = (0.38, 0.6)
"""A first frame is scanned at these shares of the usual zoom first, and only from the front."""
PERIOD = 0.18
"""Seconds between two searches of a video, unless a face was just lost."""
RARE_SHARE, RARE_PIXELS = 0.3, 30_000
"""The unusual scans together may read this share of the pixels that the usual scan reads, plus
this many pixels a second."""
_FRONT, _SIDES, _ALL = slice(1), slice(1, None), slice(None)


class ScanPlan(NamedTuple):
    """One kind of scan of a grey picture, and the zoom at which it reads the picture."""

    search: Callable[[Image], list[Detection]]
    zoom: float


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
        self._weights = weights
        self._filters = Filters([weights, *(view.detector for view in side_views)])
        self._views = [(within, None), *((v.detector_start, v.params) for v in side_views)]
        self._min_size, self._stills = min_size, stills
        self._shape: tuple[int, ...] = ()
        self._plans: deque[tuple[ScanPlan, Changes]] = deque()
        self._searched_at = -math.inf
        self._credit, self._was_eager = 0.0, False

    def search(self, frame: Image, timestamp: float | None, *, eager: bool = False) -> Passes:
        if self._stills:
            yield from self.search_still(frame)
            yield from self.search_harder(frame)
            return
        if timestamp is None or frame.shape[:2] != self._shape:
            self._begin(frame.shape[:2])
        if timestamp is None:
            yield from self._scan_by_every_plan(to_grey(frame))
            return
        seconds, begins = timestamp - self._searched_at, eager and not self._was_eager
        self._was_eager = eager
        if 0 < seconds < PERIOD and not eager:
            return
        if begins:
            for _, changes in self._plans:
                changes.forget()
        self._searched_at, pattern, usual = timestamp, pattern_of(frame), self._plans[0]
        found, n_pixels = self._search_changes(frame, pattern, *usual)
        self._credit = (
            min(self._credit, 0) + RARE_SHARE * n_pixels + RARE_PIXELS * min(abs(seconds), 1)
        )
        yield found
        for rare in list(self._plans)[1:]:  # each goes to the back once it has had its turn
            if self._credit > 0:
                self._plans.remove(rare)
                self._plans.append(rare)
                found, n_pixels = self._search_changes(frame, pattern, *rare)
                self._credit -= n_pixels
                yield found

    def _usual_zoom(self, shape: tuple[int, ...]) -> float:
        return WINDOW / (max(self._min_size, USUAL_SIZE) * shape[0])

    def _begin(self, shape: tuple[int, ...]) -> None:
        """List the plans for frames of a size, the usual one first."""
        zoom = self._usual_zoom(shape)
        plain = min(zoom, 1.0)  # enlarging a small video costs more than all else
        upright = [self._plan(plain, which) for which in (_FRONT, _SIDES)[: len(self._views)]]
        plans = [*upright, *self._unusual(shape, zoom), *self._smaller(shape, plain)]
        self._shape, self._searched_at = shape, -math.inf
        self._plans = deque((plan, Changes(shape, WINDOW / plan.zoom)) for plan in plans)

    def _scan_by_every_plan(self, grey: Image) -> Passes:
        zoom, (_, *others) = self._usual_zoom(grey.shape), self._plans
        first = Filters([frontal_filter() if self._weights is None else self._weights])
        for share in LARGEST_FIRST:
            yield self._detections(first.scan(grey, share * zoom, THRESHOLD))
        yield self._upright(grey, zoom, _ALL)
        pattern = pattern_of(grey)
        for plan, changes in others[len(self._views) > 1 :]:
            if not (found := plan.search(grey)):
                changes.take(pattern)
            yield found

    def _search_changes(
        self, frame: Image, pattern: Array, plan: ScanPlan, changes: Changes
    ) -> tuple[list[Detection], float]:
        """The detections, and how many pixels were scanned."""
        found, n_pixels = [], 0.0
        for region in changes.take(pattern):
            rows, columns = region.slices(frame.shape)
            shift, n_pixels = Pose(columns.start, rows.start), n_pixels + region.area * plan.zoom**2
            for box, start, params, is_strong in plan.search(to_grey(frame[rows, columns])):
                in_frame = Box.around(shift.apply(box.corners))
                found.append(Detection(in_frame, shift.after(start), params, is_strong))
                if is_strong:  # there may be no place for it yet
                    changes.forget(in_frame)
        return found, n_pixels

    def search_still(self, image: Image) -> Passes:
        yield self._upright(image, 1.0, _ALL)
        if max_zoom(image.shape) > 1:
            yield self._upright(image, 2.0, _FRONT)

    def search_harder(self, image: Image) -> Passes:
        grey = to_grey(image)
        if len(self._views) > 1 and max_zoom(image.shape) > 1:
            yield self._upright(grey, 2.0, _SIDES)
        yield from (plan.search(grey) for plan in self._unusual(grey.shape, math.inf))

    def search_thumbnail(
        self, thumbnail: Image, frame_size: tuple[int, int], smallest: float
    ) -> list[Detection]:
        grey = thumbnail if thumbnail.ndim == 2 else thumbnail[..., 1]  # green will do
        return self._detections(self._filters.scan(grey, WINDOW / smallest, 0.0, _FRONT))

    def _upright(self, image: Image, zoom: float, which: slice) -> list[Detection]:
        return self._detections(self._filters.scan(image, zoom, THRESHOLD, which))

    def _plan(self, zoom: float, which: slice) -> ScanPlan:
        return ScanPlan(partial(self._upright, zoom=zoom, which=which), zoom)

    def _smaller(self, shape: tuple[int, ...], zoom: float) -> list[ScanPlan]:
        """Each doubles the zoom of the one before."""
        plans, most = [], min(WINDOW / (self._min_size * shape[0]), max_zoom(shape), 2.0)
        while zoom < most / 1.05:
            zoom = most if 2.5 * zoom >= most else 2 * zoom
            plans.append(self._plan(zoom, _FRONT))
        return plans

    def _unusual(self, shape: tuple[int, ...], most: float) -> list[ScanPlan]:
        zoom = min(WINDOW / (LARGE * min(shape)), most, 2.0)
        moves = (
            (0.0, BORDER, _ALL, False),
            (0.0, 0.0, _FRONT, True),
            (ROLL, 0.0, _FRONT, False),
            (-ROLL, 0.0, _FRONT, False),
        )
        return [ScanPlan(partial(self._moved, zoom, *move), zoom) for move in moves]

    def _moved(
        self, zoom: float, angle: float, border: float, which: slice, evened: bool, grey: Image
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
            Detection(
                Box.around(back.apply(box.corners)), back.after(start), params, is_strong=False
            )
            for box, start, params, _ in found
        ]

    def _detections(self, proposals: Sequence[Proposal]) -> list[Detection]:
        """The strong detections, the largest first, and then the best of the weak ones."""
        strong = [p for p in proposals if p.score >= 0 and p.filter == 0]
        kept = sorted(strong, key=lambda proposal: -proposal.box.area)
        for number in range(len(self._views)):
            own = sorted((p for p in proposals if p.filter == number), key=lambda p: -p.score)
            kept += [p for p in own if p.score >= 0 and number]
            kept += [p for p in own if p.score < 0][: MAX_WEAK // (2 if number else 1)]
        return [
            Detection(
                p.box,
                p.box.pose.after(self._views[p.filter][0]),
                self._views[p.filter][1],
                p in strong,
            )
            for p in kept
        ]
