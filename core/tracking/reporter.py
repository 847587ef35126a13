"""From fits to faces: smoothing and measuring, each object on its own and in the order of time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..measures import measures_of
from ..measures.measure import Measure, Observation, Readings
from ..model.model import Model
from ..support.arrays import Image
from ..support.limits import MAX_FACES
from .attempt import Attempt
from .face import Face
from .settings import Settings
from .smoothing import Smoother


class Held(NamedTuple):
    """An object that is in a frame."""

    id: int
    attempt: Attempt
    box: Box
    """The box that its track started from."""
    corrected: bool = False
    """Whether the user restarted its track in this frame."""


class Reporter:
    """Remembers the objects that it last reported, by id."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._known: dict[int, tuple[Smoother, list[Measure[Any]]]] = {}

    def cut(self) -> None:
        """The video is cut before the next frame."""
        for smoother, _ in self._known.values():
            smoother.restart()

    def report(
        self, held: Sequence[Held], image: Image, now: float, settings: Settings, is_neutral: bool
    ) -> list[Face]:
        """The faces of the next frame."""
        faces, camera = [], Intrinsics(image.shape[1], image.shape[0], settings.field_of_view)
        for identity, (pyramid, _, fit, confidence, _, hidden), box, corrected in held:
            known = self._known.pop(identity) if identity in self._known else self._new()
            smoother, measures = self._known[identity] = known  # the newest go last
            if corrected:
                smoother.restart()
            points, pose = smoother.update(fit, now, settings.smoothing), fit.pose
            seen = Observation(
                image,
                points,
                now,
                camera,
                pose.scale,
                hidden,
                pyramid,
                pose.factor,
                is_neutral,
                corrected,
                {},
            )
            faces.append(Face(identity, points, confidence, box, Readings.taken(measures, seen)))
        return faces

    def _new(self) -> tuple[Smoother, list[Measure[Any]]]:
        if len(self._known) > 2 * MAX_FACES:
            del self._known[next(iter(self._known))]
        return Smoother(self._model.shape, self._model.scheme), measures_of(self._model)
