"""Blinks, long closures, losses, cuts and exclusions, found in the columns of `Tracks`."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..support.arrays import Array
from .columns import Columns

LONGEST_BLINK = 0.5
"""Seconds. Eyes that stay shut or lowered for longer make a closure."""


class Kind(StrEnum):
    """The kinds of event."""

    BLINK = "blink"
    CLOSURE = "closure"
    LOSS = "loss"
    CUT = "cut"
    EXCLUDED = "excluded"


class Event(NamedTuple):
    """A row of an events file. Times are seconds, and frames count from 1."""

    event: Kind
    face_id: int | None
    onset: float
    duration: float
    first_frame: int
    last_frame: int


def frame_rows(columns: Columns) -> tuple[Array, Array, Array]:
    """The first row of each frame; and each frame's index and timestamp, with one frame more.

    The extra frame is where the last one ends.
    """
    firsts = np.flatnonzero(columns["slot"] == 0)
    frames, times = columns["index"][firsts].astype(int), columns["timestamp"][firsts]
    period = abs(times[-1] - times[-2]) / (frames[-1] - frames[-2]) if len(firsts) > 1 else 0.0
    return firsts, np.append(frames, frames[-1:] + 1), np.append(times, times[-1:] + period)


def find_events(columns: Columns) -> list[Event]:
    """Every event, by its first frame. One that is still going on ends with the newest frame."""
    firsts, frames, times = frame_rows(columns)
    events: list[Event] = []
    for kind, faces, begins, ends in _stretches(columns, firsts):
        seconds = (times[ends] - times[begins]) * (kind != Kind.CUT)
        is_closure = (seconds > LONGEST_BLINK + 1e-6) & (kind == Kind.BLINK)
        events += map(
            Event,
            [Kind.CLOSURE if is_long else kind for is_long in is_closure.tolist()],
            repeat(None) if faces is None else faces.tolist(),
            times[begins].round(3).tolist(),
            seconds.round(3).tolist(),
            (frames[begins] + 1).tolist(),
            (frames[begins] + 1 if kind == Kind.CUT else frames[ends]).tolist(),
            strict=False,
        )
    return sorted(events, key=lambda event: (event.first_frame, event.event, event.face_id or 0))


def _stretches(
    columns: Columns, firsts: Array
) -> Iterator[tuple[Kind, Array | None, Array, Array]]:
    """For each kind: its events' faces, first frames and ends, counted among the frames read."""
    n_frames, is_excluded = len(firsts), columns["excluded"][firsts] == 1
    # The rows that have a face, with each face's own rows together and in the order of time.
    rows = np.flatnonzero(np.isfinite(columns["face_id"]))
    rows = rows[columns["face_id"][rows].argsort(kind="stable")]
    ids, at = columns["face_id"][rows].astype(int), (columns["slot"] == 0).cumsum()[rows] - 1
    returns_at = np.where(np.diff(ids, append=-1) == 0, np.roll(at, -1), n_frames)
    stays = (returns_at == at + 1) & (returns_at < n_frames)

    # A flash or a jolt looks like a cut too, but everyone is still there after it.
    n_faces, n_staying = (np.bincount(some, minlength=n_frames) for some in (at, at[stays]))
    all_stayed = np.roll((n_faces > 0) & (n_staying == n_faces), 1)
    is_cut = (columns["cut"][firsts] == 1) & ~all_stayed & ~is_excluded
    yield Kind.CUT, None, *_runs(is_cut)  # a blended frame makes two changes of one cut
    yield Kind.EXCLUDED, None, *_runs(is_excluded)

    is_shut = columns["blink"][rows] == 1
    stays_shut = is_shut & stays & np.roll(is_shut, -1)
    begins, ends = is_shut & ~np.roll(stays_shut, 1), is_shut & ~stays_shut
    yield Kind.BLINK, ids[begins], at[begins], at[ends] + 1

    # A loss lasts until the face returns, or until nobody is missed any more.
    nobody_missed = is_excluded | (columns["full"][firsts] == 1) | (is_cut & (n_faces > 0))
    stops = np.append(np.flatnonzero(nobody_missed), n_frames)
    ids, begins, returns_at = ids[~stays], at[~stays] + 1, returns_at[~stays]
    ends = np.minimum(returns_at, stops[stops.searchsorted(begins)])
    yield Kind.LOSS, ids[ends > begins], begins[ends > begins], ends[ends > begins]


def _runs(flags: Array) -> tuple[Array, Array]:
    """The first place of each run of true flags, and the place after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]
