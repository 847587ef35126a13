"""The tracks of one video: which exist, and which have an id and one of the places."""

import logging
from collections.abc import Callable, Mapping
from itertools import count

from ..fitting.trace import Fit
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.pose import Pose
from .attempt import START_CONFIDENCE, Attempt, FrameFitter, same_place
from .identity import BEHIND, NEAR, Verdict, by_priority, is_remembered, match_lost, resolve_claims
from .scene_snapshot import SceneSnapshot
from .track import Track, TrackState

WATCH = 15.0
"""Seconds for which the place where the last face was lost is still tried in every frame."""
MAX_BYSTANDERS = 4
_log = logging.getLogger(__name__)


class Roster:
    """Adds and drops tracks as `identity` decides. At most `n_places` of them have an id."""

    def __init__(self, n_places: int) -> None:
        self._n_places = n_places
        self._tracks: dict[int, Track] = {}
        self._keys, self._ids = count(), count()
        self._subject_id: int | None = None

    @property
    def tracks(self) -> list[Track]:
        """Every track, the oldest first."""
        return list(self._tracks.values())

    @property
    def states(self) -> list[TrackState]:
        """A snapshot of every track."""
        return [track.state for track in self._tracks.values()]

    @property
    def shown(self) -> list[Track]:
        """The tracks that have an id, held or lost."""
        return [track for track in self._tracks.values() if track.state.id is not None]

    @property
    def is_full(self) -> bool:
        """Whether every place has an object that is held."""
        return sum([track.state.held for track in self.shown]) >= self._n_places

    def covers(self, pose: Pose) -> bool:
        """Whether any track holds the object at `pose`."""
        return any(track.state.covers(pose) for track in self._tracks.values())

    def set_places(self, n_places: int) -> None:
        """Track more objects or fewer. Lost ones go before any that is in view."""
        self._n_places = n_places
        for extra in by_priority(self.states)[n_places:]:
            del self._tracks[extra.key]

    def cut(self) -> None:
        """The video is cut before the next frame. Only those who are recognised keep their ids."""
        for track in self._tracks.values():
            track.cut()

    def follow(self, fitter: FrameFitter, now: float, camera: Intrinsics, n_levels: int) -> None:
        """Move every track on to a new frame; see `Track.follow`."""
        tracks = self._tracks
        claims = {
            k: t.attempt for k, t in tracks.items() if t.follow(fitter, now, camera, n_levels)
        }
        alone, bystanders = len(tracks) == 1, []
        for key, verdict in resolve_claims(self.states, claims, now).items():
            track, before = tracks[key], tracks[key].state
            if verdict == Verdict.OWN:
                if not (before.held or is_remembered(before, now)):
                    self._identify(track, now)
                track.accept(claims[key], now)
                continue
            if before.held and before.id is not None:
                _log.debug("%.3f s: lost face %d, on %s", now, before.id, verdict.name.lower())
            track.lose()
            for scene in before.scenes[:1]:  # so that it is known by the time that a face is found
                scene.untracked(BEHIND)
            if verdict == Verdict.BYSTANDER and (
                not before.cut or claims[key].confidence >= START_CONFIDENCE
            ):
                bystanders.append((claims[key], before.box))
            watched = alone and before.id is not None and now - before.seen_at < WATCH
            if not (watched or is_remembered(before, now)):
                del tracks[key]
        for found, box in bystanders:
            if not self.covers(found.fit.pose):
                self._add(found, box, now)

    def promote_bystanders(self, now: float) -> None:
        """Give free places to those who are followed already."""
        for track in self.tracks:
            if track.state.id is None and self._has_room(now):
                self._identify(track, now)
                self._drop_cut_off()

    def admit(self, found: Attempt, box: Box, now: float) -> None:
        """Take a detected object as a lost one, a new one, or a bystander."""
        match = match_lost(found, self.states, now, has_room=self._has_room(now))
        if match is None:
            return
        if match.same is not None:
            self._tracks[match.same].accept(found, now, box)
            return
        if match.replaces is not None:
            del self._tracks[match.replaces]
        if self._has_room(now):
            self._identify(self._add(found, box, now), now)
            self._drop_cut_off()
        elif len(self._tracks) < self._n_places + MAX_BYSTANDERS:
            self._add(found, box, now)

    def put_first(self, found: Attempt, box: Box, now: float) -> None:
        """Track the object that the user chose, in place of another if need be."""
        if not any(track.state.covers(found.fit.pose) for track in self.shown):
            kept = by_priority(self.states)[: self._n_places - 1]
            self._tracks = {state.key: self._tracks[state.key] for state in kept}
            self._identify(self._add(found, box, now), now)

    def reserve_for_subject(self) -> int:
        """Keep a place and an id for one object, for good. Returns the id."""
        if self._subject_id is None:
            self._subject_id = next(self._ids)
        return self._subject_id

    def own_track(self, pose: Pose) -> Track | None:
        """The track that a restart at `pose` is for: the subject's, or else one that is there."""
        if self._subject_id is not None:
            return next((track for track in self.tracks if track.state.is_subject), None)
        return next((track for track in self.shown if same_place(track.state.pose, pose)), None)

    def restart(self, found: Attempt, box: Box, now: float) -> int | None:
        """Take a fit that the user vouches for, whichever track had that object. Returns its id."""
        own = self.own_track(found.fit.pose)
        if own is None and self._subject_id is None:
            match = match_lost(found, self.states, now, has_room=self._has_room(now))
            own = None if match is None or match.same is None else self._tracks[match.same]
        for track in self.tracks:
            if track is not own and same_place(track.state.pose, found.fit.pose):
                del self._tracks[track.state.key]
        if own is not None:
            own.accept(found, now)
            return own.state.id
        if self._subject_id is None:
            self.put_first(found, box, now)
        else:
            self._add(found, box, now, is_subject=True).identify(self._subject_id)
        return self.tracks[-1].state.id

    def remember(self, snapshot: Callable[[Mapping[int, Fit]], SceneSnapshot], now: float) -> bool:
        """Take a snapshot of the scene if everyone is clearly seen, and say whether they are."""
        # The others need not wait for a subject who is away, or for anyone lost in a cut.
        shown = [t for t in self.shown if t.state.held or not (t.state.is_subject or t.state.cut)]
        if not shown or not all(
            track.state.held and track.attempt.confidence >= START_CONFIDENCE for track in shown
        ):
            return False
        scene = snapshot({track.state.key: track.attempt.fit for track in shown})
        for track in shown:
            track.remember(scene)
        # A bystander is followed only while they could be mistaken for someone.
        for state in self.states:
            if state.id is None and all(t.state.surprise(state.pose, now) >= NEAR for t in shown):
                del self._tracks[state.key]
        return True

    def _add(self, found: Attempt, box: Box, now: float, *, is_subject: bool = False) -> Track:
        key = next(self._keys)
        self._tracks[key] = Track(key, found, box, now, is_subject=is_subject)
        return self._tracks[key]

    def _identify(self, track: Track, now: float) -> None:
        track.identify(next(self._ids))
        _log.debug("%.3f s: found face %s at %s", now, track.state.id, track.attempt.fit.pose)

    def _drop_cut_off(self) -> None:
        """Those who were lost in a cut are waited for only while there are places to spare."""
        for extra in by_priority(self.states)[self._n_places :]:
            if extra.cut and not extra.held:
                del self._tracks[extra.key]

    def _has_room(self, now: float) -> bool:
        taken = {s.id for s in self.states if is_remembered(s, now) and (s.held or not s.cut)}
        return len((taken | {self._subject_id}) - {None}) < self._n_places
