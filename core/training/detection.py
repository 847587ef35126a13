"""Which detector starts a model's fits, and where the object lies within its boxes."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..detection.detector import Detection, Detector
from ..detection.hog import WINDOW
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image, Points
from .samples import Sample

MIN_OVERLAP = 0.4
MAX_TRAINING_PICTURES = 120
SVM_C = 5.0


def matching_detection(
    detector: Detector,
    image: Image,
    points: Points,
    *,
    square: bool,
    min_overlap: float = MIN_OVERLAP,
) -> Detection | None:
    """The detection that overlaps the annotated object. An object's own detector gives squares."""
    truth = _square(Box.around(points)) if square else Box.around(points)
    for found in detector.passes(image):
        best = max(found, key=lambda detection: truth.overlap(detection.box), default=None)
        if best is not None and truth.overlap(best.box) > min_overlap:
            return best
    return None


def _square(box: Box) -> Box:
    return Box(*box.centre, 0, 0).grown(box.pose.scale / 2)


def train_detector(samples: Sequence[Sample]) -> Array:
    """Train dlib's HOG detector on squares as large as the objects' boxes, and serialise it."""
    import dlib

    images, boxes = [], []
    for sample in samples[:: -(-len(samples) // MAX_TRAINING_PICTURES)]:
        box = _square(Box.around(sample.points))
        zoom = 1.25 * WINDOW / box.width
        image = cv2.resize(sample.grey(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        # dlib refuses a box that reaches past the picture's edge.
        pad = WINDOW // 2
        images.append(cv2.copyMakeBorder(image, pad, pad, pad, pad, cv2.BORDER_REPLICATE))
        x, y, side = round(box.x * zoom) + pad, round(box.y * zoom) + pad, round(box.width * zoom)
        boxes.append([dlib.rectangle(x, y, x + side - 1, y + side - 1)])
    options = dlib.simple_object_detector_training_options()
    options.C, options.num_threads, options.upsample_limit = SVM_C, 1, 0
    trained = dlib.train_simple_object_detector(images, boxes, options)
    return np.frombuffer(trained.__getstate__()[0], np.uint8)


def calibrate(
    shape: ShapeModel, boxes: Sequence[Box], shapes: Sequence[Points]
) -> tuple[Pose, Array]:
    """The mean shape's usual pose within a box, and the errors that starting from it makes."""
    within = [
        box.pose.inverse().after(shape.pose_of(points))
        for box, points in zip(boxes, shapes, strict=True)
    ]
    start = Pose(*np.median([(pose.x, pose.y, pose.scale) for pose in within], axis=0).tolist())
    errors = [pose.inverse().after(start) for pose in within]
    return start, np.array([(e.factor.real - 1, e.factor.imag, e.x, e.y) for e in errors])
