"""From annotations to samples: cropping, setting aside what cannot be used, and the scheme."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from ..datasets.dataset import Annotation, Dataset, Problem
from ..datasets.scheme_file import scheme_of
from ..geometry.procrustes import align_to, procrustes
from ..media.images import fingerprint, read_image
from ..model.scheme import Scheme
from ..statistics.shape import ShapeModel
from ..support.arrays import Image, Points, placed
from ..support.errors import FacefitError, require
from ..support.parallel import in_parallel
from .completion import usual_shape
from .samples import Sample

MIN_PICTURES = 5
MIN_OBJECT = 8
MIN_THICKNESS = 0.01
OUTSIDE_SLACK = 0.1
"""Points may lie this many object sizes outside their picture without comment."""
ODD_SHAPE = 4.0
"""A shape is listed if the model misses it by this many times its usual miss."""


@dataclass
class Loaded:
    """Samples, the records left out, and the records used although they look wrong."""

    samples: list[Sample] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    doubts: list[Problem] = field(default_factory=list)
    pictures: list[Path] = field(default_factory=list)
    fingerprints: list[int] = field(default_factory=list)
    """The picture of each sample, and its `fingerprint`."""


def by_picture(annotations: Sequence[Annotation]) -> list[list[Annotation]]:
    """Neighbouring annotations of one picture, grouped so that it is decoded once."""
    return [list(group) for _, group in groupby(annotations, lambda item: item.image)]


def usable_points(item: Annotation, image: Image) -> Points:
    """An annotation's points, or an error that says why no fit could match them."""
    whole = item.points(image)
    points = placed(whole)
    require(len(points) >= 3, "fewer than three of its points are placed")
    height, width = image.shape[:2]
    inside = ((points > -1) & (points < (width, height))).all(1)
    require(inside.mean() >= 0.5, f"most of its points lie outside the {width}×{height} picture")
    length, thickness = np.linalg.svd(points - points.mean(0), compute_uv=False)
    require(
        np.ptp(points, axis=0).max() >= MIN_OBJECT,
        f"its points coincide, or span under {MIN_OBJECT} pixels",
    )
    require(thickness > MIN_THICKNESS * length, "its points lie on one line")
    return whole


def load_samples(dataset: Dataset, progress: Callable[[float], None] = lambda _: None) -> Loaded:
    """Cut every object out of its picture."""
    dataset = dataset.uniform(complete=False)
    loaded, groups = Loaded(problems=dataset.problems), by_picture(dataset.annotations)
    for done, part in enumerate(in_parallel(_load_picture, groups), 1):
        loaded.samples += part.samples
        loaded.pictures += part.pictures
        loaded.fingerprints += part.fingerprints
        loaded.problems += part.problems
        loaded.doubts += part.doubts
        progress(done / len(groups))
    loaded.doubts += _odd_shapes(loaded.samples)
    return loaded


def _load_picture(group: list[Annotation]) -> Loaded:
    try:
        image = read_image(group[0].image)
    except FacefitError as error:
        return Loaded(
            problems=[Problem(item.where, "unreadable picture", str(error)) for item in group]
        )
    loaded, its_fingerprint = Loaded(), fingerprint(image)
    for item in group:
        try:
            points = usable_points(item, image)
        except FacefitError as error:
            loaded.problems.append(Problem(item.where, "unusable shape", str(error)))
            continue
        loaded.samples.append(Sample.cut(item.where, image, points, item.record.covered))
        loaded.pictures.append(item.image)
        loaded.fingerprints.append(its_fingerprint)
        slack = OUTSIDE_SLACK * (np.nanmax(points, 0) - np.nanmin(points, 0)).max()
        is_outside = (points < -slack) | (points > np.add(image.shape[1::-1], slack))
        if n_outside := is_outside.any(1).sum():
            reason = f"{n_outside} of its points lie outside the picture"
            loaded.doubts.append(Problem(item.where, "outside", reason))
    return loaded


def _odd_shapes(samples: Sequence[Sample]) -> list[Problem]:
    """Shapes that a model of the more ordinary ones cannot come near."""
    samples = [sample for sample in samples if not np.isnan(sample.points).any()]
    if len(samples) < 2 * MIN_PICTURES:
        return []
    shapes = np.array([sample.points for sample in samples])
    mean, aligned = procrustes(shapes)
    distances = np.linalg.norm(aligned - mean, axis=2).max(1)
    ordinary = shapes[distances <= np.quantile(distances, 0.8)]
    if np.ptp(procrustes(ordinary)[1], axis=0).max() < 1e-6:
        return []
    model = ShapeModel.fit(ordinary, share=0.95, max_modes=len(ordinary) // 4)
    aligned = align_to(model.mean, shapes)
    misses = np.linalg.norm(model.instance(model.project(aligned)) - aligned, axis=2)
    limit = max(ODD_SHAPE * np.median(misses.max(1)), 0.05)
    return [
        Problem(
            sample.name,
            "odd shape",
            f"far from the shape model, most of all at point {miss.argmax()}",
        )
        for sample, miss in zip(samples, misses, strict=True)
        if miss.max() > limit
    ]


def choose_scheme(
    dataset: Dataset,
    samples: Sequence[Sample],
    scheme_file: Path | None = None,
    least: int = MIN_PICTURES,
) -> Scheme:
    """The scheme of a training set, or an error if it has too few samples to train on."""
    require(
        len(samples) >= least,
        f"training needs at least {least} usable pictures, and has {len(samples)}",
    )
    mean = usual_shape(np.array([sample.points for sample in samples]))
    return scheme_of([item.record for item in dataset.annotations], mean, scheme_file)
