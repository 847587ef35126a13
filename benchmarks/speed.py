"""The time of one tracking call, on one core, with each system taking its turn in each round.

With `NUMBA_CPU_NAME=haswell`, and `NUMBA_CPU_FEATURES` empty, the kernels are compiled for AVX2.
"""

import os
import time
from contextlib import contextmanager
from functools import partial

import cv2
import numpy as np
from data import FAST, frames_of
from rivals import STOCK_PREDICTOR, ask

from facefit.core import Tracker
from facefit.core.fitting.methods import Method
from facefit.core.measures import MEASURES

N_ROUNDS = 5
WARM_UP = 5
MEDIAPIPE, WITH_IRISES = "MediaPipe Face Mesh", "MediaPipe with irises"
PREDICTOR = "dlib, predictor alone"
EVERY_MEASURE = [measure.name for measure in MEASURES]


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


def seconds_of(model, method, frames, n_faces=1, prepare=lambda frame: frame, read=(), **options):
    """The times of the frames in which every face was tracked, and the measures in `read` read."""
    tracker, seconds = Tracker(model, method, n_faces, **options), []
    for index, frame in enumerate(list(map(prepare, frames))):
        began = time.perf_counter()
        faces = tracker.update(frame, index / 15)
        for face in faces:
            for name in read:
                getattr(face, name)
        seconds += [time.perf_counter() - began] * (len(faces) == n_faces)
    return seconds


def mediapipe_seconds(task, frames, *, found=True, **options):
    if not (answer := ask("mediapipe", task, frames=frames, **options)):
        return []
    return answer["seconds"][np.isfinite(answer["points"][:, 0, 0]) == found]


def table(turns, typical=np.median):
    """`turns` gives, by name, a function that times one round. Ratios are within each round."""
    with one_core():
        rounds = [{name: turn()[WARM_UP:] for name, turn in turns.items()} for _ in range(N_ROUNDS)]
    rows = dict.fromkeys(turns)
    for name in turns:
        ms = 1000 * np.concatenate([r[name] for r in rounds])
        if not len(ms):  # a peer that is not installed
            continue
        rows[name] = {
            "median (ms)": np.median(ms),
            "mean": ms.mean(),
            "99th percentile": np.quantile(ms, 0.99),
        }
        peer = WITH_IRISES if "measure" in name else MEDIAPIPE
        if len(rounds[0][peer]):
            ratios = [typical(r[peer]) / typical(r[name]) for r in rounds]
            rows[name]["times as fast as MediaPipe"] = np.median(ratios)
    return rows


def against_peers(model, clip, methods=FAST):
    frames = np.array([frame.image for frame in frames_of(clip)])

    def dlib():
        answer = ask("dlib", "video", frames=frames, stock=str(STOCK_PREDICTOR))
        return answer["seconds"] if answer else []

    turns = {method: partial(seconds_of, model, method, frames) for method in methods}
    turns[MEDIAPIPE] = partial(mediapipe_seconds, "video", frames)
    turns["aam, every measure read"] = partial(seconds_of, model, "aam", frames, read=EVERY_MEASURE)
    turns[WITH_IRISES] = partial(mediapipe_seconds, "video", frames, irises=True)
    return table(turns | {PREDICTOR: dlib})


def without_a_face(model):
    frames = list(frames_of("no-face.mp4"))

    def ours():
        tracker, times = Tracker(model), [time.perf_counter()]
        for frame in frames:
            tracker.update(frame.image, frame.timestamp)
            times.append(time.perf_counter())
        return np.diff(times)

    theirs = partial(mediapipe_seconds, "video", [frame.image for frame in frames], found=False)
    return table({"aam": ours, MEDIAPIPE: theirs}, np.mean)


def from_nothing(model):
    frames = [frame.image for frame in frames_of("webcam-backlit.wmv")][::4]

    def first_face(frame):
        began = time.perf_counter()
        return [time.perf_counter() - began for _ in Tracker(model).update(frame, 0)]

    ours = lambda: [seconds for frame in frames for seconds in first_face(frame)]  # noqa: E731
    return table({"aam": ours, MEDIAPIPE: partial(mediapipe_seconds, "stills", frames)})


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
                        min_size=160 / height,
                    )
                )
                for method in FAST
            }
            for name, (prepare, n_faces, height) in cases.items()
        }


def tables(model):
    yield "Frame time, webcam-backlit.wmv", against_peers(model, "webcam-backlit.wmv", list(Method))
    yield "Frame time, webcam-fast-turns.wmv", against_peers(model, "webcam-fast-turns.wmv")
    yield "Frame time, no-face.mp4", without_a_face(model)
    yield "From nothing to a fitted face, 640×480", from_nothing(model)
    yield "Frame time (ms) by frame size and faces", scaling(model)
