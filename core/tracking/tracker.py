"""Faces followed through a video: found by the detector, then fitted from frame to frame."""

import math
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from numbers import Real

from ..detection.hog import Detector, HogDetector
from ..fitting.methods import DEFAULT_METHOD, Method
from ..fitting.trace import FitOptions
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..measures.head_pose import FIELD_OF_VIEW, Intrinsics
from ..model.model import Model
from ..support.arrays import Image
from ..support.errors import require
from .attempt import Attempt, attempt
from .face import Face
from .inputs import check_settings, checked_frame
from .scene_snapshot import SceneSnapshot
from .smoothing import DEFAULT_STRENGTH
from .track import FOUND, HELD, RESCUES, Track, Try, in_frame, settle

MEMORY = 3.0
"""Seconds for which a lost face keeps its id, and its place against bystanders."""
WATCH = 15.0
"""Seconds for which the place where the last face was lost is still tried in every frame."""
NEAR = 1.5
"""A face found within this many of its sizes of a lost one is that one."""
MAX_SPEED = 6.0
"""With no place free, so is one that it could have reached at this many sizes a second."""
SCAN_PERIOD = 0.25
"""Seconds between looks for one more face, while all known ones are held."""
KEEPSAKE_PERIOD = 0.25
JUMP = 0.1
"""A fit this many object sizes from where it was expected may be on someone passing in front."""
MAX_BYSTANDERS = 4
CLICK_REACH = 0.75

Start = tuple[Box, Pose]


class State(StrEnum):
    """What the tracker is doing."""

    SEARCHING = "searching"
    TRACKING = "tracking"
    LOST = "lost"


class Tracker:
    """Tracks up to `max_faces` faces. Use one tracker for one video, from one thread at a time.

    `smoothing` runs from 0 (off) to 1. `field_of_view` is in degrees across the frame's longer
    side, and affects only the head pose. `detector` defaults to the model's own, run in step.
    """

    def __init__(
        self,
        model: Model,
        method: str = DEFAULT_METHOD,
        max_faces: int = 1,
        smoothing: float = DEFAULT_STRENGTH,
        *,
        field_of_view: float = FIELD_OF_VIEW,
        detector: Detector | None = None,
    ) -> None:
        require(isinstance(model, Model), "a tracker needs a model; get one from load_model()")
        self.model = model
        self.detector = detector or HogDetector(model.detector)
        self._camera = Intrinsics(0, 0)
        self.reset()
        self.configure(method, max_faces, smoothing, field_of_view)

    def configure(
        self, method: str, max_faces: int, smoothing: float, field_of_view: float
    ) -> None:
        """Change the settings without losing the tracks."""
        finer = tuple(range(1, len(self.model.fitter(method).sizes)))
        self._shortcut = FitOptions(levels=finer) if method in (Method.AAM, Method.ASM) else None
        check_settings(max_faces, smoothing, field_of_view)
        self.method, self.max_faces, self.smoothing = method, max_faces, smoothing
        self._camera = self._camera._replace(field_of_view=field_of_view)
        for extra in self._shown()[max_faces:]:
            self._tracks.remove(extra)

    def reset(self) -> None:
        """Forget every face, as at a cut to another scene."""
        self._tracks: list[Track] = []
        self._next_id = 0
        self._time = self._scanned_at = self._kept_at = -math.inf
        self._keepsake: SceneSnapshot | None = None
        self._request: Callable[[Image], Start | None] | None = None

    def start_from(self, box: Box) -> None:
        """In the next frame, track the object that `box` fits tightly around."""
        box = Box(*box)
        require(
            box.width >= 1 and box.height >= 1 and math.isfinite(sum(box)), "the box has no area"
        )
        self._request = lambda _: (box, box.pose.after(self.model.box_start))

    def choose(self, x: float, y: float) -> None:
        """In the next frame, track the face at this pixel, in place of another if need be."""

        def nearest(frame: Image) -> Start | None:
            near = {
                abs(s[1].shift - complex(x, y)) / s[1].scale: s for s in self._candidates(frame)
            }
            return near[min(near)] if near and min(near) < CLICK_REACH else None

        self._request = nearest

    def choose_next(self) -> None:
        """In the next frame, track the next face to the right, or else the leftmost."""

        def following(frame: Image) -> Start | None:
            shown = self._shown()
            x = shown[-1].pose.x if shown else -math.inf
            others = [s for s in self._candidates(frame) if not any(t.covers(s[1]) for t in shown)]
            return min(others, key=lambda s: (s[1].x <= x, s[1].x), default=None)

        self._request = following

    @property
    def state(self) -> State:
        """Tracking if any face is held; lost for a few seconds after the last one was."""
        shown = self._shown()
        if any(track.held for track in shown):
            return State.TRACKING
        return State.LOST if any(map(self._remembered, shown)) else State.SEARCHING

    @property
    def attempt(self) -> Attempt | None:
        """The newest frame's fit of the first face, even if that fit lost it."""
        shown = sorted(filter(self._remembered, self._shown()), key=lambda track: not track.held)
        return shown[0].attempt if shown else None

    def update(self, frame: Image, timestamp: float) -> list[Face]:
        """The faces in the next frame (`uint8` BGR, BGRA or grey), taken at `timestamp` seconds."""
        frame = checked_frame(frame)
        require(
            isinstance(timestamp, Real) and math.isfinite(timestamp),
            "the timestamp is not a finite number",
        )
        self._keep_in_step(frame, timestamp)
        try_from = partial(attempt, self.model, self.method, frame)
        self._follow(try_from)
        request, self._request = self._request, None
        if request and (start := request(frame)):
            self._obey(try_from, *start)
        faces = self._n_held()
        if faces < self.max_faces:
            self._search(frame, try_from, at_leisure=faces > 0 and faces == len(self._shown()))
        if timestamp - self._kept_at >= KEEPSAKE_PERIOD:
            self._keep(frame)
        return [
            track.report(track.id, self.smoothing, self._camera)
            for track in self._tracks
            if track.held and track.id is not None
        ]

    def _shown(self) -> list[Track]:
        return [track for track in self._tracks if track.id is not None]

    def _n_held(self) -> int:
        return sum(track.held for track in self._shown())

    def _remembered(self, track: Track) -> bool:
        return self._time - track.seen_at <= MEMORY

    def _keep_in_step(self, frame: Image, timestamp: float) -> None:
        """Carry the tracks over a clock that went back, or a change of resolution."""
        if timestamp < self._time:
            self._scanned_at = self._kept_at = -math.inf
            for track in self._tracks:
                track.seen_at += timestamp - self._time
        self._time = timestamp
        height, width = frame.shape[:2]
        if (width, height) != self._camera[:2]:
            for track in self._tracks:
                old, pose = self._camera, track.pose
                zoom = height / old.height
                track.pose = Pose(
                    (pose.x - old.width / 2) * zoom + width / 2,
                    pose.y * zoom,
                    pose.scale * zoom,
                    pose.angle,
                )
            self._camera, self._keepsake = self._camera._replace(width=width, height=height), None

    def _follow(self, try_from: Try) -> None:
        """Move every track on. Where two land on one face, the one that expected it keeps it."""
        now, tracks = self._time, self._tracks
        hopeful = [
            track for track in tracks if track.follow(try_from, now, self._camera, self._shortcut)
        ]
        if len(hopeful) > 1:
            hopeful.sort(
                key=lambda track: (not track.held, track.surprise(track.attempt.fit.pose, now))
            )
        winners: list[Track] = []
        passing = []
        for track in hopeful:
            found = track.attempt
            if any(other.covers(found.fit.pose) for other in winners):
                continue
            doubtful = not track.held or track.surprise(found.fit.pose, now) > JUMP
            if doubtful and self._is_someone_else(found, track, by_place=False):
                passing.append(Track(self.model, found, track.box, now))
                continue
            if not (track.held or self._remembered(track)):
                track.id = self._new_id()
            track.accept(found, now)
            winners.append(track)
        if len(winners) < len(tracks):
            for track in tracks:
                track.held = track in winners
            self._tracks = [track for track in tracks if track.held or self._worth_watching(track)]
            self._tracks += [track for track in passing if not self._covered(track.pose)]

    def _worth_watching(self, lost: Track) -> bool:
        if lost.id is None:
            return False
        return self._remembered(lost) or (
            len(self._tracks) == 1 and self._time - lost.seen_at < WATCH
        )

    def _search(self, frame: Image, try_from: Try, *, at_leisure: bool) -> None:
        """Give free places to waiting bystanders, then to whatever the detector finds."""
        for track in self._tracks:
            if track.id is None and self._has_room():
                track.id = self._new_id()
        if at_leisure and 0 < self._time - self._scanned_at < SCAN_PERIOD:
            return
        self._scanned_at = self._time
        for box in map(Box._make, self.detector.detect(frame)):
            start = box.pose.after(self.model.detector_start)
            if self._n_held() < self.max_faces and not self._covered(start):
                found = settle(try_from, try_from(start))
                pose, sure = found.fit.pose, found.confidence >= FOUND
                if sure and in_frame(pose, self._camera) and not self._covered(pose):
                    self._admit(found, box)

    def _admit(self, found: Attempt, box: Box) -> None:
        """Decide whether a detected face is a lost one, a new one, or a bystander."""
        pose = found.fit.pose
        lost = [track for track in self._shown() if not track.held and self._remembered(track)]
        replaced = None
        for known in sorted(lost, key=lambda track: track.surprise(pose, self._time)):
            if self._is_someone_else(found, known, by_place=True):
                continue
            reach = NEAR + MAX_SPEED * (self._time - known.seen_at)
            alike = self._keepsake is not None and self._keepsake.resembles(found, known)
            if alike or known.surprise(pose, self._time) < (NEAR if self._has_room() else reach):
                known.box = box
                known.accept(found, self._time)
                return
            replaced = known
        if replaced is not None and not self._has_room():  # a newcomer need not wait for the place
            self._tracks.remove(replaced)
        track = Track(self.model, found, box, self._time)
        if self._has_room():
            track.id = self._new_id()
        if len(self._tracks) < self.max_faces + MAX_BYSTANDERS:
            self._tracks.append(track)

    def _candidates(self, frame: Image) -> list[Start]:
        """Every face that the user could mean."""
        boxes = HogDetector(self.model.detector).detect_still(frame)
        found = [(box, box.pose.after(self.model.detector_start)) for box in boxes]
        held = [(track.box, track.pose) for track in self._tracks if track.held]
        return held + [(box, pose) for box, pose in found if not self._covered(pose)]

    def _obey(self, try_from: Try, box: Box, start: Pose) -> None:
        """Start the track that the user asked for."""
        tries = (settle(try_from, try_from(start.after(nudge))) for nudge in RESCUES)
        found = next((tried for tried in tries if tried.confidence >= HELD), None)
        if found is None or any(track.covers(found.fit.pose) for track in self._shown()):
            return
        kept = sorted(self._shown(), key=lambda track: not track.held)[: self.max_faces - 1]
        self._tracks, self._kept_at = [*kept, Track(self.model, found, box, self._time)], -math.inf
        self._tracks[-1].id = self._new_id()

    def _keep(self, frame: Image) -> None:
        """Note the scene if everyone is held and in the clear."""
        shown = self._shown()
        if shown and all(track.held and track.attempt.confidence >= FOUND for track in shown):
            self._keepsake, self._kept_at = SceneSnapshot(self.model, frame, shown), self._time
            # A bystander is followed only while they could be mistaken for someone.
            self._tracks = [
                t
                for t in self._tracks
                if any(s.surprise(t.pose, self._time) < NEAR for s in shown) or t in shown
            ]

    def _is_someone_else(self, found: Attempt, track: Track, *, by_place: bool) -> bool:
        keepsake = self._keepsake
        return keepsake is not None and keepsake.is_someone_else(found, track, by_place=by_place)

    def _covered(self, pose: Pose) -> bool:
        return any(track.covers(pose) for track in self._tracks)

    def _has_room(self) -> bool:
        return sum(map(self._remembered, self._shown())) < self.max_faces

    def _new_id(self) -> int:
        self._next_id += 1
        return self._next_id - 1
