"""Gauss-Newton for a 3D linear shape model under a pinhole camera.

It minimises Σ |wᵢ (project(R Xᵢ + t) − xᵢ)|² + (p − p₀)ᵀ P (p − p₀), where X = neutral + p · modes
and some of p may not be negative. Positions are in units of the focal length, from the axis.
Loops stand where array expressions would do, since those take numba seconds to compile.
"""

import math

import numpy as np

from ..statistics.head import N_CANDIDATES, N_JAW, N_LANDMARKS
from ..support.arrays import Array, Points
from ..support.kernels import kernel, subroutine
from ..support.lanes import load, store, total, zeros

N_RIGID = 6
LANES = 16
N_ROWS = 2 * N_LANDMARKS
MAX_ROUNDS, MAX_PIVOTS = 8, 5
SETTLED = 0.01
"""Solving ends once a step turns the head by less than this many radians."""
OUTLIER = 2.0
"""A landmark that is more deviations away than this counts for less (Huber)."""


@subroutine
def _equations(n_unknowns: int) -> Array:
    """Zeros for a symmetric matrix, with the right-hand side as its next column, in whole lanes."""
    return np.zeros((n_unknowns, (n_unknowns // LANES + 1) * LANES), np.float32)


@subroutine
def _solve(equations: Array, free: Array) -> Array:
    """x that meets the equations that are `free`, and is 0 elsewhere, by Gaussian elimination."""
    (n, width), rows, x = equations.shape, equations.copy(), np.zeros(len(equations))
    for i in range(n):
        if free[i]:
            x[i] = 1 / max(rows[i, i], 1e-30)
            for j in range(i + 1, n):
                share = rows[i, j] * x[i]
                for at in range(j // LANES * LANES, width, LANES):
                    taken = load(rows, i * width + at, LANES) * share
                    store(rows, j * width + at, load(rows, j * width + at, LANES) - taken)
    for i in range(n - 1, -1, -1):
        if free[i]:
            x[i] *= _residual(rows, i, x, i + 1)
    return x


@subroutine
def _residual(equations: Array, row: int, x: Array, first: int) -> float:
    """The right-hand side of one equation, less its terms from the `first` on."""
    residual = float(equations[row, len(x)])
    for k in range(len(x) - 1, first - 1, -1):
        residual -= equations[row, k] * x[k]
    return residual


@subroutine
def _solve_bounded(equations: Array, free: Array, first_bounded: int) -> Array:
    """Solve with x ≥ 0 from `first_bounded` on. `free`, a guess at where x > 0, is updated."""
    for _ in range(MAX_PIVOTS):
        x, changed = _solve(equations, free), False
        for i in range(first_bounded, len(x)):
            wanted = (x[i] if free[i] else _residual(equations, i, x, 0)) > 0
            changed, free[i] = changed or wanted != free[i], wanted
        if not changed:
            break
    for i in range(first_bounded, len(x)):
        x[i] = max(x[i], 0)
    return x


@subroutine
def _turned(rotation: Array, x: float, y: float, z: float) -> Array:
    """`rotation`, followed by a turn about the vector (x, y, z) by its length (Rodrigues)."""
    angle = math.sqrt(x * x + y * y + z * z) + 1e-12
    x, y, z, sine, cosine = x / angle, y / angle, z / angle, math.sin(angle), math.cos(angle)
    turned = np.empty((3, 3))
    for column in range(3):
        a, b, c = rotation[0, column], rotation[1, column], rotation[2, column]
        along = (x * a + y * b + z * c) * (1 - cosine)
        turned[0, column] = a * cosine + (y * c - z * b) * sine + x * along
        turned[1, column] = b * cosine + (z * a - x * c) * sine + y * along
        turned[2, column] = c * cosine + (x * b - y * a) * sine + z * along
    return turned


@subroutine
def _normalise(vector: Array) -> float:
    """Scale the first three numbers to a length of 1, and give the length that they had."""
    length = math.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2) + 1e-30
    for i in range(3):
        vector[i] /= length
    return length


@subroutine
def _first_pose(neutral: Array, seen: Points) -> tuple[Array, Array]:
    """The rotation nearest to the best affine camera, for the landmarks within the face."""
    for_x, for_y = _equations(4), _equations(4)
    for k in range(N_JAW // 2, N_LANDMARKS):
        if k == N_JAW // 2 or k >= N_JAW:
            point = (neutral[k, 0], neutral[k, 1], neutral[k, 2], np.float32(1))
            for i in range(4):
                for_x[i, 4] += point[i] * seen[k, 0]
                for_y[i, 4] += point[i] * seen[k, 1]
                for j in range(4):
                    for_x[i, j] = for_y[i, j] = for_x[i, j] + point[i] * point[j]
    every = np.ones(4, np.bool_)
    across, down = _solve(for_x, every), _solve(for_y, every)
    a, b, r = _normalise(across), _normalise(down), np.empty((3, 3))
    for i in range(3):  # their sum and their difference are at right angles
        across[i], down[i] = across[i] + down[i], across[i] - down[i]
    _normalise(across)
    _normalise(down)
    for i in range(3):
        r[0, i], r[1, i] = (across[i] + down[i]) * 0.5**0.5, (across[i] - down[i]) * 0.5**0.5
    for i in range(3):
        r[2, i] = r[0, (i + 1) % 3] * r[1, (i + 2) % 3] - r[0, (i + 2) % 3] * r[1, (i + 1) % 3]
    # That is the turn as seen along the ray to the face, which is not the camera's axis.
    x, y, depth = across[3], down[3], 2 / (a + b)
    return _turned(r, -math.atan(y), math.atan(x), 0.0), np.array([x * depth, y * depth, depth])


@subroutine
def _outline_vertex(neutral: Array, landmark: int, rotation: Array, position: Array) -> int:
    """The vertex that a jaw landmark stands for: the outermost of its candidates, as seen."""
    toward_x = toward_z = 0.0
    for axis in range(3):
        toward_x += rotation[axis, 0] * position[axis]
        toward_z += rotation[axis, 2] * position[axis]
    side, best, furthest = np.sign(neutral[landmark, 0]), landmark, -np.inf
    if side * toward_x <= 0:  # the near side
        return landmark
    for candidate in range(-1, N_CANDIDATES):
        vertex = landmark if candidate < 0 else N_LANDMARKS + landmark * N_CANDIDATES + candidate
        out = side * (neutral[vertex, 0] * toward_z - neutral[vertex, 2] * toward_x)
        if out > furthest:
            best, furthest = vertex, out
    return best


@subroutine
def _landmarks(
    neutral: Array, modes: Array, rotation: Array, position: Array, params: Array
) -> tuple[Array, Array]:
    """The vertex that each landmark stands for in this pose, and its X."""
    vertices, shape = np.empty(N_LANDMARKS, np.int32), np.empty((N_LANDMARKS, 3))
    for k in range(N_LANDMARKS):
        v = vertices[k] = _outline_vertex(neutral, k, rotation, position) if k < N_JAW else k
        shape[k, 0], shape[k, 1], shape[k, 2] = neutral[v, 0], neutral[v, 1], neutral[v, 2]
    for i in range(len(params)):
        for k in range(N_LANDMARKS if params[i] else 0):
            for axis in range(3):
                shape[k, axis] += params[i] * modes[vertices[k], axis, i]
    return vertices, shape


@subroutine
def _linearise(
    vertices: Array,
    shape: Array,
    modes: Array,
    seen: Points,
    gauges: Array,
    rotation: Array,
    position: Array,
    system: Array,
) -> None:
    """Fill `system` with the Jacobian's columns, and then the misses."""
    r, n = rotation, modes.shape[2]
    for k in range(N_LANDMARKS):
        own, a, b, c = modes[vertices[k]], shape[k, 0], shape[k, 1], shape[k, 2]
        x = r[0, 0] * a + r[0, 1] * b + r[0, 2] * c
        y = r[1, 0] * a + r[1, 1] * b + r[1, 2] * c
        z = r[2, 0] * a + r[2, 1] * b + r[2, 2] * c
        near = 1 / (z + position[2])
        u, v = (x + position[0]) * near, (y + position[1]) * near
        for side in range(2):
            gu, gv = gauges[k, side, 0], gauges[k, side, 1]
            miss = gu * (seen[k, 0] - u) + gv * (seen[k, 1] - v)
            weight = math.sqrt(OUTLIER / abs(miss)) if abs(miss) > OUTLIER else 1.0
            gx, gy, row = weight * near * gu, weight * near * gv, 2 * k + side
            gz = -(gx * u + gy * v)
            system[0, row], system[1, row] = y * gz - z * gy, z * gx - x * gz
            system[2, row], system[3, row] = x * gy - y * gx, gx
            system[4, row], system[5, row] = gy, gz
            ga = np.float32(gx * r[0, 0] + gy * r[1, 0] + gz * r[2, 0])
            gb = np.float32(gx * r[0, 1] + gy * r[1, 1] + gz * r[2, 1])
            gc = np.float32(gx * r[0, 2] + gy * r[1, 2] + gz * r[2, 2])
            for i in range(n):
                system[N_RIGID + i, row] = ga * own[0, i] + gb * own[1, i] + gc * own[2, i]
            system[N_RIGID + n, row] = weight * miss


@subroutine
def _normal_equations(system: Array, params: Array, prior: Array, prior_pull: Array) -> Array:
    """The normal equations, whose unknowns are the step of the pose and then the parameters."""
    n = len(system) - 1
    equations = _equations(n)
    for i in range(n):
        for j in range(i, n + 1):
            sums = zeros(8)
            for row in range(0, N_ROWS, 8):
                sums += load(system, i * N_ROWS + row, 8) * load(system, j * N_ROWS + row, 8)
            equations[i, j] = total(sums)
        for j in range(i):
            equations[i, j] = equations[j, i]
    for i in range(n):
        side = float(equations[i, n])
        for j in range(len(params)):
            side += equations[i, N_RIGID + j] * params[j]
        equations[i, n] = side
        equations[i, i] *= 1 + 1e-6
    for i in range(len(params)):
        equations[N_RIGID + i, n] += prior_pull[i]
        for j in range(len(params)):
            equations[N_RIGID + i, N_RIGID + j] += prior[i, j]
    return equations


@subroutine
def _gauges(seen: Points, neighbours: Array, precisions: Array, depth: float) -> Array:
    """For each landmark, the vectors that measure a miss across its contour and along it."""
    gauges = np.empty((N_LANDMARKS, 2, 2))
    for k in range(N_LANDMARKS):
        x = seen[neighbours[k, 1], 0] - seen[neighbours[k, 0], 0] + 1e-12
        y = seen[neighbours[k, 1], 1] - seen[neighbours[k, 0], 1]
        gain = depth / math.sqrt(x * x + y * y)
        across, along = precisions[k, 0] * gain, precisions[k, 1] * gain
        gauges[k, 0, 0], gauges[k, 0, 1] = -y * across, x * across
        gauges[k, 1, 0], gauges[k, 1, 1] = x * along, y * along
    return gauges


@kernel
def solve_head(
    neutral: Array,
    modes: Array,
    seen: Points,
    neighbours: Array,
    precisions: Array,
    prior: Array,
    prior_pull: Array,
    n_unbounded: int,
) -> tuple[Array, Array, Array, Array, Array]:
    """Fit from nothing, so that the result depends on no earlier call.

    Parameters
    ----------
    neutral : (N_FITTED, 3) float32 array
    modes : (N_FITTED, 3, n) float32 array
    seen : (68, 2) float array
    neighbours : (68, 2) int array
        See `contour_neighbours`.
    precisions : (68, 2) float array
        One over each landmark's deviation in millimetres, across its contour and along it.
    prior, prior_pull : (n, n) and (n,) float arrays
        P and P p₀.
    n_unbounded
        The parameters from this one on may not be negative.

    Returns
    -------
    R, t, p, the `(68, 3)` landmarks in the head's own axes, and the last normal matrix.
    """
    n = N_RIGID + len(prior)
    (rotation, position), params = _first_pose(neutral, seen), np.zeros(len(prior))
    system = np.empty((n + 1, N_ROWS), np.float32)
    gauges, free = _gauges(seen, neighbours, precisions, position[2]), np.ones(n, np.bool_)
    for done in range(MAX_ROUNDS):
        vertices, shape = _landmarks(neutral, modes, rotation, position, params)
        _linearise(vertices, shape, modes, seen, gauges, rotation, position, system)
        equations = _normal_equations(system, params, prior, prior_pull)
        x = _solve_bounded(equations, free, N_RIGID + n_unbounded)
        rotation, params = _turned(rotation, x[0], x[1], x[2]), x[N_RIGID:]
        for i in range(3):
            position[i] += x[3 + i]
        if done and max(abs(x[0]), abs(x[1]), abs(x[2]), abs(x[5]) / position[2]) < SETTLED:
            break
    shape = _landmarks(neutral, modes, rotation, position, params)[1]
    return rotation, position, params, shape, equations[:, :n]
