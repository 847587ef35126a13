"""Which detector starts a model's fits, and where the object lies within its boxes."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
lazy import dlib

from ..detection.detector import Detection, Detector
from ..detection.hog import WINDOW
from ..geometry.box import Box
from ..geometry.pose import Pose
from ..model.model import SideView
from ..model.scheme import Scheme
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image, Points, placed
from .augment import clutter, mirror
from .samples import Sample

MIN_OVERLAP = 0.4
MAX_TRAINING_PICTURES = 120
SVM_C = 5.0
PAD = 20
PROFILE = 50.0
"""Degrees of yaw from which a face teaches the side views."""
MAX_PROFILES = 800
SIDE_C = 10.0


def matching_detection(
    detector: Detector,
    image: Image,
    points: Points,
    *,
    square: bool,
    min_overlap: float = MIN_OVERLAP,
) -> Detection | None:
    """The detection that overlaps the annotated object: a strong one, if any pass has one.

    An object's own detector gives squares, as does a side view's.
    """
    box, doubtful = Box.around(placed(points)), []

    def overlap(found: Detection) -> float:
        return found.box.overlap(_square(box) if square or found.params is not None else box)

    for detections in detector.search_still(image):
        matches = sorted((d for d in detections if overlap(d) > min_overlap), key=overlap)
        if strong := [found for found in matches if found.is_strong]:
            return strong[-1]
        doubtful += matches[-1:]
    return doubtful[0] if doubtful else None


def _square(box: Box) -> Box:
    return Box(*box.centre, 0, 0).grown(box.pose.scale / 2)


def train_detector(samples: Sequence[Sample]) -> Array:
    """Train dlib's HOG detector on squares as large as the objects' boxes, and serialise it."""
    chosen = samples[:: -(-len(samples) // MAX_TRAINING_PICTURES)]
    return _trained([(s.grey(), _square(Box.around(s.points))) for s in chosen], [], SVM_C)


def train_side_view(
    samples: Sequence[Sample], shape: ShapeModel, scheme: Scheme, side: int, rng: Generator
) -> SideView:
    """Learn the faces that are turned far to one `side`, 1 or -1, with the others mirrored."""
    turned = [sample for sample in samples if abs(sample.yaw) > PROFILE][:MAX_PROFILES]
    pictures = [
        (s.grey(), s.points) if s.yaw * side > 0 else mirror(s.grey(), s.points, scheme)
        for s in turned
    ]
    shapes = np.array([points for _, points in pictures])
    boxes = [_square(Box.around(points)) for points in shapes]
    # Tight crops hold little but faces, so the filter is also shown pictures of nothing.
    empty = [clutter(samples, rng).pyramid.octaves[0] for _ in range(len(turned) // 5)]
    weights = _trained([(p[0], box) for p, box in zip(pictures, boxes, strict=True)], empty, SIDE_C)
    params = shape.view_of(shape.params_of(shapes).mean(0))
    return SideView(params, weights, calibrate(shape, boxes, list(shapes))[0])


def _trained(objects: Sequence[tuple[Image, Box]], empty: Sequence[Image], c: float) -> Array:
    images = [image.copy() for image in empty]
    boxes: list[list[object]] = [[] for _ in empty]
    for image, box in objects:
        zoom = 1.25 * WINDOW / box.width
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        x, y, side = round(box.x * zoom), round(box.y * zoom), round(box.width * zoom)
        # dlib refuses a box that reaches past the picture's edge.
        pad = max(PAD + max(-x, -y, x + side - small.shape[1], y + side - small.shape[0]), 0)
        images.append(cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_REFLECT))
        boxes.append([dlib.rectangle(x + pad, y + pad, x + pad + side - 1, y + pad + side - 1)])
    options = dlib.simple_object_detector_training_options()
    options.C, options.num_threads, options.upsample_limit = c, 1, 0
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
    return start, start_errors(shape, [box.pose.after(start) for box in boxes], shapes)


def start_errors(shape: ShapeModel, starts: Sequence[Pose], shapes: Sequence[Points]) -> Array:
    """`(n, N_POSE)`: the step that leads from each true pose to its start."""
    errors = [shape.pose_of(p).inverse().after(s) for s, p in zip(starts, shapes, strict=True)]
    return np.reshape([(e.factor.real - 1, e.factor.imag, e.x, e.y) for e in errors], (-1, 4))
