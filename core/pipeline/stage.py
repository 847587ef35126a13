"""The tracking stage: a source's frames go through a `Tracker`, and come out as results."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..detection.building import build_detector
from ..detection.detector import BoxDetector, Detector
from ..effects.effect import Effect
from ..effects.renderer import Renderer
from ..measures.head_pose import HeadPose
from ..model.model import Model
from ..review.corrections import Corrections
from ..review.guide import Guide
from ..support.frame import Frame
from ..tables.tracks import Tracks
from ..tracking.guidance import NO_GUIDANCE, Choice, Guidance, Restart, Subject
from ..tracking.result import Result, Timings
from ..tracking.settings import Settings
from ..tracking.tracker import Tracker
from .backfill import Backfill
from .background_detector import BackgroundDetector

_log = logging.getLogger(__name__)


class Stage:
    """Tracks one source as the user steers it. It belongs to one thread, which closes it.

    Parameters
    ----------
    guide
        The source's corrections.
    stills
        Whether the frames are unrelated pictures.
    is_paused
        Given for a live source, which is searched in the background while this returns false.
    detector
        The user's own, in place of the model's.
    synthesize
        Whether each result gets a `rendering`.
    backfill
        Holds results back, and adds to them the faces that are found later.
    """

    def __init__(
        self,
        model: Model,
        settings: Settings,
        guide: Guide | None = None,
        *,
        stills: bool = False,
        is_paused: Callable[[], bool] | None = None,
        detector: BoxDetector | None = None,
        synthesize: bool = False,
        backfill: Backfill | None = None,
    ) -> None:
        self._model, self._settings, self._guide = model, settings, guide or Guide()
        self._stills, self._is_paused, self._given_detector = stills, is_paused, detector
        self._synthesize, self._backfill, self._renderer = synthesize, backfill, Renderer()
        self._detector = self._new_detector()
        self._tracker = Tracker(model, detector=self._detector)
        self._tracker.configure(model, settings, self._detector)
        self._tracks: Tracks | None = None
        self._frame: Frame | None = None
        self._choice: Choice | None = None
        self._chosen: Subject | None = None
        self._neutral: HeadPose | None = None
        self._wants_neutral = False

    def configure(self, model: Model, settings: Settings) -> None:
        """Change the model or the settings. A model of another object ends the corrections."""
        _log.info("Tracking with %s and %s", model.card.name, settings)
        is_other_object = model.aam is not self._model.aam
        is_other_size = settings.min_size != self._settings.min_size
        if model is not self._model:
            self._renderer = Renderer()
        if is_other_object:
            self._guide, self._chosen = Guide(), None
        self._model, self._settings = model, settings
        if is_other_object or is_other_size:
            self._close_detector()
            self._detector = self._new_detector()
        self._tracker.configure(model, settings, self._detector)

    def use_effect(self, effect: Effect) -> None:
        """Draw the faces with an effect, until the model changes."""
        self._renderer.effect = effect

    def use_tracks(self, tracks: Tracks | None, corrections: Corrections) -> None:
        """Play back the frames that `tracks` cover, and track the others with these corrections."""
        if corrections != self._guide.corrections:
            self._guide = Guide(corrections)
            self._tracker.reset()
        self._tracks = tracks

    def choose(self, choice: Choice) -> None:
        """Carry out the user's choice in the next frame."""
        self._choice = choice

    def set_neutral(self) -> None:
        """Take the next face that is seen, and its pose, as neutral."""
        self._wants_neutral = True

    def process(self, frame: Frame, read_seconds: float = 0.0) -> Iterator[Result]:
        """Take a frame, or the same one again. A backfill may hold its result back until later."""
        result = self._tracked(frame, read_seconds)
        if self._backfill is None:
            return iter([self._rendered(result)])
        return map(self._rendered, self._backfill.add(result, self._tracker.details.tracks))

    def flush(self) -> Iterator[Result]:
        """The results that are still held back."""
        return map(self._rendered, self._backfill.flush() if self._backfill else ())

    def close(self) -> None:
        """End the detector's thread, and release what the backfill has opened."""
        self._close_detector()
        if self._backfill is not None:
            self._backfill.close()

    def _tracked(self, frame: Frame, read_seconds: float) -> Result:
        began, tracker, guidance = time.perf_counter(), self._tracker, self._guide.at(frame.index)
        if self._stills and frame is not self._frame:
            tracker.reset()
        if self._stills and not guidance.hints:  # a subject is chosen in one picture alone
            guidance = NO_GUIDANCE
        self._frame, played = frame, self._played_back(frame)
        if self._choice and played:
            self._take_over(played)
        if self._choice or tracker.details.is_choosing:
            guidance = Guidance(choice=self._choice, is_excluded=guidance.is_excluded)
            self._choice = played = None
        if played:
            faces, state, attempts, is_cut = played.faces, played.state, played.attempts, False
        else:
            if self._wants_neutral:
                tracker.set_neutral()
            faces = tuple(tracker.update(frame.image, frame.timestamp, guidance))
            state, _, attempts, is_cut, chosen, _ = tracker.details
            self._chosen = Subject(frame.index, chosen) if chosen else self._chosen
        self._wants_neutral |= guidance.is_neutral
        if self._wants_neutral and faces:
            self._neutral, self._wants_neutral = faces[0].head, False
        scan = self._detector.scan_seconds if isinstance(self._detector, BackgroundDetector) else 0
        return Result(
            frame=frame,
            model=self._model,
            settings=self._settings,
            faces=() if guidance.is_excluded else faces,
            state=state,
            attempts=attempts,
            is_cut=is_cut,
            is_excluded=guidance.is_excluded,
            chosen=self._chosen,
            neutral=self._neutral,
            milliseconds=Timings(
                1e3 * read_seconds, 1e3 * scan, 1e3 * (time.perf_counter() - began)
            ),
        )

    def _played_back(self, frame: Frame) -> Result | None:
        tracks = self._tracks
        is_current = tracks and tracks.model is self._model and tracks.settings == self._settings
        return (
            tracks.replay(frame) if tracks and is_current and tracks.covers(frame.index) else None
        )

    def _take_over(self, played: Result) -> None:
        """Put the tracker on the faces that are on show, so that one of them can be chosen."""
        frame, pose_of = played.frame, self._model.shape.pose_of
        hints = tuple(Restart(frame.index, pose_of(f.points), face=f.id) for f in played.faces)
        self._tracker.reset()
        self._tracker.update(frame.image, frame.timestamp, Guidance(hints=hints))

    def _rendered(self, result: Result) -> Result:
        """Rendering is done here, so that the window's own thread only paints."""
        if not self._synthesize:
            return result
        began, rendering = time.perf_counter(), self._renderer.render(result)
        timings = result.milliseconds._replace(texture=1e3 * (time.perf_counter() - began))
        return replace(result, rendering=rendering, milliseconds=timings)

    def _new_detector(self) -> Detector:
        detector = build_detector(
            self._model, self._settings.min_size, given=self._given_detector, stills=self._stills
        )
        if self._is_paused is None or self._stills:
            return detector
        return BackgroundDetector(detector, self._is_paused)

    def _close_detector(self) -> None:
        if isinstance(self._detector, BackgroundDetector):
            self._detector.close()
