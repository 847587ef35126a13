"""What a user meets with an object of their own: proposals, the reported error, and confidence."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from data import annotations
from objects import folds, jittered_box
from poses import auc

from facefit.core import load_model
from facefit.core.datasets.dataset import Dataset
from facefit.core.detection.detector import Detection
from facefit.core.geometry.pose import Pose
from facefit.core.media.images import read_image
from facefit.core.model.scheme import FAILURE
from facefit.core.support.monitor import Monitor
from facefit.core.tracking.stills import fit_box, fit_detection
from facefit.core.training.evaluation import evaluate
from facefit.core.training.job import TrainingJob, run_training
from facefit.core.training.loading import choose_scheme, load_samples
from facefit.core.training.proposer import proposer_for
from facefit.core.training.trainer import train_model

NEEDS_CORRECTION = 2
N_STARTS = 30


def annotating(name, n_pictures=None):
    """Finish the pictures in the suggested order. Only points that are corrected become true."""
    waiting, shares, seconds = annotations(f"objects/{name}"), [], []
    finished = [waiting.pop(0)]
    while waiting and len(finished) != n_pictures:
        began = time.monotonic()
        proposer = proposer_for(Dataset(finished), None, Monitor())
        fits = [proposer.fit(read_image(item.image)) for item in waiting]
        seconds.append(time.monotonic() - began)
        chosen = int(np.argmin([tried.confidence for tried in fits]))
        item, proposed = waiting.pop(chosen), fits[chosen].fit.points
        wrong = proposer.model.scheme.point_errors(proposed, item.points()) > NEEDS_CORRECTION
        points = np.where(wrong[:, None], item.points(), proposed)
        finished.append(replace(item, record=replace(item.record, points=points, to_pixels=None)))
        shares.append(100 * wrong.mean())
    return {
        "points corrected, pictures 2 to 5 (%)": np.mean(shares[:4]),
        "6 to 10": np.mean(shares[4:9]),
        "from the sixth on": np.mean(shares[4:]),
        "longest retraining (s)": max(seconds),
    }


def fits_from_anywhere(model, items, rng):
    """The error and the confidence of fits from starts up to half the object's size away."""
    for item in items:
        image, truth = read_image(item.image), item.points()
        for reach in np.linspace(0, 0.3, N_STARTS):
            x, y, zoom, turn = rng.normal(0, reach, 4)
            start = model.shape.pose_of(truth).after(Pose(x, y, np.exp(zoom / 2), turn))
            tried = fit_detection(model, "aam", image, Detection(jittered_box(truth, rng), start))
            yield model.scheme.point_errors(tried.fit.points, truth).mean(), tried.confidence


def honesty(name):
    rows, fits, rng = {}, [], np.random.default_rng(0)
    for fold, (kept, held) in enumerate(folds(annotations(f"objects/{name}")), 1):
        with tempfile.TemporaryDirectory() as folder:
            began, path = time.monotonic(), Path(folder, "model.npz")
            run_training(TrainingJob(tuple(item.file for item in kept), path), Monitor())
            seconds, model = time.monotonic() - began, load_model(path)
        true = evaluate(model, Dataset(held), ["aam"]).quality()
        rows[f"{name}, fold {fold}"] = {
            "reported": model.card.quality.mean_error,
            "true": true.mean_error,
            "reported median": model.card.quality.median_error,
            "true median": true.median_error,
            "found (%)": 100 * true.n_fitted / true.n_images,
            "training (s)": seconds,
        }
        fits += fits_from_anywhere(model, held, rng)
    errors, confidences = np.transpose(fits)
    failed = errors > FAILURE
    rows[f"{name}, all"] = {
        key: np.mean([row[key] for row in rows.values()]) for key in rows[f"{name}, fold 1"]
    } | {"confidence AUC": auc(confidences[~failed], confidences[failed])}
    return rows


def with_hidden_points(name):
    errors, rng = {"all placed": [], "a tenth hidden": []}, np.random.default_rng(0)
    for kept, held in folds(annotations(f"objects/{name}")):
        boxes = [jittered_box(item.points(), rng) for item in held]
        for key, share in zip(errors, (0, 0.1), strict=True):
            shapes = (
                np.where(rng.random((len(a.points()), 1)) < share, np.nan, a.points()) for a in kept
            )
            records = (
                replace(a.record, points=p, to_pixels=None)
                for a, p in zip(kept, shapes, strict=True)
            )
            dataset = Dataset([replace(a, record=r) for a, r in zip(kept, records, strict=True)])
            samples = load_samples(dataset).samples
            model = train_model(samples, choose_scheme(dataset, samples), is_draft=True)
            for item, box in zip(held, boxes, strict=True):
                points = fit_box(model, "aam", read_image(item.image), box).fit.points
                errors[key].append(model.scheme.point_errors(points, item.points()).mean())
    return {key: np.mean(values) for key, values in errors.items()}


def tables(_):
    yield "Annotating in the suggested order", {"hands": annotating("hands", 20)}
    yield "Reported and true error", honesty("hands") | honesty("imm-frontal-faces")
    yield "Error with hidden training points", {"hands": with_hidden_points("hands")}
