"""The pictures and clips that the benchmarks run on, found through `FACEFIT_DATA`."""

import os
import sys
from pathlib import Path

import cv2
import numpy as np

from facefit.core import Tracker
from facefit.core.datasets.annotations import read_dataset
from facefit.core.geometry.pose import Pose
from facefit.core.media.images import read_image
from facefit.core.media.video_file import VideoFile

CACHE = Path(__file__).parent / ".cache"
FAST = ("aam", "asm")
FRONTAL_SETS = ("afw", "helen", "lfpw")
"""The training folders in which every point is labelled, which the peers need."""
RATE, N_FRAMES, NOISE = 30, 40, 4


def data_path(name):
    if "FACEFIT_DATA" not in os.environ:
        sys.exit("Set FACEFIT_DATA to the data folder; docs/figures.md says what it holds.")
    return Path(os.environ["FACEFIT_DATA"], name)


def annotations(name):
    return sorted(read_dataset([data_path(name)]).annotations, key=lambda item: str(item.file))


def frames_of(clip):
    source = VideoFile(data_path("videos") / clip)
    yield from iter(source.read, None)
    source.close()


def first_face(model, method, image, **options):
    """What a new tracker finds in one picture, if anything."""
    return next(iter(Tracker(model, method, **options).update(image, 0)), None)


def still_faces(validation=False):
    """Every 18th test face; or, for choosing settings, every 16th face of the validation split."""
    if validation:
        folders = (annotations(f"faces/train/{name}") for name in FRONTAL_SETS)
        chosen = [item for folder in folders for item in folder[9::10]][::16]
    else:
        chosen = annotations("faces/test/lfpw")[::18]
    return [(read_image(item.image), item.points()) for item in chosen]


def motion(t):
    turn, scale = np.radians(25) * np.sin(2.5 * t), 1 + 0.25 * np.sin(1.7 * t)
    return Pose(140 * np.sin(3 * t), 60 * np.sin(4 * t), scale, turn)


def rest(_):
    return Pose()


def moving_still(image, points, path, seed=0):
    """Yield the time, frame and true points of a still that follows `path` in a noisy video."""
    rng = np.random.default_rng(seed)
    centred = Pose(*-(points.min(0) + points.max(0)) / 2)
    for t in np.arange(N_FRAMES) / RATE:
        pose = Pose(320, 240).after(path(t)).after(centred)
        frame = cv2.warpAffine(image, pose.matrix(), (640, 480), borderMode=cv2.BORDER_REPLICATE)
        noisy = frame + NOISE * rng.standard_normal((480, 640, 1), np.float32) + 0.5
        yield t, noisy.clip(0, 255).astype(np.uint8), pose.apply(points)
