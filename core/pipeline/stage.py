"""The tracking stage: one frame in, one result out."""

import time

from ..detection.hog import Detector, HogDetector
from ..statistics.synthesis import Synthesis
from ..support.frame import Frame
from ..tracking.result import Result, Settings
from ..tracking.tracker import Tracker
from .background_detector import BackgroundDetector


class Stage:
    """Keeps a tracker in step with changing settings. It belongs to one thread."""

    def __init__(self, settings: Settings, *, live: bool) -> None:
        self._live = live
        self._background: BackgroundDetector | None = None
        self._frame: Frame | None = None
        self._build(settings)

    def _build(self, settings: Settings) -> None:
        self.close()
        self._detector = HogDetector(settings.model.detector, settings.min_size)
        self._background = BackgroundDetector(self._detector) if self._live else None
        self.tracker = Tracker(settings.model)

    def process(self, frame: Frame, settings: Settings, *, hurried: bool) -> Result:
        """Track a frame. If `hurried`, more frames are coming, and no scan is awaited."""
        if settings.model.aam is not self.tracker.model.aam:  # a new texture alone keeps the tracks
            self._build(settings)
        tracker, background = self.tracker, self._background
        tracker.configure(
            settings.method, settings.max_faces, settings.smoothing, settings.field_of_view
        )
        self._detector.min_size = settings.min_size
        detector: Detector = background if background and hurried else self._detector
        if frame.path is not None:
            detector = _StillDetector(self._detector)
            if self._frame is not None and frame is not self._frame:
                tracker.reset()
        tracker.detector, self._frame = detector, frame

        began = time.perf_counter()
        faces = tuple(tracker.update(frame.image, frame.timestamp))
        tracked = time.perf_counter()
        texture = settings.model.appearance.texture
        syntheses = tuple(
            Synthesis.of(texture, frame.image, face.points) for face in faces if settings.synthesize
        )
        for synthesis in syntheses:
            _ = synthesis.patch  # made here, so that the GUI thread only paints
        seconds = {
            "detect": background.scan_seconds if background else 0.0,
            "track": tracked - began,
            "texture": time.perf_counter() - tracked,
        }
        milliseconds = {stage: 1000 * value for stage, value in seconds.items()}
        return Result(
            frame, settings, tracker.state, faces, syntheses, tracker.attempt, milliseconds
        )

    def close(self) -> None:
        """End the detector's thread, if there is one."""
        if self._background is not None:
            self._background.close()


class _StillDetector:
    def __init__(self, detector: HogDetector) -> None:
        self.detect = detector.detect_still
