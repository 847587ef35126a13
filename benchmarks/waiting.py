"""Everything else that a user waits for: starting, exporting, searching, and the window."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from data import CACHE, data_path, frames_of
from speed import one_core

from facefit.app.qt import has_display
from facefit.core.media.video_writer import VideoWriter
from facefit.core.pipeline.stage import Stage
from facefit.core.tracking.settings import Settings

FACEFIT = [sys.executable, "-m", "facefit.app"]
DECODE = "import sys, cv2\nvideo = cv2.VideoCapture(sys.argv[1])\nwhile video.read()[0]: pass"


def wall_seconds(*command, n_runs=1):
    times = []
    for _ in range(n_runs):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def export_times(video, folder):
    """Median seconds of rounds in which OpenCV's decoding and the export take turns."""
    decode = sys.executable, "-c", DECODE, video
    export = *FACEFIT, "track", video, "--csv", f"{folder}/a.csv", "--force"
    rounds = [(wall_seconds(*decode), wall_seconds(*export)) for _ in range(3)]
    decoding, exporting = np.median(rounds, axis=0)
    return {"decoding alone (s)": decoding, "export (s)": exporting, "ratio": exporting / decoding}


def looped(clip, seconds):
    """The clip's own packets, repeated."""
    path = CACHE / f"looped-{seconds}-{clip}"
    if not path.exists():
        with av.open(path, "w") as target:
            stream, offset = None, 0
            while stream is None or offset * stream.time_base < seconds:
                with av.open(data_path("videos") / clip) as source:
                    video = source.streams.video[0]
                    stream = stream or target.add_stream_from_template(video)
                    for packet in filter(lambda packet: packet.size, source.demux(video)):
                        packet.pts = packet.pts + offset
                        packet.dts = packet.dts + offset
                        packet.stream = stream
                        target.mux(packet)
                    offset += video.duration
    return path


def at_720p60():
    path = CACHE / "720p60.mp4"
    if not path.exists():
        writer = VideoWriter(path, 60)
        for frame in frames_of("hand-over-face.mp4"):
            writer.write(cv2.resize(frame.image, (1280, 720)), frame.index / 60)
        writer.close()
    return path


def search_load(model, clip, max_faces):
    """Per cent of a core that the live tracking stage uses at 30 fps, over five seconds."""
    settings = Settings(max_faces=max_faces)
    frames = [replace(frame, timestamp=frame.index / 30) for frame in islice(frames_of(clip), 150)]
    pauses = iter([True])  # the first frame is searched in step
    stage = Stage(model, settings, is_paused=lambda: next(pauses, False))
    next(stage.process(frames[0]))
    began, cpu = time.perf_counter(), time.process_time()
    for index, frame in enumerate(islice(cycle(frames), 150)):
        time.sleep(max(began + index / 30 - time.perf_counter(), 0))
        next(stage.process(frame))
    stage.close()
    return 100 * (time.process_time() - cpu) / (time.perf_counter() - began)


def in_window(seconds, *sources, **environment):
    began, script = time.time(), Path(__file__).with_name("window.py")
    done = subprocess.run(
        [sys.executable, script, str(seconds), *sources],
        env=os.environ | environment,
        capture_output=True,
        check=True,
    )
    figures = json.loads(done.stdout)
    return {
        "window up (s)": figures.pop("shown") - began,
        "tracking (s)": figures.pop("tracking") - began,
        **figures,
    }


def tables(model):
    long, faces = looped("selfie-glasses-720p.mp4", 300), data_path("faces/test/lfpw")
    talking = data_path("videos/talking-face.mp4")
    with tempfile.TemporaryDirectory() as folder:
        seconds = {
            "facefit --help": wall_seconds(*FACEFIT, "--help", n_runs=7),
            "fit, 224 pictures": wall_seconds(*FACEFIT, "fit", faces, "--out", folder),
            "evaluate, 224 pictures": wall_seconds(*FACEFIT, "evaluate", faces),
        }
        yield "Commands", {name: {"seconds": value} for name, value in seconds.items()}
        exports = {
            "five minutes of 720p": export_times(long, folder),
            "talking-face.mp4": export_times(talking, folder),
        }
        with one_core():
            exports["five minutes of 720p, on one core"] = export_times(long, folder)
        yield "track --csv", exports
        searches = {
            "an empty scene": ("no-face.mp4", 1),
            "a second face": ("webcam-backlit.wmv", 2),
        }
        yield (
            "Searching, live",
            {name: {"% of a core": search_load(model, *case)} for name, case in searches.items()},
        )
        if not has_display():
            yield "The window", {"needs a display": None}
            return
        ordinary = data_path("videos/webcam-backlit.wmv")
        yield (
            "The window, every overlay on",
            {
                "640×480, 15 fps": in_window(12, ordinary),
                "720p, 60 fps": in_window(12, at_720p60()),
                "talking-face.mp4": in_window(1, talking),
                "an hour of it": in_window(1, looped("talking-face.mp4", 3600)),
                "first launch": in_window(3, ordinary, NUMBA_CACHE_DIR=folder),
            },
        )
