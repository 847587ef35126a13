"""The tracking stage: one frame in, one result out."""

import logging
import time
from collections.abc import Callable, Sequence

from ..detection.building import build_detector
from ..detection.detector import Detector
from ..effects.effect import Effect
from ..effects.puppet import Puppet
from ..geometry.box import Box
from ..geometry.patch import Patch
from ..measures.head_pose import HeadPose
from ..model.model import Model
from ..statistics.portrait import Portrait
from ..statistics.synthesis import Synthesis
from ..support.frame import Frame
from ..tracking.choice import Choice, Subject
from ..tracking.face import Face
from ..tracking.result import Result, Timings
from ..tracking.settings import Settings
from ..tracking.tracker import Tracker
from .background_detector import BackgroundDetector
from .subject_path import SubjectPath

_log = logging.getLogger(__name__)


class Stage:
    """A tracker and its detector, for one source. It belongs to one thread, which closes it.

    With `stills`, the frames are unrelated pictures. With `is_paused`, the source is live, and is
    searched in the background while that returns false. With `synthesize`, each face's texture is
    sampled and reconstructed, which does not affect the fit.
    """

    def __init__(
        self,
        model: Model,
        settings: Settings,
        *,
        stills: bool = False,
        is_paused: Callable[[], bool] | None = None,
        synthesize: bool = False,
        subject_path: SubjectPath | None = None,
    ) -> None:
        self._stills, self._is_paused, self._synthesize = stills, is_paused, synthesize
        self._model, self._settings, self._path = model, settings, subject_path
        self._background: BackgroundDetector | None = None
        self._frame: Frame | None = None
        self._choice: Choice | None = None
        self._subject: Subject | None = None
        self._neutral: HeadPose | None = None
        self._wants_neutral = False
        self._effect = Effect()
        self._puppets: dict[int, Puppet] = {}
        self._detector = self._new_detector()
        self._tracker = Tracker(model, detector=self._detector)
        self._tracker.configure(settings, self._detector)

    def configure(self, model: Model, settings: Settings) -> None:
        """Change the model or the settings. One that only learned a face keeps the tracks."""
        _log.info("Tracking with %s and %s", model.card.name, settings)
        other_object = model.aam is not self._model.aam
        other_size = settings.min_size != self._settings.min_size
        if model is not self._model:
            self._effect, self._puppets = Effect(), {}
        self._model, self._settings = model, settings
        if other_object or other_size:
            self._detector = self._new_detector()
        if other_object:
            self._tracker, self._subject = Tracker(model, detector=self._detector), None
        self._tracker.model = model
        self._tracker.configure(settings, self._detector)

    def use_effect(self, effect: Effect) -> None:
        """Draw the faces with an effect, until the model changes."""
        self._effect = effect

    def request(self, choice: Choice) -> None:
        """Carry out the user's choice in the next frame."""
        self._choice = choice

    def set_neutral(self) -> None:
        """Take the next face that is seen, and its pose, as neutral."""
        self._wants_neutral = True

    def process(self, frame: Frame, read_seconds: float = 0.0) -> Result:
        """Track a frame, or the same one again."""
        tracker = self._tracker
        if self._stills and frame is not self._frame:
            tracker.reset()
        if self._choice is not None:
            tracker.request(self._choice)
        if self._wants_neutral:
            tracker.set_neutral()
        self._frame, self._choice, absent = frame, None, self._guide(frame.index)

        began = time.perf_counter()
        faces = tuple(f for f in tracker.update(frame.image, frame.timestamp) if f.id != absent)
        tracked = time.perf_counter()
        texture = self._model.appearance.texture
        syntheses = tuple(
            Synthesis.of(texture, frame.image, face.points) for face in faces if self._synthesize
        )
        patches = self._draw(frame, faces, syntheses)  # here, so that the GUI thread only paints
        if tracker.chosen is not None:
            self._subject = Subject(frame.index, tracker.chosen)
        if self._wants_neutral and faces:
            self._neutral, self._wants_neutral = faces[0].head, False
        scan_seconds = self._background.scan_seconds if self._background else 0.0
        seconds = read_seconds, scan_seconds, tracked - began, time.perf_counter() - tracked
        return Result(
            frame,
            self._model,
            self._settings,
            tracker.state,
            faces,
            syntheses,
            patches,
            not self._effect.is_plain,
            tracker.attempt,
            self._subject,
            self._neutral,
            Timings(*(1000 * value for value in seconds)),
        )

    def close(self) -> None:
        """End the detector's thread, if there is one."""
        if self._background is not None:
            self._background.close()

    def _draw(
        self, frame: Frame, faces: Sequence[Face], syntheses: Sequence[Synthesis]
    ) -> tuple[Patch, ...]:
        if self._effect.is_plain or not syntheses:
            return tuple(synthesis.patch for synthesis in syntheses)
        count = 1 if isinstance(self._effect.other, Portrait) else len(faces)
        self._puppets = {
            f.id: self._puppets.get(f.id) or Puppet(self._model) for f in faces[:count]
        }
        bounds, pairs = (
            Box(0, 0, *frame.image.shape[1::-1]),
            zip(self._puppets.values(), syntheses, strict=False),
        )
        return tuple(p for puppet, seen in pairs for p in puppet.draw(self._effect, seen, bounds))

    def _guide(self, index: int) -> int | None:
        """Tell the tracker where the subject is. Returns its id if it is known to be absent."""
        if self._path is None or (self._stills and index not in self._path.poses):
            return None
        identity = self._tracker.follow_subject(self._path.poses.get(index))
        return identity if self._path.is_absent(index) else None

    def _new_detector(self) -> Detector:
        self.close()
        detector = build_detector(self._model, self._settings.min_size, stills=self._stills)
        if self._is_paused is None or self._stills:
            return detector
        self._background = BackgroundDetector(detector, self._is_paused)
        return self._background
