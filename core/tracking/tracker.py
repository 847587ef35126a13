"""Faces followed through a video. This joins the detector, the tracks and the user's choice."""

import math
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from numbers import Real

from ..detection.building import build_detector
from ..detection.detector import BoxDetector, Detection, Detector
from ..fitting.methods import DEFAULT_METHOD, FAST_METHODS
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from ..support.frame import checked_image
from .attempt import HOLD_CONFIDENCE, Attempt, FrameFitter, needed_to_start, same_place
from .choice import AtPoint, Choice, InBox, NextToTheRight, Restart, pick
from .cuts import CutWatch
from .face import Face
from .identity import is_remembered
from .reporter import Held, Reporter
from .roster import Roster
from .scene_snapshot import SceneSnapshot
from .settings import DEFAULTS, Settings
from .stills import fit_picture
from .track import distance, in_frame

SCAN_PERIOD = 0.19
"""Seconds between looks for one more face, while all known ones are held."""
EAGER_SECONDS = 1.0
"""A face that was lost less than this long ago is searched for in every frame."""
SNAPSHOT_PERIOD = 0.25
NEAR_ENOUGH = 0.15
"""Object sizes."""


class State(StrEnum):
    """What the tracker is doing."""

    SEARCHING = "searching"
    TRACKING = "tracking"
    LOST = "lost"


class Tracker:
    """Follows faces, or a model's other objects, from frame to frame.

    Use one tracker for one video, from one thread at a time. It starts no thread of its own.

    Parameters
    ----------
    model
        From `load_model`. Any number of trackers may share it.
    method
        `"aam"`, `"asm"`, `"aam-classic"` or `"asm-classic"`.
    max_faces
        How many to follow at once, from 1 to 64. With one, the track stays on its person.
    smoothing
        From 0 (off) to 1. It follows the timestamps, not the count of frames.
    field_of_view
        The camera's degrees across the frame's longer side, from 5 to 170. It affects only the
        measures in three dimensions.
    detector
        Anything whose `detect(frame)` returns `(x, y, width, height)` boxes in pixels, framed as
        the model's own detector frames an object. It then serves every search. To tell
        bystanders apart it is also given a blurred copy of a recent frame, of the same size.

    Raises
    ------
    FacefitError
        If a setting is out of range.

    Examples
    --------
    >>> tracker = Tracker(load_model(), max_faces=2)
    >>> for face in tracker.update(frame, timestamp):
    ...     print(face.id, face.points[30], face.head.yaw)
    """

    def __init__(
        self,
        model: Model,
        method: str = DEFAULTS.method,
        max_faces: int = DEFAULTS.max_faces,
        smoothing: float = DEFAULTS.smoothing,
        *,
        field_of_view: float = DEFAULTS.field_of_view,
        detector: BoxDetector | Detector | None = None,
    ) -> None:
        require(isinstance(model, Model), "a tracker needs a model; get one from load_model()")
        self.model = model
        self._settings = Settings(method, max_faces, smoothing, field_of_view)
        self._camera = Intrinsics(0, 0, field_of_view)
        self.reset()
        if not isinstance(detector, Detector):
            require(
                detector is None or hasattr(detector, "detect"),
                "a detector needs a method detect(frame)",
            )
            detector = build_detector(model, boxes=detector)
        self.configure(self._settings, detector)

    def configure(self, settings: Settings, detector: Detector) -> None:
        """Use other settings, and the detector that goes with them, without losing the tracks."""
        self._settings, self._detector = settings, detector
        self._camera = self._camera._replace(field_of_view=settings.field_of_view)
        self._roster.set_places(settings.max_faces)
        is_fast = settings.method in FAST_METHODS
        self._n_levels = len(self.model.fitter(settings.method).sizes) if is_fast else 0

    def reset(self) -> None:
        """Forget every face, as for another video. Ids count from 0 again."""
        self._roster = Roster(self._settings.max_faces)
        self._reporter = Reporter(self.model)
        self._time = self._scanned_at = self._snapshot_at = -math.inf
        self._cuts = CutWatch()
        self._choice: Choice | None = None
        self._candidates: Callable[[], list[Detection] | None] | None = None
        self._restart: tuple[Restart, bool] | None = None
        self._is_cut = False
        self._chosen: Pose | None = None
        self._is_neutral = False

    def start_from(self, box: Box) -> None:
        """In the next frame, track the object that `box` fits tightly around.

        Parameters
        ----------
        box
            `(x, y, width, height)` in pixels. If no object is found in it, nothing changes.

        Raises
        ------
        FacefitError
            If the box is less than a pixel wide or high.
        """
        self.request(InBox(Box(*box)))

    def choose(self, x: float, y: float) -> None:
        """In the next frame, track the face at this pixel, in place of another if need be."""
        self.request(AtPoint(x, y))

    def choose_next(self) -> None:
        """In the next frame, track the next face to the right, or else the leftmost."""
        self.request(NextToTheRight())

    def set_neutral(self) -> None:
        """Take the faces of the next frame that has any as being at rest: every expression is 0.

        That holds for as long as each keeps its id.
        """
        self._is_neutral = True

    def request(self, choice: Choice) -> None:
        """Carry out a choice in the next frame. `chosen` then says what came of it."""
        self._choice, self._candidates = choice, None

    @property
    def is_choosing(self) -> bool:
        """Whether a choice still waits, for a frame or for a search in the background."""
        return self._choice is not None

    def follow_subject(self, pose: Pose | None) -> int:
        """Keep one place, for good, for one object, which is at `pose` in the next frame.

        With no pose, the tracker decides where it is. Returns the id that it is reported under.
        """
        if pose is not None:
            self.restart(Restart(0, pose), by_hand=False)
        return self._roster.reserve_for_subject()

    def restart(self, restart: Restart, *, by_hand: bool) -> None:
        """In the next frame, put the subject, or else the first face, where `restart` says.

        Unless that is `by_hand`, a track that is near enough already is left alone.
        """
        self._restart = restart, by_hand

    @property
    def is_cut(self) -> bool:
        """Whether the newest frame seems not to go on from the one before."""
        return self._is_cut

    @property
    def state(self) -> State:
        """`"tracking"` if any face is held, `"lost"` for three seconds after, or `"searching"`."""
        known = [state for state in self._roster.states if is_remembered(state, self._time)]
        if any(state.held for state in known):
            return State.TRACKING
        return State.LOST if known else State.SEARCHING

    @property
    def attempt(self) -> Attempt | None:
        """The newest frame's fit of the first face, even if that fit lost it."""
        known = (track for track in self._roster.tracks if is_remembered(track.state, self._time))
        first = min(known, key=lambda track: not track.state.held, default=None)
        return first.attempt if first else None

    @property
    def chosen(self) -> Pose | None:
        """Where the chosen object is, if a choice was carried out in the newest frame."""
        return self._chosen

    def update(self, frame: Image, timestamp: float) -> list[Face]:
        """Track the next frame.

        Parameters
        ----------
        frame : (height, width), (height, width, 3) or (height, width, 4) uint8 array
            Grey, BGR or BGRA, in any memory layout. It is neither changed nor kept.
        timestamp
            Seconds. One that repeats or goes back restarts the smoothing.

        Returns
        -------
        list of Face
            Those that are held in this frame, the longest tracked first.

        Raises
        ------
        FacefitError
            If the frame has another type or shape, or the timestamp is not a finite number.
        """
        frame = checked_image(frame)
        require(
            isinstance(timestamp, (float, Real)) and math.isfinite(timestamp),
            "the timestamp is not a finite number",
        )
        held = self.follow(frame, timestamp)
        if self._is_cut:
            self._reporter.cut()
        faces = self._reporter.report(held, frame, timestamp, self._settings, self._is_neutral)
        self._is_neutral &= not faces
        return faces

    def follow(self, frame: Image, timestamp: float) -> list[Held]:
        """`update` without its checks, its smoothing and its measures. A `Reporter` adds those."""
        self._keep_in_step(frame, timestamp)
        roster, fitter = self._roster, FrameFitter.of(self.model, self._settings.method, frame)
        roster.follow(fitter, timestamp, self._camera, self._n_levels)
        self._chosen = None
        if self._choice is not None:
            self._carry_out(self._choice, frame, fitter)
        corrected = self._restart and self._put(*self._restart, fitter)
        if not roster.is_full:
            self._search(frame, fitter)
            if any(track.state.held and not track.state.scenes for track in roster.shown):
                self._snapshot_at = -math.inf
        if timestamp - self._snapshot_at >= SNAPSHOT_PERIOD and roster.remember(
            partial(SceneSnapshot, self.model, self._detector, frame), timestamp
        ):
            self._snapshot_at = timestamp
        return [
            Held(state.id, track.attempt, state.box, state.id == corrected)
            for track in roster.tracks
            if (state := track.state).held and state.id is not None
        ]

    def _keep_in_step(self, frame: Image, timestamp: float) -> None:
        """Carry the tracks over a clock that went back, a change of resolution, or a cut."""
        if timestamp < self._time:
            self._scanned_at = self._snapshot_at = -math.inf
            for track in self._roster.tracks:
                track.shift_clock(timestamp - self._time)
        self._time = timestamp
        height, width = frame.shape[:2]
        if (width, height) != self._camera[:2]:
            old, self._camera = self._camera, self._camera._replace(width=width, height=height)
            self._snapshot_at = -math.inf
            for track in self._roster.tracks:
                track.resize(old, self._camera)
        self._is_cut = self._cuts.is_cut(frame)
        if self._is_cut:
            self._roster.cut()

    def _carry_out(self, choice: Choice, frame: Image, fitter: FrameFitter) -> None:
        candidates: list[Detection] | None = []
        if not isinstance(choice, InBox):
            self._candidates = self._candidates or self._detector.defer(
                partial(self._objects_in, frame)
            )
            candidates = self._candidates()
        if candidates is None:
            return
        self._choice = self._candidates = None
        picked = pick(choice, self._roster.states, candidates, self.model.box_start)
        if picked and (found := fitter.near(picked.start, picked.params, HOLD_CONFIDENCE)):
            self._roster.put_first(found, picked.box, self._time)
            self._chosen, self._snapshot_at = found.fit.pose, -math.inf

    def _objects_in(self, frame: Image) -> list[Detection]:
        """Every object in a frame, for the user to choose from."""
        fitter = FrameFitter.of(self.model, DEFAULT_METHOD, frame)
        fits = fit_picture(self.model, DEFAULT_METHOD, frame, self._detector)
        return [Detection(Box.around(f.fit.points), f.fit.pose, fitter.view_of(f)) for f in fits]

    def _put(self, restart: Restart, by_hand: bool, fitter: FrameFitter) -> int | None:
        """Returns the id of the track, if it was put `by_hand`."""
        self._restart, own = None, self._roster.own_track(restart.pose)
        if (
            own
            and own.state.held
            and distance(own.state.pose, restart.pose) < NEAR_ENOUGH
            and not by_hand
        ):
            return None
        found, self._snapshot_at = fitter.restarted(restart.pose, restart.points), -math.inf
        identity = self._roster.restart(found, Box.around(found.fit.points), self._time)
        return identity if by_hand else None

    def _search(self, frame: Image, fitter: FrameFitter) -> None:
        """Give free places to waiting bystanders, then to whatever the detector finds."""
        roster, now = self._roster, self._time
        all_held = {track.state.held for track in roster.shown} == {True}
        roster.promote_bystanders(now)
        if all_held and 0 < now - self._scanned_at < SCAN_PERIOD:
            return
        is_first, self._scanned_at = self._scanned_at == -math.inf, now
        just_lost = (
            now - t.state.seen_at < EAGER_SECONDS for t in roster.shown if not t.state.held
        )
        eager = self._is_cut or any(just_lost)
        for detections in self._detector.search(frame, None if is_first else now, eager=eager):
            for found, box in self._believed(detections, fitter):
                if not roster.is_full and not roster.covers(found.fit.pose):
                    roster.admit(found, box, now)
            if roster.is_full:
                break

    def _believed(
        self, detections: list[Detection], fitter: FrameFitter
    ) -> list[tuple[Attempt, Box]]:
        """The fits that are on new objects, with their boxes, the largest first."""
        believed: list[tuple[Attempt, Box]] = []
        for detection in detections:
            known = (same_place(detection.start, found.fit.pose) for found, _ in believed)
            if not (self._roster.covers(detection.start) or any(known)):
                found = fitter.best(detection)
                sure = found.confidence >= needed_to_start(detection)
                if sure and in_frame(found.fit.pose, self._camera):
                    believed.append((found, detection.box))
        return sorted(believed, key=lambda pair: -pair[0].fit.pose.scale)
