"""The peers, each run as a script in an environment of its own."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from data import CACHE

STOCK_PREDICTOR = Path(
    os.environ.get("DLIB_PREDICTOR", "/usr/share/dlib/shape_predictor_68_face_landmarks.dat")
)
INSTALLS = {
    "dlib": [["dlib-bin", "opencv-python-headless"]],
    "mediapipe": [["mediapipe==0.10.21"]],
    "menpofit": [
        [
            "numpy<2",
            "scipy<1.12",
            "setuptools<80",
            "wheel",
            "cython<3",
            "opencv-python-headless<4.11",
            "menpofit==0.7.1",
        ],
        ["--no-build-isolation", "cyvlfeat"],  # needs a compiler, and Debian's libvlfeat-dev
    ],
}
OLDER_PYTHONS = {"mediapipe": "python3.12", "menpofit": "python3.11"}
"""The newest interpreter that each of these peers runs on."""


def _python(peer):
    return CACHE / peer / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(peer):
    if not (python := shutil.which(OLDER_PYTHONS.get(peer, sys.executable))):
        print(f"{peer} needs {OLDER_PYTHONS[peer]} on the path, and will be reported as absent")
        return
    commands = [[python, "-m", "venv", "--clear", CACHE / peer]]
    commands += [[_python(peer), "-m", "pip", "install", "-q", *step] for step in INSTALLS[peer]]
    if all(subprocess.run(command).returncode == 0 for command in commands):
        (CACHE / peer / "installed").touch()
    else:
        print(f"{peer} could not be installed, and will be reported as absent")


def digest(*arrays):
    return hashlib.sha256(b"".join(np.asarray(array).tobytes() for array in arrays)).hexdigest()[
        :12
    ]


def ask(peer, task, *, keep=False, **job):
    """A peer's results, or `None` if it is absent. With `keep`, they are cached."""
    if not (CACHE / peer / "installed").exists() or not Path(job.get("stock", ".")).exists():
        return None
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        question = Path(folder, "job.npz")
        answer = (
            CACHE / f"{peer}-{digest(*job.values())}.npz" if keep else Path(folder, "result.npz")
        )
        if not answer.exists():
            np.savez(question, **job)
            script = Path(__file__).parent / "peers" / f"run_{peer}.py"
            done = subprocess.run(
                [_python(peer), script, task, question, answer], capture_output=True, text=True
            )
            if done.returncode:
                sys.exit(f"{peer} failed:\n{done.stderr[-2000:]}")
        with np.load(answer) as results:
            return dict(results)
