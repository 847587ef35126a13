"""The tracking stage: frames in, results out."""

import time
from collections.abc import Callable, Iterator, Sequence

from ..effects.effect import Effect
from ..effects.puppet import Puppet
from ..geometry.box import Box
from ..geometry.patch import Patch
from ..measures.head_pose import HeadPose
from ..model.model import Model
from ..review.corrections import Corrections
from ..review.guide import Guide
from ..review.recording import Recording
from ..statistics.portrait import Portrait
from ..statistics.synthesis import Synthesis
from ..support.frame import Frame
from ..tracking.choice import Choice
from ..tracking.face import Face
from ..tracking.reporter import Reporter
from ..tracking.result import Result, Timings
from ..tracking.settings import Settings
from .follower import Followed, Follower
from .hindsight import Hindsight


class Stage:
    """Follows, measures and draws the faces of one source, on one thread, which closes it.

    `Follower` describes `stills` and `is_paused`. With `synthesize`, each face's texture is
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
        guide: Guide | None = None,
        hindsight: Hindsight | None = None,
    ) -> None:
        self._follower = Follower(
            model, settings, guide or Guide(), stills=stills, is_paused=is_paused
        )
        self._stills, self._synthesize, self._hindsight = stills, synthesize, hindsight
        self._reporter = Reporter(model)
        self._recording: Recording | None = None
        self._frame: Frame | None = None
        self._neutral: HeadPose | None = None
        self._neutral_from = self._follower.guide.corrections.neutral
        self._effect = Effect()
        self._puppets: dict[int, Puppet] = {}

    def configure(self, model: Model, settings: Settings) -> None:
        """Change the model or the settings."""
        if model is not self._follower.model:
            self._effect, self._puppets = Effect(), {}
        if not self._follower.configure(model, settings):
            self._reporter = Reporter(model)

    def use_effect(self, effect: Effect) -> None:
        """Draw the faces with an effect, until the model changes."""
        self._effect = effect

    def use_recording(self, recording: Recording | None, corrections: Corrections) -> None:
        """Take the faces from a recording wherever it has them, and not from the tracker."""
        if corrections != self._follower.guide.corrections:
            self._follower.guide = Guide(corrections)
            self._reset()
        self._recording = recording

    def request(self, choice: Choice) -> None:
        """Carry out the user's choice in the next frame."""
        self._follower.choice = choice

    def set_neutral(self) -> None:
        """Take the next face that is seen, and its pose, as neutral."""
        self._neutral_from = 0

    def process(self, frame: Frame, read_seconds: float = 0.0) -> Result:
        """Track a frame, or the same one again."""
        follower, recording, began = self._follower, self._recording, time.perf_counter()
        if self._stills and frame is not self._frame:
            self._reset()
        self._frame = frame
        fits = recording and (recording.model, recording.settings) == (
            follower.model,
            follower.settings,
        )
        if recording and fits and recording.covers(frame.index) and not follower.is_choosing:
            faces, attempt, state = recording.replay(frame)
            if follower.choice is None:
                seconds = read_seconds, 0.0, time.perf_counter() - began
                return self._result(Followed(frame, (), attempt, state, False, seconds), faces)
            follower.resume(frame, faces)
        return self._result(follower.follow(frame, read_seconds))

    def results(self, frame: Frame, read_seconds: float) -> Iterator[Result]:
        """`process`; but with hindsight, a result may come with a later frame or from `flush`."""
        if self._hindsight is None:
            return iter([self.process(frame, read_seconds)])
        return map(self._result, self._hindsight.add(self._follower.follow(frame, read_seconds)))

    def flush(self) -> Iterator[Result]:
        """The results that hindsight still holds back."""
        return map(self._result, self._hindsight.flush() if self._hindsight else ())

    def close(self) -> None:
        """End the detector's thread, and release what hindsight has opened."""
        self._follower.close()
        if self._hindsight is not None:
            self._hindsight.close()

    def _reset(self) -> None:
        self._follower.reset()
        self._reporter = Reporter(self._follower.model)

    def _result(self, followed: Followed, faces: Sequence[Face] | None = None) -> Result:
        (frame, held, attempt, state, is_cut, seconds), follower = followed, self._follower
        is_neutral = self._neutral_from is not None and frame.index >= self._neutral_from
        if is_cut:
            self._reporter.cut()
        if faces is None:
            faces = self._reporter.report(
                held, frame.image, frame.timestamp, follower.settings, is_neutral
            )
        if is_neutral and faces:
            self._neutral, self._neutral_from = faces[0].head, None
        if is_excluded := follower.guide.corrections.excludes(frame.index):
            faces, held = (), ()
        began, texture = time.perf_counter(), follower.model.appearance.texture
        syntheses = tuple(
            Synthesis.of(texture, frame.image, face.points) for face in faces if self._synthesize
        )
        patches = self._draw(frame, faces, syntheses)  # here, so that the GUI thread only paints
        return Result(
            frame,
            follower.model,
            follower.settings,
            state,
            tuple(faces),
            syntheses,
            patches,
            not self._effect.is_plain,
            attempt,
            follower.subject,
            self._neutral,
            Timings(*(1000 * value for value in (*seconds, time.perf_counter() - began))),
            held,
            is_cut,
            is_neutral,
            is_excluded,
        )

    def _draw(
        self, frame: Frame, faces: Sequence[Face], syntheses: Sequence[Synthesis]
    ) -> tuple[Patch, ...]:
        if self._effect.is_plain or not syntheses:
            return tuple(synthesis.patch for synthesis in syntheses)
        count = 1 if isinstance(self._effect.other, Portrait) else len(faces)
        self._puppets = {
            f.id: self._puppets.get(f.id) or Puppet(self._follower.model) for f in faces[:count]
        }
        bounds = Box(0, 0, *frame.image.shape[1::-1])
        pairs = zip(self._puppets.values(), syntheses, strict=False)
        return tuple(p for puppet, seen in pairs for p in puppet.draw(self._effect, seen, bounds))
