"""The error on the test faces, with every system started from the same detections."""

import numpy as np
from data import CACHE, FRONTAL_SETS, annotations
from rivals import STOCK_PREDICTOR, ask, digest

from facefit.app.drawing.chart import render_chart
from facefit.app.drawing.report import cumulative_chart
from facefit.app.qt import start_qt
from facefit.core import Box
from facefit.core.detection.building import build_detector
from facefit.core.fitting.methods import Method
from facefit.core.media.images import read_image, write_image
from facefit.core.model.scheme import FAILURE
from facefit.core.tracking.stills import fit_detection
from facefit.core.training.detection import matching_detection


def tables(model):
    detector = build_detector(model)
    tested = annotations("faces/test/lfpw")
    training = [item for name in FRONTAL_SETS for item in annotations(f"faces/train/{name}")]
    matches = [
        matching_detection(detector, read_image(item.image), item.points(), square=False)
        for item in tested
    ]
    found = [item for item, match in zip(tested, matches, strict=True) if match]
    detections = [match for match in matches if match]
    boxes = [detection.box for detection in detections]
    fits = {
        str(method): [
            fit_detection(model, method, read_image(item.image), detection).fit.points
            for item, detection in zip(found, detections, strict=True)
        ]
        for method in Method
    }

    job = {"paths": [str(item.image) for item in found], "boxes": boxes}
    taught = {
        "train_paths": [str(item.image) for item in training],
        "train_points": [item.points() for item in training],
    }
    cache = CACHE / f"dlib-{digest(taught['train_points'])}.dat"
    # menpofit expects a box tight around the landmarks, so it gets the one around our start.
    tight = [Box.around(detection.start.apply(model.shape.mean)) for detection in detections]
    answers = {
        "dlib, retrained": ask(
            "dlib", "stills", **job, **taught, mirror=model.scheme.mirror_order, cache=str(cache)
        ),
        "menpofit": ask("menpofit", "stills", keep=True, **job, **taught, tight_boxes=tight),
        "dlib, stock (has seen these)": ask("dlib", "stills", **job, stock=str(STOCK_PREDICTOR)),
    }
    fits |= {name: answer["points"] for name, answer in answers.items() if answer}
    truths = np.array([item.points() for item in found])
    errors = {
        name: model.scheme.point_errors(np.array(points), truths).mean(1)
        for name, points in fits.items()
    }

    start_qt(display=False)
    plotted = {name: values for name, values in errors.items() if "classic" not in name}
    write_image(CACHE / "cumulative-error.png", render_chart(cumulative_chart(plotted)))
    rows = {
        name: {"mean": e.mean(), "median": np.median(e), "failures (%)": 100 * np.mean(e > FAILURE)}
        for name, e in errors.items()
    }
    yield (
        f"Error on the {len(found)} detected of {len(tested)} test faces",
        rows | {n: None for n, a in answers.items() if not a},
    )
