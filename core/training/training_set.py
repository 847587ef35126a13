"""The samples of one training: completed, sorted into views, and drawn as variants."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..fitting.network import MAX_MODES
from ..geometry.mesh import triangulate
from ..geometry.procrustes import procrustes
from ..model.face68 import is_face68
from ..model.scheme import Scheme
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from ..support.errors import require
from .augment import Variant, clutter, varied_shape, vary
from .completion import completed, completed_faces
from .samples import MAX_SIZE, Label, Sample

TURNED = 30.0
"""A face is turned far if its yaw exceeds this many degrees and some of its points are hidden."""
MIN_TURNED = 100
"""With fewer such faces, or fewer others, all are treated alike."""
MAX_FRONTAL = 2000
MAX_RARITY = 3.0
SMALLEST = 60
"""Objects of fewer pixels than this are all drawn as often."""
MAX_SHAPES = 8000


class TrainingSet:
    """`samples` are in random order, so that the first few are a fair share of them all.

    `frontal` are the sharpest of those that are not turned far. The textures and the classic
    fitters, which cannot turn, learn from these alone.
    """

    def __init__(
        self, samples: Sequence[Sample], scheme: Scheme, rng: Generator, bending: float = 0.0
    ) -> None:
        self.scheme, self._bending = scheme, bending
        shuffled = [samples[k] for k in rng.permutation(len(samples))]
        self.samples = completed_faces(shuffled) if is_face68(scheme) else completed(shuffled)
        turned = np.array(
            [abs(s.yaw) > TURNED and Label.TURNED_AWAY in s.labels for s in self.samples]
        )
        self.has_views = min(turned.sum(), (~turned).sum()) >= MIN_TURNED
        sizes = np.array([sample.size for sample in self.samples])
        self._sizes = sizes.clip(SMALLEST, MAX_SIZE) / MAX_SIZE
        facing = np.flatnonzero(~(turned & self.has_views))
        self._frontal = np.sort(facing[np.argsort(-sizes[facing], kind="stable")[:MAX_FRONTAL]])
        self.frontal = [self.samples[k] for k in self._frontal]

        shapes = np.array([sample.points for sample in self.samples])
        mean, aligned = procrustes(shapes[self._frontal])
        require(
            np.ptp(aligned, axis=0).max() > 1e-6 or len(samples) == 1,
            "all the shapes are identical, so there is nothing to learn",
        )
        self.triangles = triangulate(mean, scheme.contours)
        # Rare shapes, such as a wide-open mouth or a far turn, are shown more often.
        self._rarity = np.ones(1)
        if len(samples) > 1:
            rough = ShapeModel.fit(shapes[:MAX_SHAPES], max_modes=8)
            self._rarity = (
                np.square(rough.params_of(shapes) / rough.spreads).mean(1).clip(1, MAX_RARITY)
            )

    def draw(self, count: int, sharpness: float, rng: Generator, n_empty: int = 0) -> list[Variant]:
        """Variants, of which `n_empty` show no object. `LevelPlan` describes `sharpness`."""
        chances = self._rarity * self._sizes**sharpness
        sources = rng.choice(len(chances), count - n_empty, p=chances / chances.sum())
        varied = [
            vary(self.samples, k, self.scheme, self.triangles, rng, self._bending)
            for k in sources.tolist()
        ]
        return varied + [clutter(self.samples, rng) for _ in range(n_empty)]

    def shape_model(self, count: int, rng: Generator) -> ShapeModel:
        """Learn the shapes of variants, since those have other proportions and closed lids too."""

        def shapes(among: Array) -> Array:
            chances = self._rarity[among] / self._rarity[among].sum()
            sources = rng.choice(among, min(count, MAX_SHAPES), p=chances).tolist()
            return np.array(
                [varied_shape(self.samples[k], self.scheme, rng, self._bending) for k in sources]
            )

        every = shapes(np.arange(len(self.samples)))
        if not self.has_views:
            return ShapeModel.fit(every, max_modes=MAX_MODES)
        frontal = shapes(self._frontal)
        return ShapeModel.fit_views(frontal, np.vstack([frontal, every]), max_modes=MAX_MODES)
