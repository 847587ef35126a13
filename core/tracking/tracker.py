"""Faces followed through a video. The window, the command line and scripts all call this."""

import math
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from numbers import Real
from typing import NamedTuple

from ..detection.building import build_detector
from ..detection.detector import BoxDetector, Detection, Detector
from ..detection.search import PERIOD
from ..fitting.methods import DEFAULT_METHOD
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from ..support.frame import checked_image
from .appearance import SceneSnapshot, appearance_of
from .attempt import Attempt, FrameFitter, confirms, same_place
from .cuts import CutWatch
from .face import Face
from .guidance import NO_GUIDANCE, AtPoint, Choice, Guidance, InBox, NextToTheRight, Restart, pick
from .identity import RECOGNISED
from .roster import JUMP, Candidate, Roster
from .settings import DEFAULTS, Settings
from .states import LIKELY, SURE
from .stills import fit_picture
from .track import Track, distance, in_frame

EAGER_SECONDS = 1.0
"""A face that was lost less than this long ago is searched for in every frame."""


class State(StrEnum):
    """What the tracker is doing."""

    SEARCHING = "searching"
    TRACKING = "tracking"
    LOST = "lost"


class Details(NamedTuple):
    """What a tracker knows of its newest frame, beyond the faces that it returned."""

    state: State = State.SEARCHING
    tracks: tuple[Track, ...] = ()
    """The track of each face. They change with the next frame."""
    attempts: tuple[Attempt, ...] = ()
    """The fit of each face. With no face, the fit that lost one, if there is such a fit."""
    is_cut: bool = False
    """Whether the frame seems not to go on from the one before."""
    chosen: Pose | None = None
    """Where the chosen object is, if the user's choice was carried out in this frame."""
    is_choosing: bool = False
    """Whether a choice still waits for a search in the background."""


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
    min_size
        The smallest face to find, from 0.01 to 1 of the frame's height. A `detector` that you give
        decides this itself.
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
        min_size: float = DEFAULTS.min_size,
        detector: BoxDetector | Detector | None = None,
    ) -> None:
        require(isinstance(model, Model), "a tracker needs a model; get one from load_model()")
        self._model = model
        self._settings = Settings(method, max_faces, smoothing, field_of_view, min_size)
        self._detector = build_detector(model, min_size, given=detector)
        self._camera = Intrinsics(0, 0, field_of_view)
        self.reset()

    def configure(self, model: Model, settings: Settings, detector: Detector) -> None:
        """Use another model, settings and detector from the next frame on.

        The tracks are kept, unless the model is one of another object.
        """
        is_same_object = model.aam is self._model.aam
        self._model, self._settings, self._detector = model, settings, detector
        self._roster.model, self._roster.n_places = model, settings.max_faces
        if not is_same_object:
            self.reset()

    def reset(self) -> None:
        """Forget every face, as for another video. Ids count from 0 again."""
        self.details = Details()
        self._roster, self._cuts = Roster(self._model, self._settings.max_faces), CutWatch()
        self._time = self._searched_at = self._remembered_at = -math.inf
        self._choice: Choice | None = None
        self._choosable: Callable[[], list[Detection] | None] | None = None
        self._wants_neutral = False
        self._neutral_tracks: list[Track] = []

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
        self._choice, self._choosable = InBox(Box(*box)), None

    def choose(self, x: float, y: float) -> None:
        """In the next frame, track the face at this pixel, in place of another if need be."""
        self._choice, self._choosable = AtPoint(x, y), None

    def choose_next(self) -> None:
        """In the next frame, track the next face to the right, or else the leftmost."""
        self._choice, self._choosable = NextToTheRight(), None

    def set_neutral(self) -> None:
        """Take the faces of the next frame that has any as being at rest: every expression is 0.

        That holds for each of those people, also after an absence if they are recognised.
        """
        self._wants_neutral = True

    @property
    def state(self) -> State:
        """`"tracking"` if any face is held, `"lost"` for three seconds after, or `"searching"`."""
        return self.details.state

    def update(
        self, frame: Image, timestamp: float, guidance: Guidance = NO_GUIDANCE
    ) -> list[Face]:
        """Track the next frame.

        Parameters
        ----------
        frame : (height, width), (height, width, 3) or (height, width, 4) uint8 array
            Grey, BGR or BGRA, in any memory layout. It is neither changed nor kept.
        timestamp
            Seconds. One that repeats or goes back restarts the smoothing.
        guidance
            What a video's saved corrections say about this frame. `track` supplies it.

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
        is_cut = self._keep_in_step(frame, timestamp)
        roster, fitter = self._roster, FrameFitter.of(self._model, self._settings.method, frame)
        roster.has_subject = guidance.has_subject
        roster.follow(fitter, timestamp, self._camera)
        if guidance.choice:
            self._choice, self._choosable = guidance.choice, None
        chosen = self._carry_out(self._choice, frame, fitter) if self._choice else None
        if not roster.is_full:
            self._search(frame, fitter, is_cut=is_cut, thorough=guidance.is_neutral)
        corrected = [] if guidance is NO_GUIDANCE else self._obey(guidance, fitter)
        roster.settle()

        self._wants_neutral |= guidance.is_neutral
        in_view = [track for track in roster.tracks if track.in_view]
        reported = [] if guidance.is_excluded else in_view
        self._remember(reported, frame)
        faces = self._report(reported, frame, corrected)
        self.details = Details(
            State.TRACKING if in_view else State.LOST if roster.tracks else State.SEARCHING,
            tuple(reported),
            tuple([track.attempt for track in reported or (in_view or roster.tracks)[:1]]),
            is_cut,
            chosen,
            self._choice is not None,
        )
        return faces

    def _keep_in_step(self, frame: Image, timestamp: float) -> bool:
        """Carry the tracks over a clock that went back or a new size. Say if there is a cut."""
        tracks = self._roster.tracks
        if timestamp < self._time:
            self._searched_at = self._remembered_at = -math.inf
            for track in tracks:
                track.shift_clock(timestamp - self._time)
        self._time = timestamp
        height, width = frame.shape[:2]
        if (width, height) != self._camera[:2]:
            old, self._camera = self._camera, self._camera._replace(width=width, height=height)
            for track in tracks:
                track.resize(old, self._camera)
        if is_cut := self._cuts.is_cut(frame):
            for track in tracks:
                track.cut()
        return is_cut

    def _carry_out(self, choice: Choice, frame: Image, fitter: FrameFitter) -> Pose | None:
        """Track the object that the user chose, and return its pose. The search may be deferred."""
        choosable: list[Detection] | None = []
        if not isinstance(choice, InBox):
            search = partial(self._objects_in, frame)
            self._choosable = self._choosable or self._detector.defer(search)
            choosable = self._choosable()
        if choosable is None:
            return None
        self._choice = self._choosable = None
        picked = pick(choice, self._roster.tracks, choosable, self._model.box_start)
        if picked and (found := fitter.near(picked.start, picked.params, LIKELY)):
            return self._roster.put(found, picked.box, self._time).pose
        return None

    def _objects_in(self, frame: Image) -> list[Detection]:
        """Every object in a frame, for the user to choose from."""
        fitter = FrameFitter.of(self._model, DEFAULT_METHOD, frame)
        fits = fit_picture(self._model, DEFAULT_METHOD, frame, self._detector)
        return [Detection(Box.around(f.fit.points), f.fit.pose, fitter.view_of(f)) for f in fits]

    def _search(self, frame: Image, fitter: FrameFitter, *, is_cut: bool, thorough: bool) -> None:
        """Offer what the detector finds to the roster, until every place is taken."""
        roster, now = self._roster, self._time
        lost = [track for track in roster.tracks if not track.in_view]
        thorough |= self._searched_at == -math.inf
        if roster.tracks and not (lost or thorough) and 0 < now - self._searched_at < PERIOD:
            return
        self._searched_at = now
        eager = is_cut or any(now - track.seen_at < EAGER_SECONDS for track in lost)
        for detections in self._detector.search(frame, None if thorough else now, eager=eager):
            roster.admit(self._confirmed(detections, fitter), now)
            if roster.is_full:
                break

    def _confirmed(self, detections: Iterable[Detection], fitter: FrameFitter) -> list[Candidate]:
        """The fits that confirm detections of objects that are not tracked, the largest first."""
        confirmed: list[Candidate] = []
        for detection in detections:
            known = (same_place(detection.start, other.found.fit.pose) for other in confirmed)
            if not (self._roster.covers(detection.start) or any(known)):
                found = fitter.best(detection)
                if confirms(found, detection) and in_frame(found.fit.pose, self._camera):
                    confirmed.append(Candidate(found, detection.box))
        return sorted(confirmed, key=lambda candidate: -candidate.found.fit.pose.scale)

    def _obey(self, guidance: Guidance, fitter: FrameFitter) -> list[Track]:
        """Put the tracks where the corrections say. Returns those that the user restarted here."""
        roster = self._roster

        def put(restart: Restart) -> Track:
            found = fitter.restarted(restart.pose, restart.points)
            return roster.put(found, Box.around(found.fit.points), self._time, restart.face)

        for hint in roster.applicable(guidance.hints):
            own = roster.own_track(hint.pose, hint.face)
            is_there = own and own.in_view and distance(own.pose, hint.pose) < JUMP
            if not is_there and (own or roster.yields_to(hint.face)):
                put(hint)
        for track in roster.tracks:
            if track.is_subject and guidance.is_subject_absent:
                track.lose()
        return [put(restart) for restart in roster.applicable(guidance.restarts)]

    def _remember(self, tracks: list[Track], frame: Image) -> None:
        """Now and then, note how each clearly seen object looks, and keep a copy of the frame."""
        is_due = self._time - self._remembered_at >= PERIOD
        clear = [
            track
            for track in tracks
            if track.attempt.confidence >= SURE
            and (not track.memory.scene or (is_due and track in self._roster.steady))
        ]
        if clear:
            scene = SceneSnapshot(self._model, self._detector, frame, [t.pose for t in tracks])
            self._remembered_at = self._time
            for track in clear:
                track.memory.refresh(track.attempt, scene)

    def _report(self, tracks: list[Track], frame: Image, corrected: list[Track]) -> list[Face]:
        if is_neutral := self._wants_neutral and bool(tracks):
            self._wants_neutral, self._neutral_tracks = False, list(tracks)
        for number, gone in enumerate(self._neutral_tracks):
            if gone not in self._roster.tracks and (heir := self._same_person(gone, tracks)):
                heir.measures, self._neutral_tracks[number] = gone.measures, heir
        return [
            track.report(
                frame,
                self._time,
                self._settings,
                is_neutral=is_neutral,
                is_corrected=track in corrected,
            )
            for track in tracks
        ]

    def _same_person(self, gone: Track, tracks: list[Track]) -> Track | None:
        """The track, with no neutral face of its own, that is recognised as one that has ended."""
        for track in tracks:
            if track not in self._neutral_tracks:
                appearance = appearance_of(self._model, track.attempt)
                if gone.memory.likeness(appearance) >= RECOGNISED:
                    return track
        return None
