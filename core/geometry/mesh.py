"""Triangles over a shape, and the contours that bound them."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

import cv2
import numpy as np
lazy from scipy.spatial import Delaunay  # slow to import, and only training needs it

from ..support.arrays import Array, Points

Contour = tuple[int, ...]
OUTLINE_SHARE = 0.8
"""A contour is the object's outline if it encloses this share of all the points."""
GAP = 3.0
"""An inferred contour breaks where a step is this many times longer than the steps beside it."""


def delaunay(points: Points) -> Array:
    """The Delaunay triangles of `points`, as `(n_triangles, 3)` indices."""
    return np.asarray(Delaunay(points).simplices, np.int64)


def triangulate(shape: Points, contours: Sequence[Contour]) -> Array:
    """Mesh a shape. Where a contour outlines it, as on a hand, no triangle spans the background."""
    triangles = delaunay(shape)
    for contour in sorted(contours, key=len, reverse=True):
        outline = shape[list(contour)].astype(np.float32)
        if len(contour) > 3 and _inside(outline, shape).mean() >= OUTLINE_SHARE:
            kept = triangles[_inside(outline, shape[triangles].mean(1))]
            if len(np.unique(kept)) == len(shape):
                return np.asarray(kept)
    return triangles


def along_contours(shape: Points, triangles: Array, contours: Sequence[Contour]) -> Array:
    """The mesh with its edges flipped until the contours run along them (Sloan, 1993).

    No triangle then lies partly on a lip and partly in the mouth.
    """
    mesh = {frozenset(triangle) for triangle in triangles.tolist()}

    def side(a: int, b: int, point: int) -> float:
        (x1, y1), (x2, y2) = shape[b] - shape[a], shape[point] - shape[a]
        return float(x1 * y2 - y1 * x2)

    def cross(a: int, b: int, c: int, d: int) -> bool:
        return side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0

    for a, b in (pair for contour in contours for pair in pairwise(contour)):
        if any(triangle >= {a, b} for triangle in mesh):
            continue
        edges = sorted({edge for triangle in mesh for edge in combinations(sorted(triangle), 2)})
        crossing = deque(edge for edge in edges if cross(a, b, *edge))
        for _ in range(len(crossing) ** 2):
            if not crossing:
                break
            c, d = edge = crossing.popleft()
            tips = sorted(min(triangle - {c, d}) for triangle in mesh if triangle >= {c, d})
            if len(tips) == 2 and cross(c, d, *tips):
                mesh -= {frozenset((c, d, tip)) for tip in tips}
                mesh |= {frozenset((*tips, end)) for end in edge}
                edge = tips[0], tips[1]
            if cross(a, b, *edge):
                crossing.append(edge)
    return np.array(sorted(map(sorted, mesh)), np.int64)


def _inside(outline: Points, points: Points) -> Array:
    return np.array([cv2.pointPolygonTest(outline, at, True) > -1e-6 for at in points.tolist()])


def edges_of(triangles: Array) -> Array:
    """Each side of a mesh once, as `(n_edges, 2)` indices."""
    ends = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    count = triangles.max(initial=0) + 1
    return np.column_stack(np.divmod(np.unique(ends[:, 0] * count + ends[:, 1]), count))


def chain(edges: Iterable[tuple[int, int]]) -> tuple[Contour, ...]:
    """Join edges end to end into as few contours as a walk along them finds."""
    neighbours: dict[int, set[int]] = {}
    for a, b in edges:
        if a != b:
            neighbours.setdefault(a, set()).add(b)
            neighbours.setdefault(b, set()).add(a)
    contours = []
    for start in sorted(neighbours, key=lambda point: (len(neighbours[point]) % 2 == 0, point)):
        while neighbours[start]:
            walk = [start]
            while neighbours[walk[-1]]:
                walk.append(min(neighbours[walk[-1]]))
                neighbours[walk[-2]].remove(walk[-1])
                neighbours[walk[-1]].remove(walk[-2])
            contours.append(tuple(walk))
    return tuple(contours)


def infer_contours(shape: Points) -> tuple[Contour, ...]:
    """Guess contours from the order of the points: people annotate along a line, then jump."""
    steps = np.linalg.norm(np.diff(shape, axis=0), axis=1)
    beside = np.pad(steps, 1, mode="reflect")
    breaks = np.flatnonzero(steps > GAP * (beside[:-2] + beside[2:]) / 2) + 1
    contours = []
    for first, end in pairwise([0, *breaks.tolist(), len(shape)]):
        if end - first > 1:
            gap = np.linalg.norm(shape[first] - shape[end - 1])
            closed = end - first > 3 and gap < 1.3 * np.median(steps[first : end - 1])
            contours.append((*range(first, end), *([first] if closed else [])))
    return tuple(contours)


def contour_neighbours(n_points: int, contours: Sequence[Contour]) -> Array:
    """`(n_points, 2)`: the point before and after each. A missing one is the point itself."""
    neighbours = np.repeat(np.arange(n_points)[:, None], 2, 1)
    for contour in contours:
        for before, after in pairwise(contour):
            neighbours[after, 0], neighbours[before, 1] = before, after
    return neighbours


def spread(shape: Points, count: int) -> Array:
    """The indices of `count` points that cover a shape evenly, in order."""
    chosen = [int(np.linalg.norm(shape, axis=1).argmin())]
    distances = np.full(len(shape), np.inf)
    while len(chosen) < min(count, len(shape)):
        distances = np.minimum(distances, np.linalg.norm(shape - shape[chosen[-1]], axis=1))
        distances[chosen] = -1
        chosen.append(int(distances.argmax()))
    return np.sort(chosen).astype(np.int64)
