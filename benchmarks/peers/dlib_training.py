"""Train dlib's shape predictor on the pictures, boxes and points that facefit trains on."""

import cv2
import dlib
import numpy as np


def rectangle(box):
    x, y, width, height = (round(float(value)) for value in box)
    return dlib.rectangle(x, y, x + width - 1, y + height - 1)


def train_predictor(paths, boxes, shapes, mirror, n_threads=2):
    """`mirror` is the order of the points in a mirror image, or empty to add no mirror images."""
    images, objects = [], []

    def add(image, box, points):
        parts = [dlib.point(round(x), round(y)) for x, y in points.tolist()]
        images.append(image)
        objects.append([dlib.full_object_detection(rectangle(box), parts)])

    for path, box, points in zip(paths, boxes, shapes, strict=True):
        image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        add(image, box, points)
        if len(mirror):
            width = image.shape[1]
            flipped = np.column_stack([width - 1 - points[:, 0], points[:, 1]])[mirror]
            add(cv2.flip(image, 1), (width - box[0] - box[2], *box[1:]), flipped)

    options = dlib.shape_predictor_training_options()
    options.tree_depth = 4
    options.cascade_depth = 15
    options.nu = 0.1
    options.oversampling_amount = 20
    options.oversampling_translation_jitter = 0.1
    options.feature_pool_size = 800
    options.num_threads = n_threads
    return dlib.train_shape_predictor(images, objects, options)
