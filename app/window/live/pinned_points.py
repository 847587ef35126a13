"""The points of the faces in a paused frame, while the user drags them."""

import numpy as np

from ....core.statistics.shape import follow_pins
from ....core.support.arrays import Points
from ....core.tracking.guidance import Restart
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
        """The landmark that is being dragged."""
        self._index = -1
        self._face: int | None = None
        self._pinned: set[int] = set()
        """The frame and the face that were last dragged, and that face's pinned landmarks."""
        self._moved: Points | None = None

    @property
    def points(self) -> Points | None:
        """The points of all the faces, one face after another."""
        return np.vstack([*shapes.values()]) if (shapes := self._shapes()) else None

    def grab(self, number: int | None) -> None:
        """Take hold of one of `points`, or let go."""
        self.grabbed = self._moved = None
        if (result := self._player.result) and number is not None:
            self._player.seek(result.frame.index, pause=True)
            slot, landmark = divmod(number, result.model.shape.n_points)
            face = list(self._shapes())[slot]
            self._pinned = self._pins(face) | {landmark}
            self._index, self._face, self.grabbed = result.frame.index, face, landmark

    def move(self, at: Points) -> None:
        """Move the point that is held."""
        self._moved = None
        if (before := self._shapes().get(self._face)) is not None and self.grabbed is not None:
            wanted, pinned = before.copy(), np.array(sorted(self._pinned))
            wanted[self.grabbed] = at
            self._moved = follow_pins(self._session.model.shape, before, pinned, wanted[pinned])

    def release(self) -> None:
        """Restart the dragged face's track from its points."""
        moved, self._moved, self.grabbed = self._moved, None, None
        if moved is not None:
            pose, points = self._session.model.shape.pose_of(moved), moved.round(2).tolist()
            restart = Restart(self._index, pose, tuple((x, y) for x, y in points), self._face)
            self._review.correct(self._review.corrections.restarted(restart))

    def draw(self, sketch: Sketch) -> None:
        """Draw the points, large enough to take hold of."""
        for face, points in self._shapes().items():
            sketch.contours(points, self._session.model.scheme.contours, SKY, 1.1)
            sketch.dots(points, WHITE, 3)
            sketch.dots(points[sorted(self._pins(face))], ORANGE, 4)

    def _shapes(self) -> dict[int | None, Points]:
        shapes = self._review.shapes(result) if (result := self._player.result) else {}
        return shapes if self._moved is None else shapes | {self._face: self._moved}

    def _pins(self, face: int | None) -> set[int]:
        result = self._player.result
        is_here = result and (result.frame.index, face) == (self._index, self._face)
        is_kept = self.grabbed is not None or self._review.corrections.restarts_at(self._index)
        return self._pinned if is_here and is_kept else set()
