"""Training the iris networks, from faces that have no iris annotated.

They learn on painted eyes first. Their own answers on the real eyes, averaged over several looks,
then serve as labels, and they learn again on both.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from ..fitting.iris import (
    COARSE_STEP,
    EYE_CENTRE,
    FINE_STEP,
    N_PIXELS,
    IrisNetwork,
    eye_patch,
    find_iris,
    resampled_eye,
)
from ..model.face68 import FACE68, RIGHT_EYE
from ..statistics.narrow import quantised
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image
from .augment import mirror
from .learner import adam
from .painted_eyes import CENTRE, ZOOM, Eye, degraded, paint, stretched
from .samples import Label, Sample

N_UNITS = 96
N_PAINTED, N_VARIATIONS = 20_000, 2
N_STEPS, BATCH, RATE, DECAY = 6000, 128, 0.003, 0.1
N_LOOKS, MAX_DISAGREEMENT = 6, 1.6
"""A real eye is learned from if that many looks agree to within this many painted pixels."""
MAX_FACES, MIN_EYES, MANY_EYES = 6000, 20, 3000
MIN_OPENNESS = 0.16

Labelled = tuple[Image, complex]
"""An `Eye`'s pixels, and its iris."""


def train_irises(
    shape: ShapeModel,
    samples: Sequence[Sample],
    effort: float,
    rng: Generator,
    tick: Callable[[float], None],
) -> tuple[IrisNetwork, ...]:
    """The coarse network and the fine one; or none, if too few eyes are open and in view."""
    sharpest = sorted(samples, key=lambda sample: -sample.size)[:MAX_FACES]
    eyes = [eye for sample in sharpest for eye in _open_eyes(shape, sample)]
    if len(eyes) < MIN_EYES:
        return ()
    effort = min(effort, 1) * min(max(len(eyes) / MANY_EYES, 0.15), 1)
    examples, n_steps = [], round(N_STEPS * effort) + 1
    for k in range(n_painted := round(N_PAINTED * effort) + BATCH):
        examples.append(paint(stretched(eyes[k % len(eyes)], rng), rng))
        tick(0.3 * k / n_painted)
    first = _train_pair(examples, n_steps // 2 + 1, rng, lambda done: tick(0.3 + 0.3 * done))
    examples += 2 * [found for eye in eyes if (found := _self_labelled(eye, first, rng))]
    return _train_pair(examples, n_steps, rng, lambda done: tick(0.6 + 0.4 * done))


def _open_eyes(shape: ShapeModel, sample: Sample) -> list[Eye]:
    """A face's eyes that are open and in view. A left eye is mirrored."""
    eyes, ring, image = [], list(RIGHT_EYE), sample.grey()
    for pixels, points, labels in (
        (image, sample.points, sample.labels),
        (*mirror(image, sample.points, FACE68), sample.labels[FACE68.mirror_order]),
    ):
        eye = Eye.cut(pixels, points[ring], shape.pose_of(points))
        (x, y), width = eye.lids.T, np.ptp(eye.lids[::3, 0])
        in_order = x[0] < x[1] < x[2] < x[3] and x[0] < x[5] < x[4] < x[3] and 16 < width < 70
        is_open = y[4:].mean() - y[1:3].mean() > MIN_OPENNESS * width
        if in_order and is_open and (labels[ring] == Label.IN_VIEW).all():
            eyes.append(eye)
    return eyes


def _misplaced(rng: Generator) -> tuple[complex, complex]:
    """The centre and the step that a slightly wrong fit gives an eye's picture."""
    shift, turn = rng.normal(0, (2.0, 1.6)), rng.normal(0, 0.07, 2)
    return CENTRE + complex(*shift), ZOOM * np.exp(complex(*turn))


def _self_labelled(eye: Eye, networks: Sequence[IrisNetwork], rng: Generator) -> Labelled | None:
    places = []
    for centre, step in (_misplaced(rng) for _ in range(N_LOOKS)):
        seen = resampled_eye(eye.pixels, centre, step, 1j * step)
        places.append(centre + step * (find_iris(seen, *(n.arrays for n in networks)) - EYE_CENTRE))
    return (eye.pixels, complex(np.mean(places))) if np.std(places) < MAX_DISAGREEMENT else None


def _train_pair(
    examples: Sequence[Labelled], n_steps: int, rng: Generator, tick: Callable[[float], None]
) -> tuple[IrisNetwork, ...]:
    count = N_VARIATIONS * len(examples)
    patches, places = np.empty((2, count, N_PIXELS), np.float16), np.empty((2, count), np.complex64)
    for k in range(count):
        (pixels, iris), (centre, step) = examples[k // N_VARIATIONS], _misplaced(rng)
        seen = resampled_eye(degraded(pixels, rng), centre, step, 1j * step)
        iris = EYE_CENTRE + (iris - centre) / step
        near = iris + complex(*rng.normal(0, (1.9, 1.5)))
        noise = 0.5 * rng.random() * (rng.random(N_PIXELS, np.float32) - 0.5)
        for stage, (at, spacing) in enumerate(((EYE_CENTRE, COARSE_STEP), (near, FINE_STEP))):
            patches[stage, k] = eye_patch(seen, at, complex(spacing)) + noise
            places[stage, k] = (iris - at) / spacing
        tick(0.5 * k / count)
    targets = places[..., None].view(np.float32)
    return tuple(
        _fit(patches[k], targets[k], n_steps, rng, lambda done, k=k: tick((2 + k + done) / 4))  # type: ignore[misc]
        for k in range(2)
    )


def _fit(
    patches: Array, places: Array, n_steps: int, rng: Generator, tick: Callable[[float], None]
) -> IrisNetwork:
    """Gradient descent on the distance from the true place."""
    units = rng.normal(0, 0.5 / np.sqrt(N_PIXELS), (N_PIXELS, N_UNITS)).astype(np.float32)
    outputs = rng.normal(0, 0.05, (N_UNITS, 2)).astype(np.float32)
    biases, shift = np.zeros(N_UNITS, np.float32), np.zeros(2, np.float32)
    weights = units, biases, outputs, shift
    moments = [np.zeros((2, array.size), np.float32) for array in weights]
    for step in range(1, n_steps + 1):
        batch = rng.integers(len(patches), size=BATCH)
        inputs = patches[batch].astype(np.float32)
        hidden = np.maximum(inputs @ units + biases, 0)
        misses = hidden @ outputs + shift - places[batch]
        outer = misses / np.sqrt(np.square(misses).sum(1, keepdims=True) + 0.05) / BATCH
        inner = outer @ outputs.T * (hidden > 0)
        slopes = inputs.T @ inner, inner.sum(0), hidden.T @ outer, outer.sum(0)
        rate = RATE * min(step / 100, 1 - step / (n_steps + 1))
        for array, slope, (means, squares) in zip(weights, slopes, moments, strict=True):
            adam(array.ravel(), slope.ravel(), means, squares, rate, rate * DECAY, step)
        tick(step / n_steps)
    return IrisNetwork(*quantised(units.T), biases, np.vstack([outputs, shift]))
