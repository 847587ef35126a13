"""Linear discriminant analysis: the directions that best tell labelled classes apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
lazy from scipy.linalg import eigh

from ..support.arrays import Array
from ..support.errors import require

SHRINKAGE = 0.1


@dataclass(frozen=True, eq=False)
class Lda:
    """`directions` has one row for each discriminant, the best first."""

    mean: Array
    directions: Array

    @classmethod
    def fit(cls, samples: Array, labels: Array, *, shrinkage: float = SHRINKAGE) -> Self:
        """Maximise the scatter between classes over the scatter within them.

        The directions w are the leading solutions of S_b w = λ S_w w (Fisher, 1936; Rao, 1948).
        There is at most one fewer than there are classes.

        Parameters
        ----------
        samples : (n_samples, n_values) float array
        labels : (n_samples,) array
            The class of each sample.
        shrinkage
            From 0 to 1. It pulls S_w towards a sphere, which keeps it invertible when there are
            fewer samples than values.

        Raises
        ------
        FacefitError
            If there is only one class.
        """
        classes, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
        require(len(classes) > 1, "LDA needs at least two classes")
        mean = samples.mean(0)
        centres = np.array([samples[index == k].mean(0) for k in range(len(classes))])
        scatter = samples - centres[index]
        within = scatter.T @ scatter / len(samples)
        sphere = (np.trace(within) / len(within) or 1.0) * np.eye(len(within))
        within = (1 - shrinkage) * within + shrinkage * sphere
        between = (centres - mean).T * counts @ (centres - mean)
        _, directions = eigh(between, within)
        return cls(mean, directions.T[::-1][: len(classes) - 1])

    def project(self, samples: Array) -> Array:
        """The coordinates of samples along the discriminants."""
        return np.asarray((samples - self.mean) @ self.directions.T)
