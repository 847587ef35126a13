"""Filling in the landmarks that nobody placed, so that no record is lost for having some."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry.pose import as_complex, as_points
from ..geometry.procrustes import procrustes
from ..model.face68 import FACE68, JAW
from ..statistics.pca import Pca
from ..support.arrays import Array
from ..support.errors import require
from .factorisation import cameras_of, recover_shape_3d, seen_from_the_far_side
from .samples import Label, Sample

N_ROUNDS = 20
MAX_MODES = 20
MAX_SHAPES = 2000
CHUNK = 1000
SIDEWAYS = 15.0
"""Degrees of yaw from which a face's unplaced points are taken to be turned away."""


def completed(samples: Sequence[Sample]) -> list[Sample]:
    """The samples, with each missing point where the other shapes say that it would be."""
    shapes = fill_in(np.array([sample.points for sample in samples]))
    return [replace(s, points=points) for s, points in zip(samples, shapes, strict=True)]


def completed_faces(samples: Sequence[Sample]) -> list[Sample]:
    """Fill in the hidden points of 68-point faces, by way of their 3D mean shape."""
    shapes = np.array([sample.points for sample in samples])
    shape_3d = recover_shape_3d(shapes, usual_shape(shapes))
    cameras = cameras_of(shape_3d, shapes)
    # A hidden point departs from the mean face as its partner on the other side does.
    rigid = seen_from_the_far_side(shape_3d, shapes, cameras)
    departures = np.nan_to_num(shapes - rigid) @ cameras.rotations[:, :2]
    departures[:, JAW] *= (0, 1, 0)
    mirrored = (departures[:, FACE68.mirror_order] * (-1, 1, 1)) @ cameras.rotations[:, :2].mT
    filled = []
    for sample, guess, yaw in zip(samples, rigid + mirrored, cameras.yaws.tolist(), strict=True):
        away = (sample.labels == Label.MISSING) & (abs(yaw) > SIDEWAYS)
        labels = np.where(away, Label.TURNED_AWAY, sample.labels).astype(np.int8)
        points = np.where(np.isnan(sample.points), guess, sample.points)
        filled.append(replace(sample, points=points, labels=labels, yaw=yaw))
    return filled


def usual_shape(shapes: Array) -> Array:
    """The mean of the shapes that lack the fewest points, or else of all, filled in."""
    whole = shapes[~np.isnan(shapes).any((1, 2))]
    return procrustes(whole if len(whole) > len(shapes) / 10 else fill_in(shapes))[0]


def fill_in(shapes: Array) -> Array:
    """Replace NaN in `(n, n_points, 2)` shapes by probabilistic PCA (Tipping and Bishop, 1999).

    Alignment and the parameters come from the labelled points alone.
    """
    known = ~np.isnan(shapes[..., 0])
    if known.all():
        return shapes
    never = np.flatnonzero(~known.any(0))
    require(
        not len(never),
        f"point {never[:1].sum()} is hidden in every picture, so it cannot be learned",
    )
    step = -(-len(shapes) // MAX_SHAPES)
    firsts = known.argmax(0)  # so that every point is among those that the model is made from
    some = shapes[np.union1d(firsts, np.arange(0, len(shapes), step))]
    mean = _first_mean(some)
    expected = np.broadcast_to(mean, some.shape)
    for _ in range(N_ROUNDS):
        aligned = _aligned(some, expected)[0]
        filled = np.where(np.isnan(aligned), expected, aligned).reshape(len(some), -1)
        if np.ptp(filled, axis=0).max() < 1e-9:
            pca = None
            break
        pca = Pca.fit(filled, share=0.98, max_modes=min(MAX_MODES, len(some) // 3 + 1))
        expected = _expected(pca, aligned)
    return np.concatenate(
        [_filled(pca, mean, shapes[k : k + CHUNK]) for k in range(0, len(shapes), CHUNK)]
    )


def _first_mean(shapes: Array) -> Array:
    """Grow the most complete shape by the points that the others have."""
    mean = shapes[np.isnan(shapes).sum((1, 2)).argmin()]
    mean = (mean - np.nanmean(mean, 0)) / np.nanmax(np.nanmax(mean, 0) - np.nanmin(mean, 0))
    for _ in range(N_ROUNDS):
        aligned = _aligned(shapes, np.broadcast_to(mean, shapes.shape))[0]
        counts = np.isfinite(aligned).sum(0)
        mean = np.where(counts, np.nansum(aligned, 0) / np.maximum(counts, 1), np.nan)
        mean = mean / np.nanmax(np.nanmax(mean, 0) - np.nanmin(mean, 0))
    require(np.isfinite(mean).all(), "the shapes have too few labelled points in common")
    return np.asarray(mean)


def _aligned(shapes: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Shapes laid onto targets by the points that both have, and the poses that lead back."""
    z, t = as_complex(shapes), as_complex(targets)
    both = np.isfinite(z + t)
    counts = np.maximum(both.sum(1, keepdims=True), 1)
    z_mean, t_mean = (np.where(both, a, 0).sum(1, keepdims=True) / counts for a in (z, t))
    centred = np.where(both, t - t_mean, 0)
    energies = (abs(centred) ** 2).sum(1, keepdims=True)
    products = (centred.conj() * np.where(both, z - z_mean, 0)).sum(1, keepdims=True)
    factors = np.where(abs(products) > 0, products / (energies + 1e-300), np.nan)
    shifts = z_mean - factors * t_mean
    with np.errstate(invalid="ignore"):
        return as_points((z - shifts) / factors), factors, shifts


def _expected(pca: Pca, aligned: Array) -> Array:
    """The likeliest whole shapes, given the labelled points."""
    offsets = aligned.reshape(len(aligned), -1) - pca.mean
    noise = max(pca.total_variance - pca.variances.sum(), 1e-3 * pca.total_variance) / pca.mean.size
    normal = (pca.modes * np.isfinite(offsets)[:, None]) @ pca.modes.T
    moments = np.nan_to_num(offsets) @ pca.modes.T
    params = np.linalg.solve(normal + np.diag(noise / pca.variances), moments[..., None])[..., 0]
    return pca.instance(params).reshape(aligned.shape)


def _filled(pca: Pca | None, mean: Array, shapes: Array) -> Array:
    expected = np.broadcast_to(mean, shapes.shape)
    if pca:
        for _ in range(N_ROUNDS // 4):
            expected = _expected(pca, _aligned(shapes, expected)[0])
    _, factors, shifts = _aligned(shapes, expected)
    return np.where(np.isnan(shapes), as_points(as_complex(expected) * factors + shifts), shapes)
