"""The tracks of one video: which fit belongs to which, and which have the few places."""

import logging
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from ..model.model import Model
from .appearance import SeenObject, appearance_of
from .attempt import Attempt, FrameFitter
from .guidance import Restart
from .identity import MEMORY, cheapest_first, is_bystander, match_cost
from .states import SURE
from .track import SUBJECT_ID, Track

JUMP = 0.1
"""A fit this many object sizes from where it was expected may be on someone passing in front."""
_log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A fit that is on an object, but is not yet known to be on which."""

    found: Attempt
    box: Box
    follower: Track | None = None
    """The track that made the fit, unless it came from a detection."""


class Roster:
    """Holds at most `n_places` tracks, in view or lost, the oldest first."""

    def __init__(self, model: Model, n_places: int) -> None:
        self.model, self.n_places = model, n_places
        self.tracks: list[Track] = []
        self.steady: list[Track] = []
        """The tracks whose newest fits lie where they were expected, and so are on their own."""
        self.has_subject = False
        """Whether one place, and `SUBJECT_ID`, are kept for the subject."""
        self._used_ids: set[int | None] = set()
        """The ids of earlier frames. A track that is replaced in its first frame uses up none."""

    @property
    def is_full(self) -> bool:
        """Whether a search could find nobody who would get a place."""
        return sum([track.in_view for track in self.tracks]) >= self._n_open_places

    def covers(self, pose: Pose) -> bool:
        """Whether any track is in view on the object at `pose`."""
        return any(track.covers(pose) for track in self.tracks)

    def follow(self, fitter: FrameFitter, now: float, camera: Intrinsics) -> None:
        """Move every track on to a new frame."""
        self._used_ids.update([track.id for track in self.tracks])
        self.tracks = [
            t for t in self.tracks if t.in_view or t.is_subject or now - t.seen_at <= MEMORY
        ]
        surprises = {
            track: track.surprise(track.attempt.fit.pose, now)
            for track in self.tracks
            if track.follow(fitter, now, camera)
        }
        settled: list[Track] = []
        candidates = []
        for track in sorted(surprises, key=surprises.__getitem__):
            if track.was_cut or not track.in_view or surprises[track] > JUMP:
                candidates.append(Candidate(track.attempt, track.box, track))
            elif not any(other.covers(track.attempt.fit.pose) for other in settled):
                track.accept(track.attempt, now)
                settled.append(track)
        self.steady = settled[:]
        if len(settled) < len(self.tracks):
            self._assign(candidates, now, settled)

    def admit(self, candidates: Sequence[Candidate], now: float) -> None:
        """Take each detected object as a lost one, or as a new one if it can have a place."""
        self._assign(candidates, now, [track for track in self.tracks if track.in_view])

    def applicable(self, restarts: Sequence[Restart]) -> Iterator[Restart]:
        """Yield those of one frame's restarts that can have a place, each to be applied at once.

        They may have been made while more faces were tracked. Where they compete, the last ones
        count, and none takes the only place from the subject.
        """
        if not self.has_subject:
            restarts = restarts[-self.n_places :]
        for restart in restarts:
            if not self._names_subject(restart.face):
                self.settle()  # so that the faces of this very frame can be named
            is_rival = self.has_subject and restart.face not in (None, SUBJECT_ID)
            if not (is_rival and self.n_places == 1) or self.covers(restart.pose):
                yield restart

    def yields_to(self, face: int | None) -> bool:
        """Whether a face that is followed back from a restart gets a place.

        It replaces a face that is in view only if it is the subject, or there is only one place.
        """
        return (
            self._names_subject(face) or self.n_places == 1 or self._has_room(for_bystander=False)
        )

    def own_track(self, pose: Pose, face: int | None) -> Track | None:
        """The track that a correction at `pose` is for, if it names `face`.

        An object that is tracked there already keeps its id, because other settings may number
        the faces differently. Only the subject takes another track's object.
        """
        is_subject = self._names_subject(face)
        there = (track for track in self.tracks if track.covers(pose) and not is_subject)
        named = (track for track in self.tracks if face is not None and track.id == face)
        return next(there, None) or next(named, None)

    def put(self, found: Attempt, box: Box, now: float, face: int | None = None) -> Track:
        """Track an object that the user vouches for, in place of another if need be."""
        pose = found.fit.pose
        if self.has_subject and self.n_places == 1:
            face = SUBJECT_ID
        track = self.own_track(pose, face)
        if track is None and face is None:
            costs, _ = self._costs(Candidate(found, box), now)
            track = next(
                (t for t, _ in cheapest_first({(t, 0): c for t, c in costs.items()})), None
            )
        self.tracks = [t for t in self.tracks if t is track or not t.covers(pose)]
        if track is None:
            track = Track(self.model, found, box, now)
            track.is_subject = self._names_subject(face)
            if face is not None and (track.is_subject or face not in self._used_ids):
                track.id = face
            self._keep(self._n_open_places - (not track.is_subject))
            self.tracks.append(track)
        track.accept(found, now)
        return track

    def settle(self) -> None:
        """Drop the tracks that have no place, and give each new one the lowest free id."""
        self._keep(self._n_open_places)
        for track in self.tracks:
            if track.id is None:
                taken = self._used_ids | {other.id for other in self.tracks}
                track.id = next(n for n in count(self.has_subject) if n not in taken)
                _log.debug("%.3f s: found face %d at %s", track.seen_at, track.id, track.pose)

    @property
    def _n_open_places(self) -> int:
        """The places, less one that waits for a subject who has not been seen yet."""
        is_waiting = self.has_subject and not any(track.is_subject for track in self.tracks)
        return self.n_places - is_waiting

    def _names_subject(self, face: int | None) -> bool:
        return self.has_subject and face == SUBJECT_ID

    def _assign(self, candidates: Sequence[Candidate], now: float, settled: list[Track]) -> None:
        """Give the candidates to the tracks that are not `settled`, and lose the others."""

        def is_free(found: Attempt) -> bool:
            return not any(track.covers(found.fit.pose) for track in settled)

        candidates = [candidate for candidate in candidates if is_free(candidate.found)]
        judged = [self._costs(candidate, now) for candidate in candidates]
        costs = {(t, n): cost for n, (own, _) in enumerate(judged) for t, cost in own.items()}
        for track, number in cheapest_first(costs):
            if is_free(found := candidates[number].found):
                track.accept(found, now)
                track.box = candidates[number].box
                settled.append(track)
        for track in self.tracks:
            if track.in_view and track not in settled:
                _log.debug("%.3f s: lost face %s", now, track.id)
                track.lose()
        for (found, box, _), (_, stood_by) in zip(candidates, judged, strict=True):
            is_new = stood_by is not None and found.confidence >= SURE and is_free(found)
            if is_new and self._has_room(for_bystander=bool(stood_by)):
                settled.append(Track(self.model, found, box, now))
                self.tracks.append(settled[-1])

    def _costs(self, candidate: Candidate, now: float) -> tuple[dict[Track, float], bool | None]:
        """What a candidate costs each track that may own it, and whether it is a bystander.

        While that is not known, it is `None`, and there are no costs.
        """
        found, _, follower = candidate
        owners = [
            track
            for track in self.tracks
            if track is follower or (not track.in_view and found.confidence >= SURE)
        ]
        if not owners:
            return {}, False
        seen = SeenObject(found.fit.pose, appearance_of(self.model, found))
        has_room = self._has_room(for_bystander=True)
        stood_by = {track: is_bystander(track, seen, now) for track in owners}
        if None in stood_by.values():
            return {}, None
        costs = {
            track: match_cost(track, seen, now, has_room=has_room)
            for track in owners
            if not stood_by[track]
        }
        return costs, len(costs) < len(owners)

    def _has_room(self, *, for_bystander: bool) -> bool:
        """A lost track keeps its place against a bystander, but not against a newcomer."""
        taken = (
            t.in_view or t.is_subject or (for_bystander and not t.was_cut) for t in self.tracks
        )
        return sum(taken) < self._n_open_places

    def _keep(self, n_tracks: int) -> None:
        """Drop all but so many tracks: first lost ones, then doubtful ones, then the newest."""
        if len(self.tracks) > n_tracks:
            kept = sorted(
                self.tracks,
                key=lambda t: (not t.is_subject, t.state.value, t.was_cut, -t.seen_at),
            )[:n_tracks]
            self.tracks = [track for track in self.tracks if track in kept]
