"""A stand-in for `cv2.VideoCapture`, with the bad habits of each system's backend."""

import math
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np

from facefit.core.media import camera, capture

PLATFORMS = ("linux", "win32", "darwin")
MJPG, RAW = cv2.VideoWriter.fourcc(*"MJPG"), cv2.VideoWriter.fourcc(*"YUYV")
PERIOD = 0.01
READ_TIMEOUT = 0.05
NOT_ASKED, DENIED, GRANTED = 0, 2, 3


class Device:
    """A camera that gives 100 frames a second, or a quarter of that in raw HD.

    Set `state` while it is being read: ok; busy, which does not open; silent, whose reads fail;
    unplugged; blocked, whose read waits for `unblocked`; stale, which repeats its last picture at
    once; or black, which does so at the usual rate.
    """

    def __init__(self, monkeypatch, picture=None, platform="linux"):
        self.state, self.platform, self.permission = "ok", platform, GRANTED
        self.picture = np.zeros((48, 64, 3), np.uint8) if picture is None else picture
        self.captures, self.n_overlaps, self.n_dialogs, self.count = [], 0, 0, 0
        self.n_slow_reads = 0
        """After each opening, this many reads time out."""
        self.unblocked = threading.Event()
        status = SimpleNamespace(authorizationStatusForMediaType_=lambda _: self.permission)
        framework = SimpleNamespace(AVCaptureDevice=status, AVMediaTypeVideo="vide")
        monkeypatch.setitem(vars(capture), "AVFoundation", framework)
        monkeypatch.setattr(cv2, "VideoCapture", lambda *arguments: _Capture(self, *arguments))
        monkeypatch.setattr(capture, "PLATFORM", platform)
        monkeypatch.setattr(capture, "list_cameras", self.listing)
        monkeypatch.setattr(capture, "STALL_SECONDS", 0.5)
        monkeypatch.setattr(capture, "FIRST_FRAME_SECONDS", 0.8)
        monkeypatch.setattr(camera, "RETRY_SECONDS", 0.02)
        monkeypatch.setattr(camera, "RATE_SECONDS", 0.4)

    @property
    def n_open(self):
        return sum(one.opened for one in self.captures)

    def listing(self):
        return {} if self.state == "unplugged" else {77: "Test cam"}


class _Capture:
    def __init__(self, device, _index, backend):
        backends = (cv2.CAP_V4L2, cv2.CAP_DSHOW, cv2.CAP_AVFOUNDATION)
        assert backend == backends[PLATFORMS.index(device.platform)]
        self.device, self.codec, self.width, self.rate = device, RAW, 640, 30
        self.opened = device.state not in ("busy", "unplugged")
        self._n_slow_reads = device.n_slow_reads
        if device.platform == "darwin" and device.permission != GRANTED:
            on_main = threading.current_thread() is threading.main_thread()
            device.n_dialogs += device.permission == NOT_ASKED and on_main
            self.opened = False
        if device.n_open:  # V4L2 refuses; DirectShow opens, and may crash later
            device.n_overlaps += 1
            self.opened &= device.platform != "linux"
        device.captures.append(self)

    def isOpened(self):
        return self.opened

    def set(self, key, value):
        platform = self.device.platform
        if key == cv2.CAP_PROP_FOURCC:
            self.codec = value if platform != "darwin" else RAW
            return
        if platform == "win32":
            self.codec = RAW
        if key == cv2.CAP_PROP_FRAME_WIDTH:
            self.width = value
        elif key == cv2.CAP_PROP_FPS:
            self.rate = value

    def get(self, key):
        if key == cv2.CAP_PROP_FOURCC:
            return -1.0 if self.device.platform == "darwin" else float(self.codec)
        if self.device.platform == "linux":
            return math.inf if self.width > 640 else -1.0
        return self.rate

    def read(self):
        device = self.device
        if device.state == "blocked":
            device.unblocked.wait(20)
        if device.state in ("unplugged", "silent") or self._n_slow_reads:
            self._n_slow_reads = max(self._n_slow_reads - 1, 0)
            time.sleep(0 if device.platform == "linux" else READ_TIMEOUT)
            return False, None
        if device.state != "stale":
            slow = self.width > 640 and self.codec == RAW and device.platform != "darwin"
            time.sleep(PERIOD * (4 if slow else 1))
            device.count += device.state != "black"
        frame = device.picture * np.uint8(device.state != "black")
        frame[0, 0] = device.count % 256
        return True, frame

    def release(self):
        time.sleep(READ_TIMEOUT * self.opened)
        self.opened = False
