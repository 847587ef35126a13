"""Every test runs against the habits of V4L2, DirectShow and AVFoundation."""

import threading
import time
from contextlib import closing

import numpy as np
import pytest
import stand_in
from stand_in import PLATFORMS, Device

from facefit.core import FacefitError
from facefit.core.media.camera import Camera
from facefit.core.media.capture import CameraMode
from facefit.core.media.opening import SourceSpec


@pytest.fixture(params=PLATFORMS)
def device(monkeypatch, request):
    device = Device(monkeypatch, platform=request.param)
    yield device
    device.unblocked.set()


def read_until(camera, condition):
    frames = [camera.read()]
    while not condition():
        frames.append(camera.read())
    return frames


@pytest.mark.parametrize(
    ("mode", "codec"), [(CameraMode(), "YUYV"), (CameraMode(1920, 1080), "MJPG")]
)
def test_mjpg_is_obtained_where_raw_is_slow(device, mode, codec):
    with closing(Camera(77, mode)) as camera:
        camera.read()
    assert device.captures[0].width == mode.width and device.n_open == 0
    assert camera.granted == CameraMode(64, 48, 0, "" if device.platform == "darwin" else codec)


@pytest.mark.parametrize("mode", [CameraMode(), CameraMode(1920, 1080, 60)])
def test_the_rate_is_measured_whatever_is_asked_for_or_reported(device, mode, monkeypatch):
    monkeypatch.setattr(stand_in, "PERIOD", 0.1)
    said = []
    with closing(Camera(77, mode)) as camera:
        camera.notify = said.append
        frames = read_until(camera, lambda: said)
    true_rate = (len(frames) - 1) / frames[-1].timestamp
    assert camera.rate == camera.granted.rate == pytest.approx(true_rate) and true_rate <= 10
    assert f"Test cam gives 64×48 at {true_rate:.0f} fps" in said[0]


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ("busy", "busy.*denied"),
        ("silent", "busy"),
        ("unplugged", "not connected"),
        ("stale", "same picture"),
    ],
)
def test_a_camera_that_never_works_is_an_error_and_gives_no_frame(device, state, cause):
    device.state = state
    with closing(Camera(77)) as camera, pytest.raises(FacefitError, match=cause):
        camera.read()


def test_the_first_reads_may_fail(device):
    device.n_slow_reads = 3
    with closing(Camera(77)) as camera:
        assert camera.read().index == 0
    assert len(device.captures) == 1


def test_a_camera_that_is_black_for_long_is_not_reopened(device):
    device.state = "black"
    threading.Timer(1.2, setattr, (device, "state", "ok")).start()
    with closing(Camera(77)) as camera:
        frames = read_until(camera, lambda: device.count)
    assert len(device.captures) == 1 and len(frames) > 10


@pytest.mark.parametrize(
    ("state", "cause"),
    [("unplugged", "unplugged"), ("blocked", "stopped answering"), ("stale", "same picture")],
)
def test_a_camera_that_fails_says_so_is_released_and_comes_back(device, state, cause):
    said = []

    def repair(message):
        said.append(message)
        device.state = "ok"
        threading.Timer(0.2, device.unblocked.set).start()

    with closing(Camera(77)) as camera:
        frames = read_until(camera, lambda: camera.granted.rate)
        camera.notify, device.state = repair, state
        frames += read_until(camera, lambda: len(said) == 2)
    assert cause in said[0] and "gives 64×48" in said[1] and device.n_overlaps == 0
    assert (np.diff([frame.timestamp for frame in frames]) > 0).all()
    assert np.diff([frame.image[0, 0, 0] for frame in frames]).all()  # no picture comes twice


def test_another_mode_waits_for_the_old_capture_to_be_released(device):
    old, new = Camera(77), Camera(77, CameraMode(1280, 720))
    old.read()
    threading.Timer(0.1, old.close).start()
    with closing(new):
        new.read()
    assert [one.width for one in device.captures] == [640, 1280] and device.n_overlaps == 0


def test_a_change_of_size_is_announced(device):
    said = []
    with closing(Camera(77)) as camera:
        read_until(camera, lambda: camera.granted.rate)
        camera.notify, device.picture = said.append, np.zeros((24, 32, 3), np.uint8)
        assert read_until(camera, lambda: said)[-1].image.shape[0] == 24
    assert "32×24" in said[0]


def test_a_blocked_camera_can_be_closed(device):
    device.state = "blocked"
    with closing(Camera(77)) as camera:
        threading.Timer(0.05, camera.interrupt).start()
        assert camera.read() is None


@pytest.mark.parametrize("answer", [stand_in.GRANTED, stand_in.DENIED])
def test_macos_is_asked_once_and_its_dialog_is_waited_for(monkeypatch, model, answer):
    device, spec, said = Device(monkeypatch, platform="darwin"), SourceSpec("77"), []
    device.permission = stand_in.NOT_ASKED

    def click(message):
        said.append(message)
        time.sleep(0.3)
        device.permission = answer

    spec.ask_permission()
    with closing(spec.open(model)) as camera:
        camera.notify = click
        if answer == stand_in.GRANTED:
            assert camera.read().index == 0
        else:
            with pytest.raises(FacefitError, match="Privacy & Security"):
                camera.read()
        spec.ask_permission()
    assert said == ["Test cam is waiting for your permission"]
    assert (device.n_dialogs, device.n_overlaps) == (1, 0)
