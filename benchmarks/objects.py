"""Small sets in other schemes: four folds that each hold out a quarter of the people."""

import time

import numpy as np
from data import annotations
from peers.dlib_training import rectangle, train_predictor

from facefit.core import Box
from facefit.core.datasets.dataset import Dataset
from facefit.core.geometry.pyramid import to_grey
from facefit.core.media.images import read_image
from facefit.core.tracking.stills import fit_box
from facefit.core.training.loading import choose_scheme, load_samples
from facefit.core.training.trainer import train_model

N_FOLDS = 4
JITTER = 0.05


def jittered_box(points, rng):
    box = Box.around(points)
    shift, zoom = rng.uniform(-JITTER, JITTER, 2) * box[2:], 1 + rng.uniform(-JITTER, JITTER)
    size = np.multiply(box[2:], zoom)
    return Box(*(box.centre + shift - size / 2), *size)


def folds(items):
    """For each fold, the annotations that are kept and those that are held out."""
    for fold in range(N_FOLDS):
        held = [item for k, item in enumerate(items) if k * N_FOLDS // len(items) == fold]
        yield [item for item in items if item not in held], held


def on_objects(name):
    items, rng = annotations(f"objects/{name}"), np.random.default_rng(0)
    boxes = {item: jittered_box(item.points(), rng) for item in items}
    errors, seconds = {}, []
    for kept, held in folds(items):
        began, dataset = time.monotonic(), Dataset(kept)
        samples = load_samples(dataset).samples
        model = train_model(samples, choose_scheme(dataset, samples))
        seconds.append(time.monotonic() - began)
        examples = ((item.image, boxes[item], item.points()) for item in kept)
        rival = train_predictor(*zip(*examples, strict=True), mirror=[])
        for item in held:
            image, box = read_image(item.image), boxes[item]
            fits = {m: fit_box(model, m, image, box).fit.points for m in ("aam", "asm")}
            parts = rival(to_grey(image), rectangle(box)).parts()
            fits["dlib"] = np.array([(part.x, part.y) for part in parts])
            for method, points in fits.items():
                error = model.scheme.point_errors(points, item.points()).mean()
                errors.setdefault(method, []).append(error)
    return {method: np.mean(values) for method, values in errors.items()} | {
        "longest training (s)": max(seconds)
    }


def tables(_):
    yield (
        "Error on held-out people",
        {name: on_objects(name) for name in ("hands", "imm-frontal-faces")},
    )
