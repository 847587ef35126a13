"""Reading video. PyAV does it, because OpenCV silently stretches frames whose size changes."""

import heapq
import logging
import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import av

from ..support.errors import FacefitError, require
from ..support.files import check_readable
from ..support.frame import Frame
from ..support.limits import MAX_PIXELS
from .display import Display
from .frame_table import REORDER, FrameTable, KeyFrame, open_video, packets_of
from .sources import Source, SourceKind

MAX_B_FRAMES = 16
SEEK_LEADS = (0.0, 1.0, 10.0)
"""Some containers land late, so a seek aims ever more seconds early until it finds its packet."""
_TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg plays a text file as a film of letters
_log = logging.getLogger(__name__)


class VideoFile(Source):
    """A video as a player shows it. A frame has one number, however it is reached.

    Frames that are destroyed keep their numbers, and are reported.
    """

    kind = SourceKind.VIDEO

    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        check_readable(path)
        self._path, undecodable = path, f"{path}: not a video that can be decoded"
        try:
            self._container = open_video(path)
        except av.FFmpegError as error:
            raise FacefitError(undecodable) from error
        stream: Any = self._container.streams.best("video")
        codec = stream and stream.codec_context
        require(codec and codec.name not in _TEXT_CODECS, undecodable)
        require(
            codec.width * codec.height <= MAX_PIXELS,
            f"{path}: its frames are past the limit on pixels",
        )
        self._use(stream)
        self._table = FrameTable(path, stream.index)
        self.rate, self.n_frames = self._table.rate, self._table.estimated_length
        self._blanks: list[int] = []
        """Slots whose packets hold no picture of their own, such as a second field."""
        self._slot, self._explored, self._error_at = -1, -1, -math.inf
        """The last slot read, the last that was ever reached, and the last packet that failed."""
        frames = self._decode(0, packets_of(self._container, stream))
        if not (first := list(islice(frames, 2))):
            self.close()
            raise FacefitError(undecodable)
        self._display = Display(first[0][1], float(stream.sample_aspect_ratio or 1))
        self._frames: Iterator[tuple[int, Any]] = chain(iter(first), frames)
        self._wanted = 0
        _log.info("%s: %s at %g fps, about %s frames", path, codec.name, self.rate, self.n_frames)

    def read(self) -> Frame | None:
        for slot, frame in self._frames:
            self._pass_over(slot, frame.pts)
            index = self._index_of(slot)
            if frame.is_corrupt:
                self.report(f"{self._path}: frame {index + 1} is damaged")
            if index >= self._wanted:
                return Frame(self._display.picture(frame), index, self._table.times[slot])
        self._table.reach(math.inf)
        self._pass_over(len(self._table.times), self._error_at)
        self._slot -= 1
        if self._table.ending:
            self.report(f"{self._path}: {self._table.ending}")
        else:
            self.n_frames = self._index_of(len(self._table.times))
        return None

    def seek(self, index: int) -> None:
        """Make `index` the next frame, by decoding on from the key frame before it if need be."""
        self._wanted, table = index, self._table
        table.reach(index + len(self._blanks) + REORDER)
        # Frames just after a key frame may lean on the one before it, unless the file says which.
        latest = index - (0 if table.ordered else MAX_B_FRAMES + 1)
        if self._blanks:  # more may lie ahead, and only decoding shows them
            latest = min(latest, self._index_of(self._explored))
        at = bisect_right(table.key_frames, latest, key=lambda key: self._index_of(key.slot))
        key = table.key_frames[at - 1] if at and table.key_frames[at - 1].slot else None
        if (
            not (key.slot if key else 0)
            <= self._slot + 1
            <= index + bisect_right(self._blanks, self._slot)
        ):
            self._frames = self._decode(key.ordinal if key else 0, self._packets_from(key))
            self._slot = (key.slot if key else 0) - 1

    def close(self) -> None:
        self._frames = iter(())  # a cycle, which would keep the decoder's buffers
        self._container.close()
        self._table.close()

    def _index_of(self, slot: int) -> int:
        return slot - bisect_left(self._blanks, slot)

    def _pass_over(self, slot: int, ordinal: float) -> None:
        """Account for the slots before `slot` that gave no picture."""
        skipped, self._slot = range(self._slot + 1, slot), slot
        harmless = len(skipped) == 1 and abs(ordinal - self._error_at) > 2 * REORDER
        if harmless and skipped[0] not in self._table.empty:
            if skipped[0] > self._explored:
                self._blanks.append(skipped[0])
        elif skipped and self._index_of(slot) > self._wanted:
            self.report_missing(self._path, self._index_of(skipped[0]), self._index_of(skipped[-1]))
        self._explored = max(self._explored, slot)

    def _use(self, stream: Any) -> None:
        self._stream, codec = stream, stream.codec_context
        codec.thread_type, codec.options = "AUTO", {"max_pixels": str(MAX_PIXELS)}

    def _packets_from(self, key: KeyFrame | None) -> Iterator[Any]:
        """The stream's packets from a key frame on, or from the start."""
        if key and key.timestamp is not None and key.place[0] is not None:
            for lead in SEEK_LEADS:
                with suppress(av.FFmpegError):
                    early = key.timestamp - round(lead / self._stream.time_base)
                    self._container.seek(early, stream=self._stream)
                    packets = packets_of(self._container, self._stream)
                    for packet in filter(None, packets):
                        if (packet.pos, packet.size) == key.place:
                            return chain([packet], packets)
                        if (packet.pos or 0) > key.place[0]:
                            break
        number = self._stream.index
        self._container.close()
        self._container = open_video(self._path)
        self._use(self._container.streams[number])
        packets = filter(None, packets_of(self._container, self._stream))
        return islice(packets, key.ordinal if key else 0, None)

    def _decode(self, first: int, packets: Iterator[Any]) -> Iterator[tuple[int, Any]]:
        """Each frame that decodes, with its slot, in order. The packets count from `first`."""
        codec, table = self._stream.codec_context, self._table

        def decoded() -> Iterator[tuple[int, Any]]:
            for ordinal, packet in zip(count(first), chain(filter(None, packets), [None])):
                if packet:  # a frame inherits this, and so tells which packet it came from
                    packet.pts = packet.dts = ordinal
                try:
                    frames = codec.decode(packet)
                except av.FFmpegError:
                    frames, self._error_at = [], ordinal
                slots = ((-1 if f.pts is None else table.slot_of(f.pts), f) for f in frames)
                yield from ((slot, frame) for slot, frame in slots if slot >= 0)

        if table.ordered or not codec.has_b_frames:
            return _sorted(decoded(), table.slot_of(first))
        return _counted(decoded())


def _sorted(frames: Iterator[tuple[int, Any]], first: int) -> Iterator[tuple[int, Any]]:
    """The frames in order. After damage a decoder may give one too early, so that one waits."""
    waiting: list[tuple[int, int, Any]] = []
    expected = max(first, 0)
    for turn, item in enumerate(chain(frames, [None])):
        if item and item[0] >= expected:
            heapq.heappush(waiting, (item[0], turn, item[1]))
        while waiting and (waiting[0][0] <= expected or len(waiting) > 2 or not item):
            slot, _, frame = heapq.heappop(waiting)
            if slot >= expected:
                expected = slot + 1
                yield slot, frame


def _counted(frames: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    """Frames fill the slots in the order of their coming, but for packets that give none."""
    ahead = deque(islice(frames, MAX_B_FRAMES + 1))
    free = [slot for slot, _ in ahead]
    heapq.heapify(free)
    while ahead:
        yield heapq.heappop(free), ahead.popleft()[1]
        for item in islice(frames, 1):
            ahead.append(item)
            heapq.heappush(free, item[0])
