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


def on_objects(name):
    items, rng = annotations(f"objects/{name}"), np.random.default_rng(0)
    shapes = [item.points() for item in items]
    boxes = [jittered_box(points, rng) for points in shapes]
    errors, seconds = {}, []
    for fold in range(N_FOLDS):
        held = [k for k in range(len(items)) if k * N_FOLDS // len(items) == fold]
        kept = [k for k in range(len(items)) if k not in held]
        began, dataset = time.monotonic(), Dataset([items[k] for k in kept])
        samples = load_samples(dataset).samples
        model = train_model(samples, choose_scheme(dataset, samples))
        seconds.append(time.monotonic() - began)
        rival = train_predictor(
            *zip(*((items[k].image, boxes[k], shapes[k]) for k in kept), strict=True), mirror=[]
        )
        for k in held:
            image = read_image(items[k].image)
            fits = {m: fit_box(model, m, image, boxes[k]).fit.points for m in ("aam", "asm")}
            parts = rival(to_grey(image), rectangle(boxes[k])).parts()
            fits["dlib"] = np.array([(part.x, part.y) for part in parts])
            for method, points in fits.items():
                errors.setdefault(method, []).append(
                    model.scheme.point_errors(points, shapes[k]).mean()
                )
    return {method: np.mean(values) for method, values in errors.items()} | {
        "longest training (s)": max(seconds)
    }


def tables(_):
    yield (
        "Error on held-out people",
        {name: on_objects(name) for name in ("hands", "imm-frontal-faces")},
    )
