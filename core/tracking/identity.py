"""Deciding who is who. These functions read snapshots, and change nothing.

Two faces seen at once are two people. So a doubtful fit is compared with each face of a recent
frame, and only which of them it resembles most matters.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .attempt import Attempt, same_place
from .track import TrackState

MEMORY = 3.0
"""Seconds for which a lost face keeps its id, and its place against bystanders."""
NEAR = 1.5
"""A face found within this many of its sizes of a lost one is that one."""
MAX_SPEED = 6.0
"""With no place free, so is one that it could have reached at this many sizes a second."""
JUMP = 0.1
"""A fit this many object sizes from where it was expected may be on someone passing in front."""
IN_FRONT, BEHIND = 1.0, 0.6
"""The smallest face, beside a tracked one, that could pass in front of it, or stand by."""
UNMISTAKABLE = 0.4
"""A face this like a track's own needs no search for others..."""
USUAL_JUMP = 0.3
"""...unless it lies more than this many of its sizes from where the track was."""
RECOGNISED = 0.65
"""Different people are almost never this alike."""
ALIKE = 0.45
MARGIN = 0.1
"""A face is someone else's if it is `ALIKE` to them, and this much less like the track's."""


class Verdict(Enum):
    """What a track's fit in a new frame is on."""

    OWN = auto()
    BYSTANDER = auto()
    NOTHING = auto()


class Match(NamedTuple):
    """The keys of the lost track that a detected face is, or else of one that it may replace."""

    same: int | None = None
    replaces: int | None = None


def is_remembered(track: TrackState, now: float) -> bool:
    """Whether a track has an id, and keeps it and its place even if it is lost."""
    return track.id is not None and (track.is_subject or now - track.seen_at <= MEMORY)


def by_priority(tracks: Sequence[TrackState]) -> list[TrackState]:
    """The tracks that have ids, in the order in which they keep their places."""
    shown = (track for track in tracks if track.id is not None)
    return sorted(shown, key=lambda track: (not track.is_subject, not track.held))


def resolve_claims(
    tracks: Sequence[TrackState], claims: Mapping[int, Attempt], now: float
) -> dict[int, Verdict]:
    """Judge the fits that tracks believe in, both by key.

    Where two land on one face, the track that expected it there keeps it.
    """
    if len(tracks) == len(claims) == 1:  # nearly every frame, so it is worth a short cut
        (track,) = tracks
        if track.held and not track.cut and track.surprise(claims[track.key].fit.pose, now) <= JUMP:
            return {track.key: Verdict.OWN}
    states = {track.key: track for track in tracks}
    surprises = {key: states[key].surprise(found.fit.pose, now) for key, found in claims.items()}
    verdicts = dict.fromkeys(states, Verdict.NOTHING)
    winners: list[TrackState] = []
    for key in sorted(claims, key=lambda key: (not states[key].held, surprises[key])):
        track, found = states[key], claims[key]
        if any(winner.covers(found.fit.pose) for winner in winners):
            continue
        doubtful = not track.held or surprises[key] > JUMP
        is_other = (track.cut and not _outlasts_cut(found, track)) or (
            doubtful and _is_someone_else(found, track, states, by_place=False)
        )
        if is_other is None:
            continue
        if is_other:
            verdicts[key] = Verdict.BYSTANDER
        elif track.held or not track.is_subject or _is_the_subject(found, track, now):
            verdicts[key], states[key] = Verdict.OWN, track.moved_to(found.fit.pose, now)
            winners.append(states[key])
    return verdicts


def match_lost(
    found: Attempt, tracks: Sequence[TrackState], now: float, *, has_room: bool
) -> Match | None:
    """Whether a detected face is one of the lost ones, or `None` if that cannot be told yet."""
    pose, states = found.fit.pose, {track.key: track for track in tracks}
    lost = [track for track in tracks if not track.held and is_remembered(track, now)]
    replaces = None
    for track in sorted(lost, key=lambda track: track.surprise(pose, now)):
        if (is_other := _is_someone_else(found, track, states, by_place=True)) is None:
            return None
        if is_other:
            continue
        if track.cut and not _outlasts_cut(found, track):
            replaces = replaces if track.is_subject else track.key
            continue
        if track.is_subject:
            if _is_the_subject(found, track, now):
                return Match(track.key)
            continue
        reach = NEAR + (0 if has_room else MAX_SPEED * (now - track.seen_at))
        if track.surprise(pose, now) < reach or _likeness(found, track) >= RECOGNISED:
            return Match(track.key)
        replaces = track.key  # a newcomer need not wait for the place
    return Match(replaces=None if has_room else replaces)


def _likeness(found: Attempt, track: TrackState) -> float:
    """From -1 to 1: how much `found` looks as the track's face did."""
    return max(
        (float(s.describe(found) @ s.tracked[track.key].descriptor) for s in track.scenes),
        default=0.0,
    )


def _outlasts_cut(found: Attempt, track: TrackState) -> bool:
    """Whether the face after a cut is the one that was there before it."""
    return _likeness(found, track) >= RECOGNISED if track.scenes else track.is_subject


def _is_the_subject(found: Attempt, subject: TrackState, now: float) -> bool:
    """No frames are better than another person's, so a place alone counts only for a moment."""
    if subject.surprise(found.fit.pose, now) >= NEAR:
        return _likeness(found, subject) >= RECOGNISED
    return now - subject.seen_at <= MEMORY or _likeness(found, subject) >= ALIKE


def _is_someone_else(
    found: Attempt, track: TrackState, states: Mapping[int, TrackState], *, by_place: bool
) -> bool | None:
    """Whether `found` is a face that was in view beside `track`'s, or `None` until that is known.

    With `by_place`, a face where such a one stood counts too, unless it looks like the track's.
    """
    if not track.scenes:
        return False
    scene, pose = track.scenes[0], found.fit.pose
    descriptor = scene.describe(found)
    own = float(descriptor @ scene.tracked[track.key].descriptor)
    jump = abs(pose.shift - track.pose.shift) / track.pose.scale
    if own >= UNMISTAKABLE + max(jump - USUAL_JUMP, 0) and not by_place:
        return False
    elsewhere = {key for key, other in states.items() if other.held and not other.covers(pose)}
    others = [seen for key, seen in scene.tracked.items() if key not in {track.key, *elsewhere}]
    if (untracked := scene.untracked(BEHIND if by_place else IN_FRONT)()) is None:
        return None
    for seen in others + untracked:
        likeness = float(descriptor @ seen.descriptor)
        if likeness >= max(ALIKE, own + MARGIN):
            return True
        if by_place and same_place(seen.pose, pose) and likeness >= own - MARGIN:
            return True
    return False
