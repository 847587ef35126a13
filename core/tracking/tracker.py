"""Faces followed through a video. This joins the detector, the tracks and the user's choice."""

import math
from enum import StrEnum
from functools import partial
from numbers import Real

from ..detection.detector import BoxDetector, Detector, build_detector
from ..fitting.methods import Method
from ..fitting.trace import FitOptions
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from ..support.frame import checked_image
from .attempt import (
    HOLD_CONFIDENCE,
    START_CONFIDENCE,
    Attempt,
    FitFrom,
    attempt,
    converge,
    fit_near,
)
from .choice import AtPoint, Choice, InBox, NextToTheRight, pick
from .face import Face
from .identity import is_remembered
from .roster import Roster
from .scene_snapshot import SceneSnapshot
from .settings import DEFAULTS, Settings
from .track import in_frame

SCAN_PERIOD = 0.25
"""Seconds between looks for one more face, while all known ones are held."""
SNAPSHOT_PERIOD = 0.25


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
        head's pose.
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
            detector = build_detector(model, boxes=detector)
        self.configure(self._settings, detector)

    def configure(self, settings: Settings, detector: Detector) -> None:
        """Use other settings, and the detector that goes with them, without losing the tracks."""
        self._settings, self._detector = settings, detector
        self._camera = self._camera._replace(field_of_view=settings.field_of_view)
        self._roster.set_places(settings.max_faces)
        finer = FitOptions(levels=tuple(range(1, len(self.model.fitter(settings.method).sizes))))
        self._shortcut = finer if settings.method in (Method.AAM, Method.ASM) else None

    def reset(self) -> None:
        """Forget every face, as at a cut to another scene. Ids count from 0 again."""
        self._roster = Roster(self.model, self._settings.max_faces)
        self._time = self._scanned_at = self._snapshot_at = -math.inf
        self._choice: Choice | None = None
        self._subject_pose: Pose | None = None
        self._chosen: Pose | None = None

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

    def request(self, choice: Choice) -> None:
        """Carry out a choice in the next frame. `chosen` then says what came of it."""
        self._choice = choice

    def follow_subject(self, pose: Pose | None) -> int:
        """Keep one place, for good, for one object, which is at `pose` in the next frame.

        With no pose, the tracker decides where it is. Returns the id that it is reported under.
        """
        self._subject_pose = pose
        return self._roster.reserve_for_subject()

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
        self._keep_in_step(frame, timestamp)
        roster, fit_from = self._roster, partial(attempt, self.model, self._settings.method, frame)
        roster.follow(fit_from, timestamp, self._camera, self._shortcut)
        self._chosen = None
        if self._choice is not None:
            self._carry_out(self._choice, frame, fit_from)
        if self._subject_pose is not None:
            self._place_subject(self._subject_pose, fit_from)
        if not roster.is_full:
            self._search(frame, fit_from)
        if timestamp - self._snapshot_at >= SNAPSHOT_PERIOD and roster.remember(
            partial(SceneSnapshot, self.model, self._detector, frame), timestamp
        ):
            self._snapshot_at = timestamp
        return [
            track.report(identity, frame, self._settings.smoothing, self._camera)
            for track in roster.tracks
            if track.state.held and (identity := track.state.id) is not None
        ]

    def _keep_in_step(self, frame: Image, timestamp: float) -> None:
        """Carry the tracks over a clock that went back, or a change of resolution."""
        if timestamp < self._time:
            self._scanned_at = self._snapshot_at = -math.inf
            for track in self._roster.tracks:
                track.shift_clock(timestamp - self._time)
        self._time = timestamp
        height, width = frame.shape[:2]
        if (width, height) != self._camera[:2]:
            old, self._camera = self._camera, self._camera._replace(width=width, height=height)
            for track in self._roster.tracks:
                track.resize(old, self._camera)

    def _carry_out(self, choice: Choice, frame: Image, fit_from: FitFrom) -> None:
        self._choice, detect = None, partial(self._detector.search_still, frame)
        picked = pick(choice, self._roster.states, detect, self.model.box_start)
        if picked and (found := fit_near(fit_from, picked.start, HOLD_CONFIDENCE)):
            self._roster.put_first(found, picked.box, self._time)
            self._chosen, self._snapshot_at = found.fit.pose, -math.inf

    def _place_subject(self, pose: Pose, fit_from: FitFrom) -> None:
        self._subject_pose = None
        if not any(state.is_subject and state.covers(pose) for state in self._roster.states):
            found = fit_from(pose)
            self._roster.place_subject(found, Box.around(found.fit.points), self._time)
            self._snapshot_at = -math.inf

    def _search(self, frame: Image, fit_from: FitFrom) -> None:
        """Give free places to waiting bystanders, then to whatever the detector finds."""
        roster, now = self._roster, self._time
        all_held = {track.state.held for track in roster.shown} == {True}
        roster.promote_bystanders(now)
        if all_held and 0 < now - self._scanned_at < SCAN_PERIOD:
            return
        self._scanned_at = now
        for box, start in self._detector.search(frame):
            if not roster.is_full and not roster.covers(start):
                found = converge(fit_from, start)
                pose, sure = found.fit.pose, found.confidence >= START_CONFIDENCE
                if sure and in_frame(pose, self._camera) and not roster.covers(pose):
                    roster.admit(found, box, now)
