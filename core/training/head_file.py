"""Making `models/head.npz` from ICT-FaceKit (Li et al., 2020): `make head`.

It keeps what 68 landmarks can show, and enough vertices to draw a wire head.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ..geometry.mesh import edges_of
from ..model.face68 import EYE_CORNERS, LEFT_EYE, RIGHT_EYE
from ..statistics.head import EYE_SPAN, N_CANDIDATES, N_JAW
from ..support.arrays import Array

N_IDENTITIES = 20
PAIRED = (
    "browDown",
    "browOuterUp",
    "eyeBlink",
    "eyeWide",
    "mouthSmile",
    "mouthFrown",
    "mouthUpperUp",
)
SINGLE = ("browInnerUp", "jawOpen", "mouthPucker", "mouthLeft", "mouthRight")
"""The shapes that move landmarks in a way of their own. The cheeks, nose and lower lip do not."""
CHEEK = 26.0
"""Millimetres from the face's middle at which the cheek's outline can lie at the nearest."""
N_WIRE = 420
NECK = 108.0
"""The wire head ends this many millimetres below ICT-FaceKit's origin."""


def write_head(source: Path, target: Path) -> None:
    """`source` has the arrays that `models/README.md` lists."""
    kit = np.load(source)
    neutral, landmarks = kit["neutral"].astype(float), kit["landmarks"]
    shapes = dict(zip(kit["expression_names"].tolist(), kit["expression"], strict=True))
    shapes["browInnerUp"] = shapes["browInnerUp_L"] + shapes["browInnerUp_R"]
    expressions = {
        f"{name}{side}": shapes[f"{name}_{side[0]}"]
        for name in PAIRED
        for side in ("Left", "Right")
    }
    expressions |= {name: shapes[name] for name in SINGLE}
    wire, triangles = _coarse_mesh(neutral, kit["triangles"], landmarks[N_JAW:])
    kept = np.r_[landmarks, _candidates(neutral, landmarks[:N_JAW]), wire]
    centre = neutral[landmarks].mean(0)
    gain = EYE_SPAN / np.ptp(neutral[landmarks[list(EYE_CORNERS)], 0])
    neutral = (neutral - centre)[kept]
    identities = _identities(kit["identity"][:, kept].astype(float), neutral, len(landmarks))
    modes = np.concatenate([identities, np.array([*expressions.values()])[:, kept]])
    np.savez_compressed(
        target,
        neutral=(gain * neutral).astype(np.float32),
        modes=(gain * modes).astype(np.float16),
        expressions=[*expressions],
        triangles=triangles + len(kept) - len(wire),
        eyeballs=gain
        * (kit["eye_centres"] - centre - neutral[[RIGHT_EYE[::3], LEFT_EYE[::3]]].mean(1)),
    )


def _identities(modes: Array, neutral: Array, n_landmarks: int) -> Array:
    """The modes without shift and size, which no picture shows, and the most visible first."""
    modes = modes - modes[:, :n_landmarks].mean(1, keepdims=True)
    right, left = EYE_CORNERS
    growth = (modes[:, left, 0] - modes[:, right, 0]) / (neutral[left, 0] - neutral[right, 0])
    modes -= growth[:, None, None] * neutral
    mixtures = np.linalg.svd(modes[:, :n_landmarks].reshape(len(modes), -1)).U[:, :N_IDENTITIES]
    return np.asarray(np.tensordot(mixtures.T, modes, 1))


def _candidates(neutral: Array, jaw: Array) -> Array:
    """For each jaw landmark, the foremost vertices at its height, from it towards the middle."""
    found = []
    for x, y, z in neutral[jaw]:
        for share in np.sqrt(np.linspace(0, 1, N_CANDIDATES + 1))[1:] ** 3:
            across = x + share * (np.sign(x) * min(CHEEK, abs(x) / 2) - x)
            misses = np.hypot(neutral[:, 0] - across, neutral[:, 1] - y)
            found.append((misses + 100 * (neutral[:, 2] > z + 1)).argmin())
    return np.array(found)


def _coarse_mesh(neutral: Array, triangles: Array, seeds: Array) -> tuple[Array, Array]:
    """Vertices spread over the surface, closest on the face, and triangles that index them.

    Each vertex claims the surface that is nearest to it. Where three claims meet is a triangle.
    """
    triangles = triangles[(neutral[triangles, 1] < NECK).all(1)]
    edges = edges_of(triangles)
    lengths = np.linalg.norm(neutral[edges[:, 0]] - neutral[edges[:, 1]], axis=1)
    lengths /= np.interp(neutral[edges[:, 0], 2], (-110, -40), (1, 1.7))
    graph, chosen = coo_array((lengths, edges.T), (len(neutral),) * 2).tocsr(), seeds.tolist()
    while True:
        distances, _, owners = dijkstra(
            graph, directed=False, indices=chosen, min_only=True, return_predecessors=True
        )
        if len(chosen) == N_WIRE:
            break
        chosen.append(np.nan_to_num(distances, posinf=0).argmax())
    claims = owners[triangles]
    claims = claims[(claims != np.roll(claims, 1, axis=1)).all(1)]
    vertices, indices = np.unique(claims, return_inverse=True)
    return vertices, indices.reshape(-1, 3)


if __name__ == "__main__":
    write_head(*map(Path, sys.argv[1:]))
