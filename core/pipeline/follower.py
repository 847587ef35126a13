"""A tracker and its detector for one source, steered by the user's choices."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..detection.building import build_detector
from ..detection.detector import Detector
from ..geometry.box import Box
from ..model.model import Model
from ..review.guide import Guide
from ..support.frame import Frame
from ..tracking.attempt import Attempt
from ..tracking.choice import Choice, InBox, Subject
from ..tracking.face import Face
from ..tracking.reporter import Held
from ..tracking.settings import Settings
from ..tracking.tracker import State, Tracker
from .background_detector import BackgroundDetector

_log = logging.getLogger(__name__)


class Followed(NamedTuple):
    """One frame's fits, before any smoothing or measure. `Result` describes each."""

    frame: Frame
    held: Sequence[Held]
    attempt: Attempt | None
    state: State
    is_cut: bool
    seconds: tuple[float, float, float]
    """That reading, the last scan in the background, and following took."""


class Follower:
    """It belongs to one thread, which closes it.

    With `stills`, the frames are unrelated pictures. With `is_paused`, the source is live, and is
    searched in the background while that returns false.
    """

    def __init__(
        self,
        model: Model,
        settings: Settings,
        guide: Guide,
        *,
        stills: bool,
        is_paused: Callable[[], bool] | None,
    ) -> None:
        self.model, self.settings, self.guide = model, settings, guide
        self.choice: Choice | None = None
        """To be carried out in the next frame."""
        self.subject: Subject | None = None
        """The object that was last chosen."""
        self._stills, self._is_paused = stills, is_paused
        self._background: BackgroundDetector | None = None
        self._detector = self._new_detector()
        self._tracker = Tracker(model, detector=self._detector)
        self._tracker.configure(settings, self._detector)

    def configure(self, model: Model, settings: Settings) -> bool:
        """Change the model or the settings, and say whether the tracks were kept.

        They are by a model that only learned a face.
        """
        _log.info("Tracking with %s and %s", model.card.name, settings)
        other_object = model.aam is not self.model.aam
        other_size = settings.min_size != self.settings.min_size
        self.model, self.settings = model, settings
        if other_object or other_size:
            self._detector = self._new_detector()
        if other_object:
            self._tracker, self.subject = Tracker(model, detector=self._detector), None
        self._tracker.model = model
        self._tracker.configure(settings, self._detector)
        return not other_object

    @property
    def is_choosing(self) -> bool:
        """Whether a choice has begun, and waits for a search."""
        return self._tracker.is_choosing

    def reset(self) -> None:
        """Forget every track."""
        self._tracker.reset()

    def resume(self, frame: Frame, faces: Sequence[Face]) -> None:
        """Hold only these faces of a frame, which were tracked elsewhere."""
        self.reset()
        for face in faces:
            self._tracker.request(InBox(Box.around(face.points)))
            self._tracker.follow(frame.image, frame.timestamp)

    def follow(self, frame: Frame, read_seconds: float) -> Followed:
        """Track a frame, or the same one again."""
        tracker, subject, absent = self._tracker, self.guide.corrections.subject, None
        if self.choice is not None:
            tracker.request(self.choice)
        elif not tracker.is_choosing and (
            not self._stills or (subject and subject.index == frame.index)
        ):
            absent = self.guide.steer(tracker, frame.index)
        self.choice, began = None, time.perf_counter()
        held = [one for one in tracker.follow(frame.image, frame.timestamp) if one.id != absent]
        if tracker.chosen is not None:
            self.subject = Subject(frame.index, tracker.chosen)
        scan_seconds = self._background.scan_seconds if self._background else 0.0
        seconds = read_seconds, scan_seconds, time.perf_counter() - began
        return Followed(frame, held, tracker.attempt, tracker.state, tracker.is_cut, seconds)

    def close(self) -> None:
        """End the detector's thread, if there is one."""
        if self._background is not None:
            self._background.close()

    def _new_detector(self) -> Detector:
        self.close()
        detector = build_detector(self.model, self.settings.min_size, stills=self._stills)
        if self._is_paused is None or self._stills:
            return detector
        self._background = BackgroundDetector(detector, self._is_paused)
        return self._background
