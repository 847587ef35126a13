import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["QT_QPA_PLATFORM"] = os.environ.get("FACEFIT_TEST_PLATFORM", "offscreen")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

from generated import write_kites

from facefit.core import load_model
from facefit.core.media.demo import Demo
from facefit.core.media.video_writer import VideoWriter

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def kite_model_path():
    return Path(__file__).parent / "fixtures" / "kites-format-1.npz"


@pytest.fixture(scope="session")
def kite_model(kite_model_path):
    return load_model(kite_model_path)


@pytest.fixture
def kites(tmp_path):
    return write_kites(tmp_path / "kites", 15)


@pytest.fixture(scope="session")
def clip(model, tmp_path_factory):
    """One second of the demo, as a video file."""
    path, demo = tmp_path_factory.mktemp("clip") / "clip.mp4", Demo(model)
    writer = VideoWriter(path, demo.rate)
    for _ in range(30):
        frame = demo.read()
        writer.write(frame.image, frame.timestamp)
    writer.close()
    return path


@pytest.fixture(scope="session")
def data():
    if "FACEFIT_DATA" not in os.environ:
        pytest.skip("needs real pictures and clips: set FACEFIT_DATA")
    return Path(os.environ["FACEFIT_DATA"]).resolve()


@pytest.fixture
def headless():
    """The environment of a machine with no display."""
    return {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }


@pytest.fixture
def facefit(tmp_path, headless):
    """Run the command in `tmp_path`, and check its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "facefit.app", *map(str, arguments)]
        done = subprocess.run(
            command,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=240,
            **{"env": headless, **options},
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEFIT_SETTINGS", str(tmp_path / "settings.json"))


@pytest.fixture(autouse=True)
def _no_leaked_threads():
    before = set(threading.enumerate())
    yield
    deadline = time.monotonic() + 10
    while (leaked := set(threading.enumerate()) - before) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not leaked
