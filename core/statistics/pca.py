"""Principal component analysis (Eq. 1): the linear model behind shape, texture and both."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..support.arrays import Array, check_array
from ..support.errors import require

_NOISE = 1e-7
"""A mode with less than this share of the first one's variance is rounding error."""


@dataclass(frozen=True, eq=False)
class Pca:
    """x = mean + b · modes. `modes` is Φᵀ: one orthonormal mode in each row, largest first."""

    mean: Array
    modes: Array
    variances: Array
    total_variance: float

    def __post_init__(self) -> None:
        check_array("the modes", self.modes, self.mean.dtype.type, None, self.mean.size)
        check_array("the variances", self.variances, np.float64, len(self.modes))
        require(self.mean.ndim == 1 and self.mean.dtype.kind == "f", "the mean is not a vector")
        require(
            np.all(self.variances > 0) and self.total_variance > 0, "a variance is not positive"
        )

    @classmethod
    def fit(cls, samples: Array, *, share: float = 1.0, max_modes: int | None = None) -> Self:
        """Find the eigenvectors of the samples' covariance: C Φ = Φ Λ (Eq. 1).

        Parameters
        ----------
        samples : (n_samples, n_values) float array
            One sample in each row. The modes have the same precision.
        share
            Keep the fewest modes that hold this share of the variance...
        max_modes
            ...but no more than this many.

        Raises
        ------
        FacefitError
            If all the samples are the same.
        """
        mean = samples.mean(0)
        centred = samples - mean
        return cls.of_factor(mean, centred, len(samples) - 1, share=share, max_modes=max_modes)

    @classmethod
    def of_factor(
        cls,
        mean: Array,
        centred: Array,
        divisor: int = 1,
        *,
        share: float = 1.0,
        max_modes: int | None = None,
    ) -> Self:
        """The modes of the covariance C = centredᵀ · centred / divisor."""
        # With fewer samples than values, the small Gram matrix has the same eigenvalues as C.
        wide = centred.shape[0] < centred.shape[1]
        scatter = centred @ centred.T if wide else centred.T @ centred
        values, vectors = np.linalg.eigh(scatter.astype(np.float64))
        values, vectors = values[::-1], vectors[:, ::-1]
        require(values[0] > 1e-16, "the pictures or shapes do not vary at all")
        n_modes = min(_count_for(values / values.sum(), share), (values > _NOISE * values[0]).sum())
        modes = vectors[:, :n_modes][:, :max_modes].T.astype(centred.dtype)
        if wide:
            modes = modes @ centred
            modes /= np.linalg.norm(modes, axis=1, keepdims=True)
        modes *= np.sign(modes[np.arange(len(modes)), np.abs(modes).argmax(1)])[:, None]
        variances = values / divisor
        return cls(
            mean,
            np.ascontiguousarray(modes),
            variances[: len(modes)].copy(),
            float(variances.sum()),
        )

    @property
    def n_modes(self) -> int:
        """How many modes are kept."""
        return len(self.modes)

    @property
    def sigmas(self) -> Array:
        """The standard deviation along each mode."""
        return np.sqrt(self.variances)

    def n_modes_for(self, share: float) -> int:
        """The fewest modes that hold `share` of the variance, or all if they hold less."""
        return _count_for(self.variances / self.total_variance, share)

    def truncated(self, n_modes: int) -> Self:
        """The same model with only its first modes."""
        return replace(self, modes=self.modes[:n_modes], variances=self.variances[:n_modes])

    def project(self, values: Array) -> Array:
        """b = Φᵀ(x - mean), for one vector or a stack of them."""
        return np.asarray((values - self.mean).astype(self.modes.dtype, copy=False) @ self.modes.T)

    def instance(self, params: Array) -> Array:
        """x = mean + Φb. Parameters left off the end count as zero."""
        params = np.asarray(params, self.modes.dtype)
        return np.asarray(self.mean + params @ self.modes[: params.shape[-1]])


def _count_for(shares: Array, share: float) -> int:
    return min(int(np.searchsorted(np.cumsum(shares), share - 1e-12)) + 1, len(shares))
