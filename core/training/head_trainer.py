"""Learning where the labellers put each landmark on the 3D head, and how much they vary."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fitting.head_fitter import HeadFitter, Sighting
from ..fitting.iris import IrisNetwork, cut_eyes, find_irises
from ..geometry.box import Box
from ..geometry.intrinsics import Intrinsics
from ..geometry.mesh import contour_neighbours
from ..geometry.pose import as_complex, as_points
from ..geometry.pyramid import Pyramid
from ..model.face68 import EYE_CORNERS, FACE68, LEFT_EYE, RIGHT_EYE
from ..statistics.head import EYE_SPAN, N_JAW, N_LANDMARKS, HeadCalibration, shipped_head
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, read_only
from ..support.errors import require
from .samples import Label, Sample

MAX_SAMPLES, N_ROUNDS = 2500, 12
DISTANCE = 1200.0
"""Photographs are taken to be from about this many millimetres away."""
STAY = 3.0
"""An offset is held back as if this many pictures showed none."""
MIN_NOISE = 0.4
POSED_SMILE = 0.06
"""Most people smile for a photograph, and about this much of that passes for their rest."""
FACING = 10.0
"""Degrees of yaw within which a face is taken to face the camera."""


def calibrate_head(samples: Sequence[Sample]) -> HeadCalibration:
    """By turns: fit the head to each face, and move its landmarks by what the fits miss."""
    head, neighbours = shipped_head(), contour_neighbours(N_LANDMARKS, FACE68.contours)
    sightings = [_sighting(sample) for sample in samples[:MAX_SAMPLES]]
    offsets, noise = np.zeros((N_LANDMARKS, 3)), np.full((N_LANDMARKS, 2), 2.0)
    for _ in range(N_ROUNDS):
        fitter = HeadFitter(head, HeadCalibration(offsets, noise, head.eyeballs), neighbours)
        found = (fitter.fit(s, fitter.learn(s, fitter.stranger)) for s in sightings)
        fits = [fit for fit in found if fit]
        require(fits, "no 3D head fits these shapes, so they are not faces")
        seen = np.array([fit.sighting.camera.normalised(fit.sighting.points) for fit in fits])
        placed = np.array([fit.placed(fit.landmarks) for fit in fits])
        along = seen[:, neighbours[:, 1]] - seen[:, neighbours[:, 0]]
        along /= np.linalg.norm(along, axis=2, keepdims=True) + 1e-12
        axes = np.stack([along[..., ::-1] * (-1, 1), along], 2)
        misses = np.einsum("spai,spi->spa", axes, seen * placed[..., 2:] - placed[..., :2])
        in_view = np.array([fit.sighting.chances[0] for fit in fits])[..., None]
        spreads = (np.abs(misses) * in_view).sum(0) / (in_view.sum(0) + 1e-9) * np.sqrt(np.pi / 2)
        noise = ((spreads + spreads[FACE68.mirror_order]) / 2).clip(MIN_NOISE)
        rows = np.einsum("spai,sij->spaj", axes, np.array([fit.rotation[:2] for fit in fits]))
        weights = in_view / np.maximum(np.abs(misses) / noise, 1)
        normal = np.einsum("spa,spai,spaj->pij", weights, rows, rows) + STAY * np.eye(3)
        moments = np.einsum("spa,spai->pi", weights * misses, rows) - STAY * offsets
        offsets = offsets + np.linalg.solve(normal, moments[..., None])[..., 0]
        # What the faces have in common is no identity, but the labellers' habit.
        usual = np.mean([fit.identity for fit in fits], axis=0)
        offsets += np.tensordot(usual, head.modes[: head.n_identities, :N_LANDMARKS], 1)
        offsets = _anchored((offsets + offsets[FACE68.mirror_order] * (-1, 1, 1)) / 2, head.neutral)
    smiles = [name.startswith("mouthSmile") for name in head.expressions]
    offsets -= POSED_SMILE * head.modes[head.n_identities :][smiles, :N_LANDMARKS].sum(0)
    return HeadCalibration(offsets, noise, head.eyeballs)


def with_eyes_ahead(
    calibration: HeadCalibration,
    shape: ShapeModel,
    irises: Sequence[IrisNetwork],
    samples: Sequence[Sample],
) -> HeadCalibration:
    """Put each eyeball behind its usual iris, since people who face a camera mostly look at it."""
    offsets = []
    for sample in (s for s in samples[:MAX_SAMPLES] if abs(s.yaw) < FACING):
        points, factor = read_only(sample.points), shape.pose_of(sample.points).factor
        eyes = cut_eyes(Pyramid(sample.grey()), points, factor)
        found = find_irises(eyes, points, factor, (True, True), *(n.arrays for n in irises))
        right, left = as_complex(points[[RIGHT_EYE[::3], LEFT_EYE[::3]]])
        offsets.append((as_complex(found) - (right.mean(), left.mean())) / (left[1] - right[0]))
    if not offsets:
        return calibration
    usual = EYE_SPAN * np.median(as_points(np.array(offsets)), axis=0)
    return replace(calibration, eyeballs=np.column_stack([usual, calibration.eyeballs[:, 2]]))


def _sighting(sample: Sample) -> Sighting:
    """The face in the middle of a frame that puts it at `DISTANCE`."""
    box = Box.around(sample.points)
    focal = DISTANCE * max(box.width, box.height) / 145
    camera = Intrinsics(1, 1, 2 * np.degrees(np.arctan(0.5 / focal)))
    placed = sample.labels >= Label.COVERED
    chances = read_only(np.array([placed, np.zeros_like(placed), ~placed], float))
    return Sighting(read_only(sample.points - box.centre), chances, camera)


def _anchored(offsets: Array, neutral: Array) -> Array:
    """Without what would only move, tilt or scale the head, which the fits cannot settle."""
    inner = slice(N_JAW, N_LANDMARKS)
    shape = neutral[:N_LANDMARKS] + offsets
    shape *= EYE_SPAN / np.ptp(shape[list(EYE_CORNERS), 0])
    side, wanted = (points[:, 1] + 1j * points[:, 2] for points in (shape, neutral[:N_LANDMARKS]))
    turn = np.vdot(side[inner] - side[inner].mean(), wanted[inner])
    side = (side - side[inner].mean()) * turn / abs(turn) + wanted[inner].mean()
    return np.asarray(np.column_stack([shape[:, 0], side.real, side.imag]) - neutral[:N_LANDMARKS])
