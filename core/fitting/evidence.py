"""Why a fast level took its step: the same computation again, with its inner values kept."""

import cv2
import numpy as np

from ..geometry.pose import as_complex, as_points
from ..geometry.pyramid import Pyramid
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from .features import GRID, N_CHANNELS, RADIUS, describe
from .level import Predictor
from .network import N_CUES
from .trace import ExpertEvidence, FeatureEvidence
from .views import N_POSE, directions, pose_of

PROBE_REACH = 2.0
"""Experts are probed from up to this many of the level's pixels away."""
_PROBES = np.array([complex(x, y) for y in np.linspace(-1, 1, 5) for x in np.linspace(-1, 1, 5)])
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


def explain(
    shape: ShapeModel, predictor: Predictor, pyramid: Pyramid, state: Array
) -> ExpertEvidence | FeatureEvidence:
    """The evidence for the step that `predictor` takes from `state`."""
    level, pose = predictor.level, pose_of(state)
    landmarks, pixel = level.layout.landmarks, pose.factor / level.layout.size
    origins = pose.apply(shape.instance(state[N_POSE:]))[landmarks]
    canvas, centres = predictor.view.look(pyramid, state)
    grey = canvas.astype(np.uint8)

    if level.layout.triangles is not None:
        features = describe(canvas, centres, predictor.level.layout.softening)
        cells = (-1, GRID, GRID, N_CHANNELS)
        shares = _contributions(shape, predictor, features, state)
        return FeatureEvidence(
            landmarks,
            origins,
            grey,
            centres,
            features.reshape(cells),
            level.mean_features.reshape(cells),
            shares,
        )

    def proposals(offset: complex) -> Array:
        shifted = state.copy()
        shifted[2:N_POSE] += offset.real, offset.imag
        _, inputs = predictor.run(pyramid, shifted)
        moves = inputs[: len(landmarks) * N_CUES].reshape(-1, N_CUES)[:, :2] * level.move_unit
        return as_points(as_complex(origins) + offset + as_complex(moves) * pose.factor)

    offsets, side = _PROBES * PROBE_REACH * pixel, int(2 * RADIUS)
    return ExpertEvidence(
        landmarks,
        origins,
        outlines=as_points(as_complex(origins)[:, None] + _CORNERS * RADIUS * pixel),
        patches=np.array([cv2.getRectSubPix(grey, (side, side), at) for at in centres.tolist()]),
        proposed=proposals(0j),
        probes=as_points(as_complex(origins) + offsets[:, None]),
        votes=np.array([proposals(offset) for offset in offsets]),
    )


def _contributions(shape: ShapeModel, predictor: Predictor, features: Array, state: Array) -> Array:
    """Each region's part of the step, against what it would give if it matched the model's mean."""
    step, inputs = predictor.respond(features, state)
    _, neutral = predictor.respond(predictor.level.mean_features, state)
    basis = directions(shape)
    move = step[: len(basis)] @ basis
    along = predictor.level.network.linearised(inputs)[:, : len(basis)] @ (basis @ move)
    parts = ((inputs - neutral) * along)[: len(features) * N_CUES]
    return np.asarray(parts.reshape(-1, N_CUES).sum(1) / (move @ move + 1e-18))
