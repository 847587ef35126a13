"""Irises and expressions, from single pictures of the development sets."""

import numpy as np
from data import FAST, data_path, first_face
from poses import auc
from rivals import ask

from facefit.core.media.images import read_image

MEDIAPIPE_IRISES = [468, 473]


def iris_errors(model, name):
    """A withheld iris has no error. The unit is facefit's outer-eye distance, for every system."""
    folder = data_path("faces/dev") / name
    lines = [line.split() for line in (folder / "pupils.txt").read_text().splitlines()[1:]]
    paths = [folder / line[0] for line in lines]
    truths = np.array([line[1:] for line in lines], float)
    faces = {
        method: [first_face(model, method, read_image(path)) for path in paths] for method in FAST
    }
    nothing = np.full((2, 2), np.nan)
    found = {method: [f.irises if f else nothing for f in some] for method, some in faces.items()}
    if mesh := ask("mediapipe", "stills", paths=list(map(str, paths)), irises=True):
        found["MediaPipe"] = mesh["points"][:, MEDIAPIPE_IRISES, :2]
    units = [np.linalg.norm(f.points[45] - f.points[36]) if f else np.nan for f in faces["aam"]]
    errors = {
        system: 100 * np.linalg.norm(irises - truths.reshape(-1, 2, 2), axis=2) / np.c_[units]
        for system, irises in found.items()
    }
    shared = np.isfinite(sum(errors.values()))
    return {
        system: {
            "median": np.nanmedian(error),
            "eyes given (%)": 100 * np.isfinite(error).mean(),
            "median on the eyes that all give": np.median(error[shared]),
        }
        for system, error in errors.items()
    }


def expressions(model, method):
    def of(kind):
        paths = sorted(data_path("faces/dev/london").glob(f"*-{kind}.jpg"))
        return [first_face(model, method, read_image(path)).expression for path in paths]

    def smiles(faces):
        return [face["mouthSmileLeft"] + face["mouthSmileRight"] for face in faces]

    row = {}
    for view in ("front", "turned"):
        neutral = of(f"neutral-{view}")
        row[f"smile AUC, {view}"] = auc(smiles(of(f"smiling-{view}")), smiles(neutral))
        row[f"largest neutral median, {view}"] = max(
            np.median([face[name] for face in neutral]) for name in neutral[0] if "Look" not in name
        )
    return row


def tables(model):
    for name in ("london", "synthetic"):
        yield f"Iris error, {name}", iris_errors(model, name)
    yield "Expressions, london", {method: expressions(model, method) for method in FAST}
