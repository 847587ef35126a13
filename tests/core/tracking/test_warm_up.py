import subprocess
import sys

import pytest
from numba import njit

from facefit.core.tracking import warm_up

SCRIPT = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from facefit.core import Tracker, load_model
from facefit.core.media.demo import Demo
from facefit.core.statistics.synthesis import Synthesis
from facefit.core.tracking import warm_up

def loaded():
    kernels = (o for o in gc.get_objects() if isinstance(o, Dispatcher))
    return {(k.py_func.__module__, k.__name__, s) for k in kernels for s in k.signatures}

model = load_model()
demo = Demo(model)
frames = [demo.read() for _ in range(3)]
warm_up._measure(model) if sys.argv[1] == "measures" else list(warm_up.warm_up(model))
before, tracker = loaded(), Tracker(model)
for frame in frames:
    (face,) = tracker.update(frame.image, frame.timestamp)
    dict(face.measures)
    Synthesis.of(model.appearance.texture, frame.image, face.points).patch
print(*{module for module, *_ in loaded() - before})
"""


def modules_left_to_compile(after):
    return subprocess.check_output([sys.executable, "-c", SCRIPT, after], text=True)


def test_tracking_compiles_nothing_after_the_warm_up():
    assert not modules_left_to_compile("all").split()


def test_the_second_compiler_makes_the_very_kernels_that_the_measures_need():
    left = modules_left_to_compile("measures")
    assert "fitting.level" in left
    assert not any(name in left for name in ("measures", "head", "iris", "smoothing"))


@pytest.mark.parametrize(("n_cores", "n_compiled", "n_started"), [(2, 2, 1), (2, 0, 0), (1, 1, 0)])
def test_it_starts_only_if_needed_and_ends_with_its_block(
    monkeypatch, n_cores, n_compiled, n_started
):
    started, start = [], subprocess.Popen

    def watched(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(warm_up, "n_workers", lambda: n_cores)
    monkeypatch.setattr(subprocess, "Popen", watched)
    with warm_up.second_compiler():
        for _ in range(n_compiled):
            njit(lambda: 1)()
    assert [process.returncode is not None for process in started] == [True] * n_started


def test_its_command_runs():
    subprocess.run([sys.executable, "-P", "-m", warm_up.__name__], check=True)
