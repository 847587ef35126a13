"""Using a file's future: a face that is found late is followed back to where it entered."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ..media.reverse import backwards
from ..media.sources import Source
from ..model.model import Model
from ..support.errors import FacefitError
from ..support.frame import Frame
from ..tracking.attempt import same_place
from ..tracking.backwards import MAX_SECONDS, follow_back
from ..tracking.reporter import Held
from ..tracking.settings import Settings
from ..tracking.tracker import State
from .follower import Followed

MAX_FITS = 800
MAX_PICTURE_BYTES = 32_000_000
"""Of what waits. Older pictures are let go, and read again if they are needed."""


class Hindsight:
    """Holds frames back for as long as a face might yet be added to them.

    `reopen` gives the same source again. Unless it `needs_pictures`, a frame may come out black.
    """

    def __init__(
        self,
        model: Model,
        settings: Settings,
        reopen: Callable[[], Source],
        *,
        needs_pictures: bool,
    ) -> None:
        self._model, self._settings, self._needs_pictures = model, settings, needs_pictures
        self._reopen = reopen
        self._source: Source | None = None
        self._waiting: deque[Followed] = deque()
        self._n_pictures = 0
        """How many of the newest that wait still have their pictures."""

    def add(self, followed: Followed) -> Iterator[Followed]:
        """Take the next frame, and give those that are now final."""
        waiting, frame = self._waiting, followed.frame
        if followed.is_cut:
            yield from self.flush()
        for held in followed.held if waiting else ():
            if all(held.id != other.id for other in waiting[-1].held):
                self._follow_back(held, frame)
        if len(followed.held) >= self._settings.max_faces:
            yield from self.flush()
            yield followed
            return
        waiting.append(followed)
        self._n_pictures += 1
        while self._n_pictures > max(MAX_PICTURE_BYTES // frame.image.nbytes, 1):
            old = waiting[-self._n_pictures]
            black = np.broadcast_to(np.uint8(0), old.frame.image.shape)
            waiting[-self._n_pictures] = old._replace(frame=replace(old.frame, image=black))
            self._n_pictures -= 1
        most = MAX_FITS // max(len(followed.held), 1)
        while len(waiting) > most or frame.timestamp - waiting[0].frame.timestamp > MAX_SECONDS:
            yield self._release()

    def flush(self) -> Iterator[Followed]:
        """Give every frame that waits."""
        while self._waiting:
            yield self._release()

    def close(self) -> None:
        """Release the source."""
        if self._source is not None:
            self._source.close()

    def _release(self) -> Followed:
        has_picture, followed = len(self._waiting) <= self._n_pictures, self._waiting.popleft()
        self._n_pictures -= has_picture
        if has_picture or not self._needs_pictures:
            return followed
        self._opened().seek(followed.frame.index)
        if (frame := self._opened().read()) is None:
            raise FacefitError(f"{self._opened().name}: it changed while it was being read")
        return followed._replace(frame=replace(followed.frame, image=frame.image))

    def _opened(self) -> Source:
        self._source = self._source or self._reopen()
        return self._source

    def _follow_back(self, held: Held, newest: Frame) -> None:
        waiting = self._waiting
        places = {followed.frame.index: place for place, followed in enumerate(waiting)}
        frames = chain([newest], self._earlier_frames())
        for index, attempt in follow_back(self._model, self._settings, held.attempt, frames):
            if index not in places:
                return
            followed, pose = waiting[places[index]], attempt.fit.pose
            taken = any(
                o.id == held.id or same_place(o.attempt.fit.pose, pose) for o in followed.held
            )
            if taken or len(followed.held) >= self._settings.max_faces:
                return
            every = [*followed.held, Held(held.id, attempt, held.box)]
            waiting[places[index]] = followed._replace(
                held=every, attempt=every[0].attempt, state=State.TRACKING
            )

    def _earlier_frames(self) -> Iterator[Frame]:
        waiting = [followed.frame for followed in reversed(self._waiting)]
        yield from waiting[: self._n_pictures]
        if len(waiting) > self._n_pictures:
            for frame in backwards(self._opened(), waiting[self._n_pictures].index):
                if frame.index < waiting[-1].index:
                    return
                yield frame
