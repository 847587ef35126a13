"""A stand-in for `cv2.VideoCapture`, with a camera's bad habits."""

import threading
import time

import cv2
import numpy as np

from facefit.core.media import camera


class Device:
    """Set `state` to ok, busy, silent, unplugged, blocked or frozen while it is being read."""

    def __init__(self, monkeypatch, picture=None):
        self.state, self.asked, self.n_open = "ok", {}, 0
        self.picture = np.zeros((48, 64, 3), np.uint8) if picture is None else picture
        self.unblocked = threading.Event()
        self._count = 0
        monkeypatch.setattr(cv2, "VideoCapture", self._open)
        monkeypatch.setattr(camera, "list_cameras", self.listing)
        monkeypatch.setattr(camera, "STALL_SECONDS", 0.5)
        monkeypatch.setattr(camera, "RETRY_SECONDS", 0.02)

    def listing(self):
        return {} if self.state == "unplugged" else {77: "Test cam"}

    def _open(self, *_):
        self.n_open += 1
        return self

    def isOpened(self):
        return self.state not in ("busy", "unplugged")

    def set(self, key, value):
        self.asked[key] = value

    def get(self, key):
        return (
            25.0
            if key == cv2.CAP_PROP_FPS
            else self.asked.get(key, cv2.VideoWriter.fourcc(*"YUYV"))
        )

    def read(self):
        time.sleep(0.01)
        if self.state == "blocked":
            self.unblocked.wait(20)
        if self.state in ("unplugged", "silent"):
            return False, None
        self._count += self.state != "frozen"
        frame = self.picture.copy()
        frame[0, 0] = self._count % 256
        return True, frame

    def release(self):
        self.n_open -= 1
