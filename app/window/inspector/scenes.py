"""Where an inspection comes from: a live frame, a remembered one, a picture, or the demo."""

from pathlib import Path

from ....core.datasets.annotations import annotated_points
from ....core.detection.detector import Detector
from ....core.fitting.trace import DEFAULT_OPTIONS, Fit
from ....core.geometry.pose import Pose
from ....core.inspection.history import PastFit
from ....core.inspection.traced_fit import Inspection, Scene
from ....core.media.demo import Demo, render
from ....core.media.images import read_image
from ....core.model.model import Model
from ....core.tracking.result import Result
from ....core.tracking.stills import fit_picture

DEMO_OFFSET = Pose(0.1, -0.07, 1.08, -0.12)
DEMO_CHARACTER = 3.2
"""The demo is nearly the mean face. Exaggerated, it gives the shape modes something to do."""


def demo_inspection(model: Model, method: str, index: int = 92) -> Inspection:
    """A synthetic face with its true landmarks, from a start that is somewhat off."""
    points, texture = Demo(model).truth(index)
    pose, params, _ = Fit.of(model.shape, points)
    points = pose.apply(model.shape.instance(DEMO_CHARACTER * params))
    start = pose.after(DEMO_OFFSET)
    return Inspection(
        model, method, Scene("Synthetic face", render(model, points, texture), start, points)
    )


def picture_inspection(model: Model, method: str, detector: Detector, path: Path) -> Inspection:
    """The largest face of a picture, with any annotation. Any thread may call this."""
    image = read_image(path)
    found = fit_picture(model, method, image, detector)
    start = found[0].start if found else _centred(image.shape)
    near = found[0].fit.points if found else start.apply(model.shape.mean)
    scene = Scene(path.name, image, start, annotated_points(path, image, near))
    return Inspection(model, method, scene, found[0].options if found else DEFAULT_OPTIONS)


def live_inspection(result: Result) -> Inspection:
    """The frame on screen, from the start that the tracker used."""
    frame, model = result.frame, result.model
    start = result.attempt.start if result.attempt else _centred(frame.image.shape)
    truth = Demo(model).truth(frame.index)[0] if frame.synthetic else None
    if frame.path and result.attempt:
        truth = annotated_points(frame.path, frame.image, result.attempt.fit.points)
    title = (
        frame.path.name
        if frame.path
        else f"{'Synthetic frame' if frame.synthetic else 'Frame'} {frame.index + 1}"
    )
    options = result.attempt.options if result.attempt else DEFAULT_OPTIONS
    return Inspection(
        model, result.settings.method, Scene(title, frame.image, start, truth), options
    )


def past_inspection(past: PastFit) -> Inspection:
    """The inspection of a frame from the last few seconds of tracking."""
    truth = Demo(past.model).truth(past.index)[0] if past.synthetic else None
    title = f"{'Synthetic frame' if past.synthetic else 'Frame'} {past.index + 1}" + (
        "" if past.held else " (lost)"
    )
    return past.inspection(title, truth)


def _centred(shape: tuple[int, ...]) -> Pose:
    return Pose(shape[1] / 2, shape[0] / 2, max(min(shape[:2]) / 2, 16))
