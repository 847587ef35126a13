"""The first face's points in a paused frame, while the user drags them."""

import numpy as np

from ....core.statistics.shape import follow_pins
from ....core.support.arrays import Points
from ....core.tracking.choice import Restart
from ...drawing.colours import ORANGE, SKY, WHITE
from ...drawing.sketch import Sketch
from ..session import Session
from .player import Player
from .review import Review


class PinnedPoints:
    """A point that was dragged stays put, and the others follow. Each drag ends in a restart."""

    def __init__(self, session: Session, player: Player, review: Review) -> None:
        self._session, self._player, self._review = session, player, review
        self.grabbed: int | None = None
        self._moved: Points | None = None
        self._pinned: set[int] = set()
        self._index = -1

    @property
    def points(self) -> Points | None:
        """As the user left them; or else the fit's, even one that lost the face."""
        if self._moved is not None or (result := self._player.result) is None:
            return self._moved
        restart = self._review.corrections.restart_at(result.frame.index)
        if restart and restart.points:
            return np.array(restart.points)
        if result.faces:
            return result.faces[0].points
        return result.attempt.fit.points if result.attempt else None

    def grab(self, index: int | None) -> None:
        """Take hold of a point, or of none."""
        self.grabbed, self._moved = index, None
        if (result := self._player.result) and index is not None:
            self._player.seek(result.frame.index, pause=True)
            self._pinned, self._index = self._pins() | {index}, result.frame.index

    def move(self, at: Points) -> None:
        """Move the point that is held."""
        self._moved = None
        if (before := self.points) is not None and self.grabbed in range(len(before)):
            wanted, pinned = before.copy(), np.array(sorted(self._pinned))
            wanted[self.grabbed] = at
            self._moved = follow_pins(self._session.model.shape, before, pinned, wanted[pinned])

    def release(self) -> None:
        """Restart the track from the points."""
        moved, self._moved, self.grabbed = self._moved, None, None
        if moved is not None:
            pose, points = self._session.model.shape.pose_of(moved), moved.round(2).tolist()
            restart = Restart(self._index, pose, tuple((x, y) for x, y in points))
            self._review.correct(self._review.corrections.restarted(restart))

    def draw(self, sketch: Sketch) -> None:
        """The points, large enough to take hold of."""
        if (points := self.points) is not None:
            sketch.contours(points, self._session.model.scheme.contours, SKY, 1.1)
            sketch.dots(points, WHITE, 3)
            sketch.dots(points[sorted(self._pins())], ORANGE, 4)

    def _pins(self) -> set[int]:
        result = self._player.result
        is_kept = self.grabbed is not None or self._review.corrections.restart_at(self._index)
        return self._pinned if result and result.frame.index == self._index and is_kept else set()
