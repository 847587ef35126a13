"""dlib as a peer: `run_dlib.py TASK JOB.npz RESULT.npz`."""

import sys
import time
from pathlib import Path

import cv2
import dlib
import numpy as np
from dlib_training import rectangle, train_predictor


def overlap(found, points):
    truth = rectangle((*points.min(0), *np.ptp(points, axis=0)))
    shared = found.intersect(truth).area()
    return shared / (found.area() + truth.area() - shared)


def retrained(job):
    """Trained on the boxes that dlib's own detector gives, which takes about half an hour, once."""
    cache = Path(str(job["cache"]))
    if not cache.exists():
        detector, rows = dlib.get_frontal_face_detector(), []
        for path, points in zip(job["train_paths"], job["train_points"], strict=True):
            grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
            for upsampling in (0, 1):
                overlaps = [
                    (overlap(r, points), r.left(), r.top(), r.width(), r.height())
                    for r in detector(grey, upsampling)
                ]
                if overlaps and max(overlaps)[0] > 0.4:
                    rows.append((path, max(overlaps)[1:], points))
                    break
        train_predictor(*zip(*rows, strict=True), job["mirror"]).save(str(cache))
    return dlib.shape_predictor(str(cache))


def as_array(shape):
    return [(part.x, part.y) for part in shape.parts()]


def stills(job):
    predictor = retrained(job) if "cache" in job else dlib.shape_predictor(str(job["stock"]))
    greys = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in job["paths"])
    return {
        "points": [
            as_array(predictor(g, rectangle(box)))
            for g, box in zip(greys, job["boxes"], strict=True)
        ]
    }


def video(job):
    """`seconds` is the predictor alone, on a grey frame with its box given."""
    detector, predictor = dlib.get_frontal_face_detector(), dlib.shape_predictor(str(job["stock"]))
    greys = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in job["frames"]]
    seconds = []
    boxed = [(grey, box) for grey in greys for box in list(detector(grey, 0))[:1]]
    for grey, box in boxed:
        began = time.perf_counter()
        predictor(grey, box)
        seconds.append(time.perf_counter() - began)
    return {"seconds": seconds}


if __name__ == "__main__":
    np.savez(sys.argv[3], **{"stills": stills, "video": video}[sys.argv[1]](np.load(sys.argv[2])))
