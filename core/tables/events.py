"""Blinks, long closures, losses, cuts and exclusions, found in the columns of `Tracks`."""

from collections.abc import Iterator
from enum import StrEnum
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
    events = []
    for kind, face, first, end in _stretches(columns, firsts):
        onset, seconds = float(times[first]), float(times[end] - times[first])
        is_closure = kind == Kind.BLINK and seconds > LONGEST_BLINK + 1e-6
        events.append(
            Event(
                Kind.CLOSURE if is_closure else kind,
                face,
                round(onset, 3),
                0.0 if kind == Kind.CUT else round(seconds, 3),
                int(frames[first]) + 1,
                int(frames[first] + 1 if kind == Kind.CUT else frames[end]),
            )
        )
    return sorted(events, key=lambda event: (event.first_frame, event.event, event.face_id or 0))


def _stretches(columns: Columns, firsts: Array) -> Iterator[tuple[Kind, int | None, int, int]]:
    """Each event's kind, its face, and its first frame and end, counted among the frames read."""
    n_frames, is_excluded = len(firsts), columns["excluded"][firsts] == 1
    # The rows that have a face, with each face's own rows together and in the order of time.
    rows = np.flatnonzero(np.isfinite(columns["face_id"]))
    rows = rows[columns["face_id"][rows].argsort(kind="stable")]
    ids, at = columns["face_id"][rows].astype(int), firsts.searchsorted(rows, "right") - 1
    returns_at = np.where(np.diff(ids, append=-1) == 0, np.roll(at, -1), n_frames)
    stays = (returns_at == at + 1) & (returns_at < n_frames)

    # A flash or a jolt looks like a cut too, but everyone is still there after it.
    n_faces, n_staying = (np.bincount(some, minlength=n_frames) for some in (at, at[stays]))
    all_stayed = np.roll((n_faces > 0) & (n_staying == n_faces), 1)
    is_cut = (columns["cut"][firsts] == 1) & ~all_stayed & ~is_excluded
    for first, _ in _runs(is_cut):  # a blended frame makes two changes of one cut
        yield Kind.CUT, None, first, first + 1
    for first, end in _runs(is_excluded):
        yield Kind.EXCLUDED, None, first, end

    is_shut = columns["blink"][rows] == 1
    stays_shut = is_shut & stays & np.roll(is_shut, -1)
    begins, ends = is_shut & ~np.roll(stays_shut, 1), is_shut & ~stays_shut
    for face, first, last in zip(ids[begins].tolist(), at[begins], at[ends], strict=True):
        yield Kind.BLINK, face, first, last + 1

    # A loss lasts until the face returns, or until nobody is missed any more.
    nobody_missed = is_excluded | (columns["full"][firsts] == 1) | (is_cut & (n_faces > 0))
    stops = np.append(np.flatnonzero(nobody_missed), n_frames)
    ends = np.minimum(returns_at, stops[stops.searchsorted(at + 1)])
    lost = ends > at + 1
    for face, last, end in zip(ids[lost].tolist(), at[lost], ends[lost], strict=True):
        yield Kind.LOSS, face, last + 1, end


def _runs(flags: Array) -> list[list[int]]:
    """The first place and the end of each run of true flags."""
    edges: list[list[int]] = (
        np.flatnonzero(np.diff(flags, prepend=0, append=0)).reshape(-1, 2).tolist()
    )
    return edges
