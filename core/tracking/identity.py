"""Who is who: the cost of taking a fit for a track's object, and the cheapest assignment."""

import math
from collections.abc import Iterator, Mapping

from .appearance import SeenObject
from .track import DOUBT_REACH, Track, distance

MEMORY = 3.0
"""Seconds for which a lost face keeps its id, and keeps its place against bystanders."""
NEAR = 1.5
"""A face within this many of its sizes of a lost one may be that one, however it looks."""
MAX_SPEED = 6.0
"""Face sizes a second by which `NEAR` grows after a loss, while no place is free."""
ALIKE = 0.45
"""The likeness that one person usually reaches with themselves."""
RECOGNISED = 0.65
"""The likeness that two different people almost never reach."""
PLACE_WEIGHT = 0.1
"""Being in the expected place counts as this much likeness."""


def cost(apart: float, likeness: float) -> float:
    """The cost of taking two sightings for one person, if they lie so many object sizes apart."""
    return PLACE_WEIGHT * min(apart / NEAR, 1) - likeness


def is_bystander(track: Track, seen: SeenObject, now: float) -> bool | None:
    """Whether a face costs less as someone who stood beside a track than as the track's own.

    Two faces that were seen at once are two people. The answer is `None` while the search for
    those others runs in the background.
    """
    likeness, scene = track.memory.likeness(seen.appearance), track.memory.scene
    apart = track.surprise(seen.pose, now)
    is_plainly_own = track.in_view and apart <= DOUBT_REACH and likeness >= ALIKE
    if scene is None or track.was_cut or is_plainly_own:
        return False
    if (others := scene.bystanders()) is None:
        return None
    own_cost = cost(apart, likeness)
    likenesses = ((other.pose, float(other.appearance @ seen.appearance)) for other in others)
    return any(
        alike >= ALIKE and cost(distance(seen.pose, pose), alike) < own_cost
        for pose, alike in likenesses
    )


def match_cost(track: Track, seen: SeenObject, now: float, *, has_room: bool) -> float:
    """The cost of taking a face for a track's own.

    It is infinite if the face is too far away for how little it resembles the track's.
    """
    likeness, apart = track.memory.likeness(seen.appearance), track.surprise(seen.pose, now)
    seconds = now - track.seen_at
    reach = NEAR if has_room or track.is_subject else NEAR + MAX_SPEED * seconds
    if track.was_cut or apart >= reach:
        is_possible = likeness >= RECOGNISED
    else:
        is_possible = seconds <= MEMORY or likeness >= ALIKE
    return cost(apart, likeness) if is_possible else math.inf


def cheapest_first(costs: Mapping[tuple[Track, int], float]) -> Iterator[tuple[Track, int]]:
    """Pairs of a track and a fit's number, by rising cost, with no track or fit twice."""
    taken: set[Track | int] = set()
    for pair in sorted(costs, key=costs.__getitem__):
        if costs[pair] < math.inf and taken.isdisjoint(pair):
            taken.update(pair)
            yield pair
