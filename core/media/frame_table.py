"""Which frames a video holds, in which order and when, read from its packets without decoding."""

import heapq
import math
from array import array
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import av

from .sources import FALLBACK_RATE

MAX_STATED_RATE = 1000.0
REORDER = 32
"""No codec moves a frame further than this from its place in the order of showing."""
MISSING_SECONDS = 0.3
"""A video that ends this much sooner than it claims to has been cut off."""
NEAR_DAMAGE = 10
"""A jump of the clock within this many packets of damage stands for lost frames."""
MAX_GAP_SECONDS = 3600.0
MAX_ERRORS = 100
AVI_CHUNK_HEADER = 8


def open_video(path: Path) -> Any:
    """A PyAV container."""
    # Before version 19, which needs a newer Python, PyAV refuses a title that is not UTF-8.
    lenient: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(f"file:{path}", **lenient)


def packets_of(container: Any, stream: Any = None) -> Iterator[Any]:
    """The packets of a stream, or of all, from here on. `None` marks an error that was passed."""
    for _ in range(MAX_ERRORS):
        try:
            yield from (packet for packet in container.demux(stream) if packet.size)
            return
        except av.FFmpegError, IndexError:  # the second, for a stream that begins midway
            yield None


class KeyFrame(NamedTuple):
    """A packet from which decoding can begin."""

    slot: int
    ordinal: int
    """Among the stream's packets, in the file's order."""
    timestamp: int | None
    place: tuple[int | None, int]
    """The packet's position and size in bytes, by which it is recognised after a seek."""


class _Overhead:
    """Notices bytes that belong to no packet, which a demuxer passes over without a word."""

    def __init__(self) -> None:
        self._end: int | None = None
        self._largest = self._count = 0

    def is_unusual(self, packet: Any) -> bool:
        skipped = 0 if None in (packet.pos, self._end) else packet.pos - self._end
        self._end, self._count = (packet.pos or self._end or 0) + packet.size, self._count + 1
        if self._count > NEAR_DAMAGE and skipped > 2 * self._largest + 256:
            return True
        self._largest = max(self._largest, abs(skipped))
        return False


class FrameTable:
    """Gives each packet a slot, its place in the order of showing, and each slot a time.

    It reads ahead only as far as it is asked to. Where the file is damaged and its clock jumps,
    slots are left empty, so that the later frames keep their numbers.

    AVI files and bare streams do not say in which order frames are shown. They are not `ordered`:
    their slots follow the file's order, and only the decoder can say which frame fills which.
    """

    def __init__(self, path: Path, stream_index: int) -> None:
        self._container = container = open_video(path)
        self._stream = stream = container.streams[stream_index]
        self._bare = bool(container.format.flags & av.format.Flags.no_timestamps.value)
        self.ordered = not self._bare and container.format.name != "avi"
        # A bare stream's average is a default, while the guess comes from the stream itself.
        rates = (stream.average_rate, stream.guessed_rate)[:: -1 if self._bare else 1]
        self.rate = next((float(r) for r in rates if r and r < MAX_STATED_RATE), FALLBACK_RATE)
        self.times = array("d")
        """The time of each slot so far, in seconds from the first."""
        self.key_frames: list[KeyFrame] = []
        self.empty: set[int] = set()
        """The slots whose packets are lost."""
        self.ending = ""
        """How the file falls short of what it claims, once it has been read to the end."""
        self._slots = array("q")
        self._waiting: list[tuple[int, float, int, KeyFrame | None]] = []
        self._offset, self._part, self._damaged_at = 0.0, -1, -math.inf
        self._lost = 0
        self._scan = self._scanned()

    @property
    def estimated_length(self) -> int | None:
        """How many frames the file claims to have."""
        count = self._stream.frames or round(self._claimed_seconds * self.rate)
        return count if 0 < count < 2**31 else None

    def reach(self, slot: float) -> None:
        """Read on until `slot` is known, or the file ends."""
        while len(self.times) <= slot and next(self._scan, False):
            pass

    def slot_of(self, ordinal: int) -> int:
        """The slot of a packet, or -1 if it is not to be shown."""
        while ordinal + 2 * REORDER >= len(self._slots) and next(self._scan, False):
            pass
        return self._slots[ordinal] if 0 <= ordinal < len(self._slots) else -1

    def close(self) -> None:
        """Release the file."""
        self._scan = iter(())
        self._container.close()

    @property
    def _claimed_seconds(self) -> float:
        own = float((self._stream.duration or 0) * self._stream.time_base)
        return 0.0 if self._bare else own or (self._container.duration or 0) / av.time_base

    @cached_property
    def _listed(self) -> dict[int, int]:
        """An AVI file's own index: each packet's timestamp, by its position."""
        return {entry.pos: entry.timestamp for entry in self._stream.index_entries}

    def _scanned(self) -> Iterator[bool]:
        stream, overhead = self._stream, _Overhead()
        indexed = "mp4" in self._container.format.name  # it lists every packet, damaged or not
        part, clock, first, reached = 0, -math.inf, None, 0.0
        for packet in packets_of(self._container):
            if packet is None or packet.is_corrupt or (not indexed and overhead.is_unusual(packet)):
                self._damaged_at = len(self._slots)
            if packet is None:
                continue
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                reached = max(reached, (stamp + (packet.duration or 0)) * float(packet.time_base))
            if packet.stream_index != stream.index:
                continue
            ordinal = len(self._slots)
            self._slots.append(-1)
            decoded, shown = self._clocks(packet, ordinal, clock)
            if decoded < clock - REORDER / self.rate / 8:  # two files were joined here
                part += 1
            clock = decoded
            if first is None and (packet.is_keyframe or ordinal > 100 * REORDER):
                first = shown
            # What comes before the first key frame cannot be decoded, and no player shows it.
            if first is not None and (part or shown >= first):
                place = (packet.pos, packet.size)
                key = KeyFrame(0, ordinal, packet.dts, place) if packet.is_keyframe else None
                if self._is_shown(packet):
                    heapq.heappush(self._waiting, (part, shown, ordinal, key))
                elif key:
                    self.key_frames.append(key._replace(slot=len(self.times)))
            if len(self._waiting) > REORDER:
                self._give_slot()
            yield True
        self._judge_ending(reached + self._lost / self.rate)
        while self._waiting:
            self._give_slot()

    def _clocks(self, packet: Any, ordinal: int, before: float) -> tuple[float, float]:
        """When a packet is decoded, and when it is shown, in seconds."""
        if self._bare:
            return ordinal / self.rate, ordinal / self.rate
        unit, pts, dts = float(packet.time_base), packet.pts, packet.dts
        if not self.ordered and self._damaged_at >= 0:  # the demuxer counts only what it finds
            dts = self._listed.get(packet.pos - AVI_CHUNK_HEADER, dts + self._lost)
            self._lost = dts - packet.dts
        decoded = before if dts is None else dts * unit
        if self.ordered and pts is not None:
            return decoded, pts * unit
        return decoded, decoded if math.isfinite(decoded) else 0.0

    def _is_shown(self, packet: Any) -> bool:
        hidden = self._stream.codec_context.name == "vp8" and not memoryview(packet)[0] & 0x10
        return not (packet.is_discard or hidden)

    def _give_slot(self) -> None:
        part, shown, ordinal, key = heapq.heappop(self._waiting)
        period, times = 1 / self.rate, self.times
        if part != self._part:
            self._part, self._offset = part, (times[-1] + period if times else 0.0) - shown
        time = shown + self._offset
        if times and abs(ordinal - self._damaged_at) <= NEAR_DAMAGE:
            gap = time - times[-1]
            for _ in range(round(gap / period) - 1 if gap < MAX_GAP_SECONDS else 0):
                self.empty.add(len(times))
                times.append(times[-1] + period)
        self._slots[ordinal] = len(times)
        if key:
            self.key_frames.append(key._replace(slot=len(times)))
        times.append(time if not times or time > times[-1] else times[-1] + period)

    def _judge_ending(self, reached: float) -> None:
        n_frames = len(self.times) + len(self._waiting)
        claimed = 0.0 if self._bare else (self._container.duration or 0) / av.time_base
        if self._stream.frames - len(self._slots) - self._lost > 1:
            claimed = max(self._claimed_seconds, self._stream.frames / self.rate)
            reached = max((shown for _, shown, *_ in self._waiting), default=0.0) + 1 / self.rate
        if n_frames > 1 and reached < claimed - max(MISSING_SECONDS, 3 / self.rate):
            self.ending = f"the video breaks off at {reached:.1f} s of {claimed:.1f} s"
            self._damaged_at = len(self._slots)
