"""What the model, or the shapes finished so far, can do for the person annotating."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ....core.detection.detector import Detector
from ....core.geometry.box import Box
from ....core.model.model import Model
from ....core.statistics.shape import ShapeModel, follow_pins
from ....core.support.arrays import Image, Points
from ....core.support.errors import FacefitError
from ....core.tracking.stills import fit_box, fit_picture
from .document import Document, Marks

MIN_SHAPES = 3
MAX_SHAPES = 500
GIVE = 0.01
"""A model of a few shapes is too stiff to follow pins by itself."""


class Assistant:
    """Uses the model if it has the folder's scheme, and otherwise the folder's own shapes."""

    def __init__(self, model: Model, method: str, detector: Detector, document: Document) -> None:
        self._model, self._method, self._detector = model, method, detector
        self.n_points = document.n_points
        self.knows_scheme = self.n_points in (None, model.shape.n_points)
        self._shapes = [] if self.knows_scheme else document.finished_shapes()[:MAX_SHAPES]
        self._give = 0.0 if self.knows_scheme else GIVE
        self._shape = model.shape if self.knows_scheme else None
        if len(self._shapes) >= MIN_SHAPES:
            with suppress(FacefitError), np.errstate(all="ignore"):  # they may all be alike
                self._shape = ShapeModel.fit(np.array(self._shapes), share=0.99)

    def propose(self, image: Image, box: Box | None = None) -> Marks | None:
        """Points for a picture, or for a box in it. Any thread may call this."""
        if self.knows_scheme and box:
            return Marks(fit_box(self._model, self._method, image, box).fit.points)
        if self.knows_scheme:
            found = fit_picture(self._model, self._method, image, self._detector)
            return Marks(found[0].fit.points) if found else None
        if not self._shapes:
            return None
        shape = self._shapes[-1] if self._shape is None else self._shape.mean
        height, width = image.shape[:2]
        box = box or Box(width / 4, height / 4, width / 2, height / 2)
        own = Box.around(shape).grown(1e-6)
        return Marks((shape - own[:2]) / own[2:] * box[2:] + box[:2])

    def pin(self, marks: Marks, index: int, at: Points) -> Marks:
        """Pin one point at a place, and refit the points that are not pinned."""
        points, pinned = marks.points.copy(), marks.pinned | {index}
        points[index] = at
        usable = self._shape is not None and self._shape.n_points == len(points) > len(pinned)
        if self._shape is not None and usable and self._shape.pose_of(marks.points).scale > 1:
            held = np.array(sorted(pinned))
            points = follow_pins(self._shape, marks.points, held, points[held], give=self._give)
        return replace(marks, points=points, pinned=pinned)
