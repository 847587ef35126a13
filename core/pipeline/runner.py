"""The threads that carry frames from a source, through the tracker, to sinks."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from typing import Self

from ..effects.effect import Effect
from ..media.playback import Playback
from ..media.sources import Source, SourceKind
from ..model.model import Model
from ..outputs.output import Sink
from ..review.corrections import Corrections
from ..review.guide import Guide
from ..review.recording import Recording
from ..support.frame import Frame
from ..support.parallel import one_blas_thread
from ..tracking.choice import Choice
from ..tracking.result import Result
from ..tracking.settings import Settings
from .channel import Channel
from .hindsight import Hindsight
from .stage import Stage
from .writer import Writer

READ_AHEAD = 4
_log = logging.getLogger(__name__)


class Pipeline:
    """A capture thread feeds a tracking thread, which feeds `on_result` and the writers.

    No thread runs outside a `with` block. Leaving the block stops them, closes the source, and
    finishes every output.

    A `live` pipeline tracks only the newest frame, detects in the background, and lets a slow
    writer drop frames. Otherwise every frame is tracked and written, the same in every run.
    With `seconds`, it ends at that timestamp. `Stage` describes the other options.
    Any thread may call the methods. `on_result` and `on_end` are called on the tracking thread.
    """

    def __init__(
        self,
        source: Source,
        model: Model,
        settings: Settings,
        sinks: Iterable[Sink] = (),
        *,
        live: bool,
        synthesize: bool = False,
        guide: Guide | None = None,
        hindsight: Hindsight | None = None,
        seconds: float | None = None,
        on_result: Callable[[Result], None] = lambda _: None,
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self.source = source
        self.error: Exception | None = None
        self.writers: list[Writer] = []
        self._new_stage = partial(
            Stage,
            model,
            settings,
            stills=source.kind == SourceKind.PICTURES,
            is_paused=(lambda: source.paused) if live else None,
            synthesize=synthesize,
            guide=guide,
            hindsight=hindsight,
        )
        self._sinks, self._end = list(sinks), math.inf if seconds is None else seconds
        self._live, self._on_result, self._on_end = live, on_result, on_end
        # Waking each thread for each frame costs up to a sixth, so only real time gets that.
        self._bursts = not (live or isinstance(source, Playback))
        self._frames: Channel[tuple[Frame, float]] = Channel(
            1 if live else READ_AHEAD, lossy=live, bursts=self._bursts
        )
        self._commands: deque[Callable[[Stage], None]] = deque()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(one_blas_thread())  # a frame's products are too small to share out
            stack.callback(self._finish)
            for sink in self._sinks:
                self.record(sink)
            for name, work in (("capture", self._capture), ("tracking", self._track)):
                thread = threading.Thread(target=self._guarded, args=[work], name=name, daemon=True)
                thread.start()
                self._threads.append(thread)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def configure(self, model: Model, settings: Settings) -> None:
        """Use another model or other settings from now on. A paused frame is tracked again."""
        self._commands.append(lambda stage: stage.configure(model, settings))
        self._frames.wake()

    def use_effect(self, effect: Effect) -> None:
        """See `Stage`. A paused frame is drawn again."""
        self._commands.append(lambda stage: stage.use_effect(effect))
        self._frames.wake()

    def use_recording(self, recording: Recording | None, corrections: Corrections) -> None:
        """See `Stage`. A paused frame is shown again."""
        self._commands.append(lambda stage: stage.use_recording(recording, corrections))
        self._frames.wake()

    def request(self, choice: Choice) -> None:
        """Carry out the user's choice in the next frame, or in the paused one."""
        self._commands.append(lambda stage: stage.request(choice))
        self._frames.wake()

    def set_neutral(self) -> None:
        """See `Stage`."""
        self._commands.append(Stage.set_neutral)
        self._frames.wake()

    def record(self, sink: Sink) -> Writer:
        """Add a sink while running. Close the writer to end it."""
        writer = Writer(sink, lossy=self._live, bursts=self._bursts)
        self.writers = [*(other for other in self.writers if not other.finished), writer]
        return writer

    def stop(self) -> None:
        """Ask the source and the tracker to end, without waiting."""
        self.source.interrupt()
        self._frames.close()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until the source and the tracker have ended, and say whether they have."""
        for thread in self._threads:
            thread.join(seconds)
            if thread.is_alive():
                return False
        return True

    def _finish(self) -> None:
        self.stop()
        self.wait()
        for writer in self.writers:
            writer.close()
            writer.wait()

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # the owner reports it; this thread has nobody to tell
            _log.debug("The %s thread failed", threading.current_thread().name, exc_info=True)
            self.error = self.error or error
            self.source.interrupt()
        finally:
            self._frames.close()
            if work == self._track:
                self._on_end()

    def _capture(self) -> None:
        with closing(self.source):
            while not self._frames.closed:
                began = time.thread_time()
                if (frame := self.source.read()) is None or frame.timestamp >= self._end:
                    break
                self._frames.put((frame, time.thread_time() - began))

    def _track(self) -> None:
        last = None
        with closing(self._new_stage()) as stage:
            for item in self._frames:
                if (last := item or last) is None or not (item or self.source.paused):
                    continue
                while self._commands:
                    self._commands.popleft()(stage)
                self._deliver(stage.results(*last), is_new=item is not None)
            self._deliver(stage.flush(), is_new=True)

    def _deliver(self, results: Iterable[Result], *, is_new: bool) -> None:
        for result in results:
            for writer in self.writers if is_new else ():
                writer.send(result)
            self._on_result(result)
