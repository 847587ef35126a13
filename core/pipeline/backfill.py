"""Using a file's future: a face that is found late is followed back to where it entered."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ..media.reverse import backwards
from ..media.sources import Source
from ..support.errors import FacefitError
from ..support.frame import Frame
from ..tracking.attempt import same_place
from ..tracking.backwards import MAX_SECONDS, follow_back
from ..tracking.result import Result
from ..tracking.track import Track
from ..tracking.tracker import State

MAX_FITS = 800
MAX_PICTURE_BYTES = 32_000_000
"""Limits on the results that wait. Older pictures are let go, and read again if they are needed."""


class Backfill:
    """Holds results back for as long as a face might yet be added to them.

    `reopen` gives the same source again. Unless it `needs_pictures`, a frame may come out black.
    """

    def __init__(self, reopen: Callable[[], Source], *, needs_pictures: bool) -> None:
        self._reopen, self._needs_pictures = reopen, needs_pictures
        self._source: Source | None = None
        self._waiting: deque[Result] = deque()
        self._n_pictures = 0
        """How many of the newest waiting results still have their pictures."""

    def add(self, result: Result, tracks: Sequence[Track]) -> Iterator[Result]:
        """Take the next result with the track of each face, and yield the results now final."""
        waiting, frame = self._waiting, result.frame
        if result.is_cut:
            yield from self.flush()
        for track in tracks if waiting else ():
            if all(track.id != face.id for face in waiting[-1].faces):
                self._follow_back(track, result)
        if len(result.faces) >= result.settings.max_faces or result.is_excluded:
            yield from self.flush()
            yield result
            return
        waiting.append(result)
        self._n_pictures += 1
        while self._n_pictures > max(MAX_PICTURE_BYTES // frame.image.nbytes, 1):
            old = waiting[-self._n_pictures]
            black = np.broadcast_to(np.uint8(0), old.frame.image.shape)
            waiting[-self._n_pictures] = replace(old, frame=replace(old.frame, image=black))
            self._n_pictures -= 1
        most = MAX_FITS // max(len(result.faces), 1)
        while len(waiting) > most or frame.timestamp - waiting[0].frame.timestamp > MAX_SECONDS:
            yield self._release()

    def flush(self) -> Iterator[Result]:
        """Yield every result that waits."""
        while self._waiting:
            yield self._release()

    def close(self) -> None:
        """Release the source."""
        if self._source is not None:
            self._source.close()

    def _release(self) -> Result:
        has_picture, result = len(self._waiting) <= self._n_pictures, self._waiting.popleft()
        self._n_pictures -= has_picture
        if has_picture or not self._needs_pictures:
            return result
        self._opened().seek(result.frame.index)
        if (frame := self._opened().read()) is None:
            raise FacefitError(f"{self._opened().name}: it changed while it was being read")
        return replace(result, frame=replace(result.frame, image=frame.image))

    def _opened(self) -> Source:
        self._source = self._source or self._reopen()
        return self._source

    def _follow_back(self, track: Track, newest: Result) -> None:
        waiting, frames = self._waiting, chain([newest.frame], self._earlier_frames())
        places = {result.frame.index: place for place, result in enumerate(waiting)}
        for index, face, attempt in follow_back(newest.model, newest.settings, track, frames):
            if index not in places:
                return
            result = waiting[places[index]]
            attempts = result.attempts if result.faces else ()
            is_taken = any(other.id == face.id for other in result.faces) or any(
                same_place(other.fit.pose, attempt.fit.pose) for other in attempts
            )
            if is_taken or len(result.faces) >= result.settings.max_faces:
                return
            waiting[places[index]] = replace(
                result,
                faces=(*result.faces, face),
                attempts=(*attempts, attempt),
                state=State.TRACKING,
            )

    def _earlier_frames(self) -> Iterator[Frame]:
        waiting = [result.frame for result in reversed(self._waiting)]
        yield from waiting[: self._n_pictures]
        if len(waiting) > self._n_pictures:
            for frame in backwards(self._opened(), waiting[self._n_pictures].index):
                if frame.index < waiting[-1].index:
                    return
                yield frame
