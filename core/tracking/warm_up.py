"""Compiling every tracking kernel ahead of the first frame. Later runs load them from a cache."""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from numba.core.event import Listener, install_listener

from ..fitting.methods import FAST_METHODS
from ..fitting.trace import DEFAULT_OPTIONS, Fit
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..geometry.pyramid import Pyramid
from ..model.model import Model
from ..model.model_file import load_model
from ..statistics.synthesis import Synthesis
from ..support.arrays import read_only
from ..support.parallel import n_workers
from .attempt import Attempt, FrameFitter
from .settings import DEFAULTS
from .track import Track
from .tracker import Tracker

_FRAME, _START = read_only(np.zeros((128, 128, 3), np.uint8)), Pose(64, 64, 64)


def warm_up(model: Model) -> Iterator[float]:
    """Fit a blank frame once in each way, and yield the share done."""
    for done, method in enumerate(FAST_METHODS, 1):
        yield done / 5
        FrameFitter.of(model, method, _FRAME).attempt(_START)
    yield 3 / 5
    tracker = Tracker(model)
    for timestamp in range(2):
        tracker.update(_FRAME, timestamp)
    _ = Synthesis.of(model.appearance.texture, _FRAME, _START.apply(model.shape.mean)).patch
    yield 4 / 5
    _measure(model)
    yield 1.0


def _measure(model: Model) -> None:
    """Read every measure of the mean shape, without the kernels that fit one."""
    fit = Fit(_START, np.zeros(model.shape.n_modes), read_only(_START.apply(model.shape.mean)))
    attempt = Attempt(Pyramid(_FRAME[..., 0].copy()), _START, fit, 1.0, DEFAULT_OPTIONS, None)
    face = Track(model, attempt, Box.around(fit.points), 0.0).report(_FRAME, 0.0, DEFAULTS)
    dict(face.measures)


class _SecondCompiler(Listener):  # type: ignore[misc]
    process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: object) -> None:
        if self.process is None and n_workers() > 1:
            with suppress(OSError):  # this process compiles whatever it does not find
                command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
                self.process = subprocess.Popen(
                    command, stdin=nowhere, stdout=nowhere, stderr=nowhere
                )

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def second_compiler() -> Iterator[None]:
    """If any kernel has to be compiled within this block, another process compiles the measures'.

    They are in the cache by the time that this one has compiled the fitters'.
    """
    with install_listener("numba:compile", listener := _SecondCompiler()):
        try:
            yield
        finally:
            if listener.process:
                listener.process.kill()
                listener.process.wait()


if __name__ == "__main__":
    gc.disable()  # it would take a tenth of the time, and this process soon ends
    _measure(load_model())
