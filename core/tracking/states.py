"""The states of a track, and the confidence of a fit that moves a track from one to another."""

from enum import Enum, auto

CERTAIN = 0.95
"""A fit is believed with no other evidence. Clutter almost never gets this confidence."""
SURE = 0.8
"""A fit is believed where the detector also sees an object."""
LIKELY = 0.5
"""A fit is believed where an object was a moment ago."""
FAINT = 0.02
"""A fit may still be on an object that is blurred, or mostly covered."""


class TrackState(Enum):
    """How far a track is believed. Only held and doubtful tracks are reported."""

    TENTATIVE = auto()
    """The detector has proposed the object, and the first fit has yet to confirm it."""
    HELD = auto()
    DOUBTFUL = auto()
    """The fit is weak but lies where it was expected. A track is doubtful only for a moment."""
    LOST = auto()


_WHILE_IN_VIEW = ((LIKELY, TrackState.HELD), (FAINT, TrackState.DOUBTFUL))
TRANSITIONS = frozendict(
    {
        TrackState.TENTATIVE: ((SURE, TrackState.HELD),),
        TrackState.HELD: _WHILE_IN_VIEW,
        TrackState.DOUBTFUL: _WHILE_IN_VIEW,
        TrackState.LOST: ((CERTAIN, TrackState.HELD),),
    }
)
"""For each state, the least confidence that leads to each next one. Anything less is a loss."""


def next_state(state: TrackState, confidence: float) -> TrackState:
    """The state of a track after a fit with this confidence."""
    for least, following in TRANSITIONS[state]:
        if confidence >= least:
            return following
    return TrackState.LOST
