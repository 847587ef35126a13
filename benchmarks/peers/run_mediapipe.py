"""MediaPipe Face Mesh as a peer: `run_mediapipe.py video|stills JOB.npz RESULT.npz`.

A video's `frames` may be several clips end to end, each `length` frames long. Stills have `paths`.
With `irises`, the mesh has ten more points.
"""

import sys
import time

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh


def process(mesh, image, n_points):
    """The seconds that a picture takes, and its first face's points in pixels."""
    began = time.perf_counter()
    faces = mesh.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_face_landmarks
    seconds, (height, width) = time.perf_counter() - began, image.shape[:2]
    points = (
        [(p.x, p.y, p.z) for p in faces[0].landmark] if faces else np.full((n_points, 3), np.nan)
    )
    return seconds, np.multiply(points, (width, height, width)) - (0.5, 0.5, 0)


def run(job, images, **options):
    irises = "irises" in job
    with FaceMesh(max_num_faces=1, refine_landmarks=irises, **options) as mesh:
        yield from (process(mesh, image, 468 + 10 * irises) for image in images)


def video(job):
    frames = job["frames"]
    length = int(job["length"]) if "length" in job else len(frames)
    for first in range(0, len(frames), length):
        yield from run(job, frames[first : first + length])


def stills(job):
    images = map(cv2.imread, job["paths"]) if "paths" in job else job["frames"]
    yield from run(job, images, static_image_mode=True)


if __name__ == "__main__":
    task = {"video": video, "stills": stills}[sys.argv[1]]
    seconds, points = zip(*task(np.load(sys.argv[2])), strict=True)
    np.savez(sys.argv[3], seconds=seconds, points=points)
