"""MediaPipe Face Mesh as a peer: `run_mediapipe.py video JOB.npz RESULT.npz`.

The job's `frames` may be several clips end to end, each `length` frames long.
"""

import sys
import time

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh


def video(job):
    frames, seconds, points = job["frames"], [], []
    height, width = frames.shape[1:3]
    length = int(job["length"]) if "length" in job else len(frames)
    for first in range(0, len(frames), length):
        with FaceMesh(max_num_faces=1) as mesh:
            for frame in frames[first : first + length]:
                began = time.perf_counter()
                faces = mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks
                seconds.append(time.perf_counter() - began)
                points.append(
                    [(p.x, p.y, p.z) for p in faces[0].landmark]
                    if faces
                    else np.full((468, 3), np.nan)
                )
    return {"seconds": seconds, "points": np.array(points) * (width, height, width) - (0.5, 0.5, 0)}


if __name__ == "__main__":
    np.savez(sys.argv[3], **video(np.load(sys.argv[2])))
