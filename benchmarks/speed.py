"""The time of one tracking call, on one core, with each system taking its turn in each round."""

import os
import time
from contextlib import contextmanager

import cv2
import numpy as np
from data import FAST, frames_of
from rivals import STOCK_PREDICTOR, ask

from facefit.core import HogDetector, Tracker
from facefit.core.fitting.methods import Method

N_ROUNDS = 3
WARM_UP = 5
MEDIAPIPE, PREDICTOR, DETECTOR = (
    "MediaPipe Face Mesh",
    "dlib, predictor alone",
    "dlib, detector and predictor",
)


@contextmanager
def one_core():
    cv2.setNumThreads(1)
    if not hasattr(os, "sched_setaffinity"):
        print("This system cannot pin a process, so peers may use several cores.")
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)
    cv2.setNumThreads(-1)


def seconds_of(model, method, frames, n_faces=1, prepare=lambda frame: frame, **options):
    """The times of the frames in which every face was tracked."""
    tracker, seconds = Tracker(model, method, n_faces, **options), []
    for index, frame in enumerate(list(map(prepare, frames))):
        began = time.perf_counter()
        faces = tracker.update(frame, index / 15)
        seconds += [time.perf_counter() - began] * (len(faces) == n_faces)
    return seconds


def against_peers(model, clip, methods=FAST):
    frames = np.array([frame.image for frame in frames_of(clip)])
    times = {name: [] for name in (*methods, MEDIAPIPE, PREDICTOR, DETECTOR)}
    with one_core():
        for _ in range(N_ROUNDS):
            for method in methods:
                times[method].extend(seconds_of(model, method, frames)[WARM_UP:])
            if found := ask("mediapipe", "video", frames=frames):
                times[MEDIAPIPE].extend(
                    found["seconds"][np.isfinite(found["points"][:, 0, 0])][WARM_UP:]
                )
            if found := ask("dlib", "video", frames=frames, stock=str(STOCK_PREDICTOR)):
                times[PREDICTOR].extend(found["seconds"][WARM_UP:])
                times[DETECTOR].extend(found["with_detector"][WARM_UP:])
    rows = {}
    for name, seconds in times.items():
        ms = 1000 * np.array(seconds)
        rows[name] = (
            {
                "median (ms)": np.median(ms),
                "mean": ms.mean(),
                "99th percentile": np.quantile(ms, 0.99),
            }
            if seconds
            else None
        )
        for peer in (MEDIAPIPE, PREDICTOR) if seconds else ():
            rows[name][f"of {peer}"] = (
                np.median(seconds) / np.median(times[peer]) if times[peer] else None
            )
    return rows


def scaling(model):
    """Median milliseconds with the same face in larger frames, a larger face, and more faces."""
    frames = [frame.image for frame in frames_of("webcam-backlit.wmv")][:50]

    def padded(width, height):
        return lambda frame: np.pad(frame, ((0, height - 480), (0, width - 640), (0, 0)))

    cases = {
        "640×480": (padded(640, 480), 1, 480),
        "1080p": (padded(1920, 1080), 1, 1080),
        "4K": (padded(3840, 2160), 1, 2160),
        "4K, face 4.5 times as wide": (
            lambda frame: cv2.resize(frame, None, fx=4.5, fy=4.5),
            1,
            480,
        ),
        "2 faces": (lambda frame: np.tile(frame, (1, 2, 1)), 2, 480),
        "4 faces": (lambda frame: np.tile(frame, (2, 2, 1)), 4, 960),
    }
    with one_core():
        return {
            name: {
                method: 1000
                * np.median(
                    seconds_of(
                        model,
                        method,
                        frames,
                        n_faces,
                        prepare,
                        detector=HogDetector(min_size=160 / height),
                    )
                )
                for method in FAST
            }
            for name, (prepare, n_faces, height) in cases.items()
        }


def tables(model):
    yield "Frame time, webcam-backlit.wmv", against_peers(model, "webcam-backlit.wmv", list(Method))
    yield "Frame time, webcam-fast-turns.wmv", against_peers(model, "webcam-fast-turns.wmv")
    yield "Frame time (ms) by frame size and faces", scaling(model)
