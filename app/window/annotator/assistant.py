"""What the model, or the pictures finished so far, can do for the person annotating."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....core.geometry.box import Box
from ....core.geometry.pose import Pose
from ....core.model.model import Model
from ....core.statistics.shape import ShapeModel, follow_pins
from ....core.support.arrays import Image, Points
from ....core.tracking.stills import fit_box, fit_picture
from ....core.training.proposer import Proposer, train_proposer
from ..session import Session
from ..tasks import ProcessTask
from .document import Document, Marks, Page

MAX_SHAPES = 200
GIVE = 0.01
"""A model of a few shapes is too stiff to follow pins by itself."""
STRETCHES = np.eye(2) + 0.03 * np.array([[[1, 0], [0, -1]], [[-1, 0], [0, 1]], [[0, 1], [1, 0]]])
"""Slight stretches of each shape, which give a model of even one shape some modes."""


class Assistant(QObject):
    """Uses the model in use if that knows the folder's objects, and otherwise learns them."""

    changed = Signal()
    """Emitted when the draft model begins or finishes learning."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._document: Document | None = None
        self.proposer: Proposer | None = None
        self._is_stale = False
        self.task = ProcessTask(self, session.said.emit)
        self.task.ended.connect(self.changed)

    @property
    def state(self) -> str:
        """What it is doing, or has learned from."""
        if self.task.running:
            return "Learning from them…"
        return (
            f"Proposals come from {self.proposer.model.card.n_pictures}." if self.proposer else ""
        )

    def open(self, document: Document) -> None:
        """Begin on a folder."""
        self.task.cancel()
        self._document, self.proposer = document, None
        self.learn()

    def learn(self) -> None:
        """Train on the finished pictures in the background, now or once the last training ends."""
        document, model = self._document, self._session.model
        n_finished = sum(page.finished for page in document.pages) if document else 0
        is_outgrown = n_finished > model.card.n_pictures and not model.is_face68
        if (
            not document
            or n_finished in (0, len(document.pages))
            or (self._model and not is_outgrown)
        ):
            return
        self._is_stale = self.task.running
        if not self._is_stale:
            self.task.start(train_proposer, document.folder, self._use)
            self.changed.emit()

    def propose(self, image: Image, box: Box | None = None) -> Marks | None:
        """Points for a picture, or for a box in it. Any thread may call this."""
        session, proposer, model = self._session, self.proposer, self._model
        if proposer:
            tried = fit_box(proposer.model, "aam", image, box) if box else proposer.fit(image)
            return Marks(tried.fit.points)
        if model and box:
            return Marks(fit_box(model, session.preferences.method, image, box).fit.points)
        if model:
            found = fit_picture(model, session.preferences.method, image, session.detector)
            return Marks(found[0].fit.points) if found else None
        if not (shapes := self._document.finished_shapes() if self._document else []):
            return None
        height, width = image.shape[:2]
        box = box or Box(width / 4, height / 4, width / 2, height / 2)
        own = Box.around(shapes[-1]).grown(1e-6)
        return Marks((shapes[-1] - own[:2]) / own[2:] * box[2:] + box[:2])

    def suggest(self, after: Page | None) -> Page | None:
        """The unfinished picture that the model is least sure of, or else the next one."""
        pages = self._document.pages if self._document else []
        at = pages.index(after) + 1 if after in pages else 0
        waiting = [
            page for page in pages[at:] + pages[:at] if not page.finished and page is not after
        ]
        confidences = self.proposer.confidences if self.proposer else {}
        return min(waiting, key=lambda page: confidences.get(page.image, 1.0), default=None)

    def pin(self, marks: Marks, index: int, at: Points) -> Marks:
        """Pin one point at a place, and refit the points that are not pinned."""
        points, pinned = marks.points.copy(), marks.pinned | {index}
        points[index] = at
        if len(pinned) < len(points):
            points = self._followed(marks.points, sorted(pinned), points)
        return replace(marks, points=points, pinned=pinned, hidden=marks.hidden - {index})

    def with_hidden_placed(self, marks: Marks) -> Marks:
        """The hidden points where the others say that they are."""
        shown = sorted(set(range(len(marks.points))) - marks.hidden)
        if not marks.hidden or len(shown) < 3 or (shape := self._shape(len(marks.points))) is None:
            return marks
        start = Pose.between(shape.mean[shown], marks.points[shown]).apply(shape.mean)
        return replace(marks, points=self._followed(start, shown, marks.points))

    @property
    def _model(self) -> Model | None:
        """The model in use, if it can have the folder's scheme."""
        model = self._session.model
        return (
            model
            if self._document and self._document.n_points in (None, model.shape.n_points)
            else None
        )

    def _shape(self, n_points: int) -> ShapeModel | None:
        model = self.proposer.model if self.proposer else self._model
        if model:
            return model.shape if model.shape.n_points == n_points else None
        shapes = self._document.finished_shapes()[:MAX_SHAPES] if self._document else []
        shapes = [
            shape for shape in shapes if len(shape) == n_points and np.ptp(shape, axis=0).min() > 1
        ]
        return (
            ShapeModel.fit(np.concatenate([shape @ STRETCHES for shape in shapes]), share=0.99)
            if shapes
            else None
        )

    def _followed(self, points: Points, held: list[int], targets: Points) -> Points:
        shape = self._shape(len(points))
        if shape is None or not shape.pose_of(points).scale > 1:
            return targets
        give = 0.0 if self._model and self._model.is_face68 else GIVE
        return follow_pins(shape, points, np.array(held), targets[held], give=give)

    def _use(self, proposer: Proposer) -> None:
        if self._document and self._document.n_points == proposer.model.shape.n_points:
            self.proposer = proposer
        self.task.cancel()
        if self._is_stale:
            self.learn()
