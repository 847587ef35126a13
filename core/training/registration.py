"""Cleaner labels: taking out the shift that a whole shape's labels have in common.

Labels have two such faults. A labelling tool may put every point a little to one side, which a
mirror image turns to the other side. And labels that were carried over to a small copy of their
picture are off by a fraction of its pixel. The coarse levels, which have learned from mirrored
pictures, have neither fault, so their fits show both.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fitting.trace import FitOptions, Fitter
from ..geometry.pose import Pose, as_complex, as_points
from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from ..support.parallel import in_parallel
from .augment import SMALL
from .samples import Label, Sample

TRUST = 0.65
"""The share of a small picture's own shift and scale that is put down to its labels."""
MAX_SHIFT = 0.04
"""The largest offset of labels, in object sizes. A larger one is taken as the fit's fault."""
MIN_PICTURES = 200
"""The fewest small, or large, pictures that show an offset. Fewer are learned by heart."""


def registered(
    samples: Sequence[Sample], shape: ShapeModel, fitter: Fitter
) -> tuple[list[Sample], float]:
    """The samples with corrected labels, and how far to the right the sharp ones' had lain.

    That distance is in object sizes. Adding it to a fit gives the labellers' own convention.
    """
    offsets = np.array(list(in_parallel(lambda sample: _offset(sample, shape, fitter), samples)))
    small, lean = np.array([sample.size < SMALL for sample in samples]), 0.0
    usable = np.abs(offsets).max(1) < MAX_SHIFT
    corrections = np.zeros_like(offsets)
    for group, trust in ((small, TRUST), (~small, 0.0)):
        if (group & usable).sum() >= MIN_PICTURES:
            usual = np.median(offsets[group & usable], axis=0)
            lean = float(usual[0])
            own = (offsets[group] - usual) * usable[group, None]
            corrections[group] = trust * own + (lean, 0, 0)
    moved = []
    for sample, (x, y, growth) in zip(samples, corrections.tolist(), strict=True):
        pose = shape.pose_of(sample.points)
        undone = pose.after(Pose(x, y, 1 + growth).inverse()).after(pose.inverse())
        moved.append(replace(sample, points=undone.apply(sample.points)))
    return moved, lean


def _offset(sample: Sample, shape: ShapeModel, fitter: Fitter) -> Array:
    """The shift and growth that take a fit to the labels, in the object's own frame."""
    pose = shape.pose_of(sample.points)
    options = FitOptions(start_params=shape.view_of(shape.params_of(sample.points)))
    fit = fitter.fit(Pyramid(sample.grey()), pose, options)
    fitted, labelled = (as_complex(pose.inverse().apply(p)) for p in (fit.points, sample.points))
    # Points that are far off, such as the jaw's, say little about the rest.
    misses, weights = labelled - fitted, (sample.labels >= Label.COVERED).astype(float)
    weights /= np.abs(misses - np.average(misses, weights=weights)) + 0.01
    middle, shift = (np.average(values, weights=weights) for values in (fitted, misses))
    spread = (fitted - middle) * np.sqrt(weights)
    growth = np.vdot(spread, misses * np.sqrt(weights)).real / np.vdot(spread, spread).real
    return np.asarray(np.r_[as_points(shift - growth * middle), growth])
