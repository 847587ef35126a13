"""Shapes as morphometrics tools take them: Procrustes coordinates, sizes and mode scores."""

from collections.abc import Sequence

import numpy as np

from ..geometry.pose import as_complex, as_points
from ..geometry.procrustes import procrustes
from ..statistics.pca import Pca
from ..support.arrays import Points
from ..support.errors import require
from ..support.files import cell_name, csv_text

N_ROUNDS = 10


def dumps(specimens: Sequence[tuple[str, Points]]) -> str:
    """A CSV file, with a row for each whole shape.

    Each is centred, scaled to a centroid size of 1, and turned onto the mean (Gower, 1975).
    """
    shapes = np.array([points for _, points in specimens])
    centred = as_complex(shapes - shapes.mean(1, keepdims=True))
    sizes = np.linalg.norm(centred, axis=1, keepdims=True)
    require(sizes.min() > 0, f"the points of {specimens[int(sizes.argmin())][0]} coincide")
    aligned, mean = centred / sizes, as_complex(procrustes(shapes)[0])
    for _ in range(N_ROUNDS):
        aligned = aligned * np.exp(1j * np.angle(aligned.conj() @ mean))[:, None]
        mean = aligned.mean(0)
    flat = as_points(aligned).reshape(len(shapes), -1)
    scores = Pca.fit(flat).project(flat) if np.ptp(flat, axis=0).max() > 1e-9 else flat[:, :0]
    header = ["name", "centroid_size", *(f"{a}{i}" for i in range(shapes.shape[1]) for a in "xy")]
    header += [f"pc{mode + 1}" for mode in range(scores.shape[1])]
    rows = (
        [cell_name(name), *(f"{value:.8g}" for value in values)]
        for (name, _), values in zip(
            specimens, np.hstack([sizes, flat, scores]).tolist(), strict=True
        )
    )
    return csv_text([header, *rows])
