"""Training a whole model from samples."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.random import Generator

from ..detection.detector import ModelsDetector
from ..fitting.network import MAX_MODES
from ..geometry.box import Box
from ..geometry.mesh import contour_neighbours, triangulate
from ..geometry.pose import Pose
from ..geometry.procrustes import procrustes
from ..geometry.warp import WarpMesh
from ..model.face68 import is_face68
from ..model.model import Card, Model
from ..model.scheme import Scheme
from ..statistics.shape import ShapeModel
from ..support.arrays import Array
from ..support.errors import require
from ..support.parallel import in_parallel, one_blas_thread
from . import appearance
from .aam_classic_trainer import train_aam_classic
from .asm_classic_trainer import train_asm_classic
from .augment import Variant, clutter, plain, vary
from .cascade_trainer import CascadeTrainer
from .confidence_trainer import finished_fits, train_confidence
from .detection import calibrate, matching_detection, train_detector
from .factorisation import recover_shape_3d
from .plan import LEVELS, Plan
from .samples import Sample
from .variant_set import StartErrors, VariantSet

Progress = Callable[[str, float], None]
"""Takes what is being done and the share of all that is done. It may raise, to cancel."""
MAX_DETECTED = 1000
MAX_PLAIN = 3000
FACE_OVERLAP = 0.25
MAX_RARITY = 3.0
CLUTTER_SHARE = 0.25
CHUNK = 50


def train_model(
    samples: Sequence[Sample],
    scheme: Scheme,
    *,
    name: str = "custom",
    licence: str = "unspecified",
    seed: int = 0,
    effort: float = 1.0,
    progress: Progress = lambda _stage, _done: None,
) -> Model:
    """Train all four fitters. The same samples and seed give the same model on one machine."""
    require(0 < effort <= 100, "the effort must be above 0 and at most 100")
    require(seed >= 0, "the seed must not be negative")
    card = Card(name, licence, len(samples), seed, effort, version("facefit"))
    with one_blas_thread():  # the cores go to whole jobs instead
        training = _Training(samples, scheme, card, progress)
        try:
            return training.run()
        finally:
            training.abandoned.set()


class _Training:
    def __init__(
        self, samples: Sequence[Sample], scheme: Scheme, card: Card, progress: Progress
    ) -> None:
        self.abandoned = threading.Event()
        self._scheme, self._card, self._progress = scheme, card, progress
        self._plan = Plan.of(len(samples), card.effort)
        self._seeds = np.random.SeedSequence(card.seed)
        # In random order, so that the first few are a fair share of them all.
        self._samples = [samples[k] for k in self._rng().permutation(len(samples))]
        self._shapes = np.array([sample.points for sample in self._samples])
        mean, aligned = procrustes(self._shapes)
        require(
            np.ptp(aligned, axis=0).max() > 1e-6,
            "all the shapes are identical, so there is nothing to learn",
        )
        self._triangles = triangulate(mean, scheme.contours)
        # Rare shapes, such as a wide-open mouth or a far turn, are shown more often.
        rough = ShapeModel.fit(self._shapes, max_modes=8)
        rarity = (
            np.square(rough.params_of(self._shapes) / rough.pca.sigmas).mean(1).clip(1, MAX_RARITY)
        )
        self._chances = rarity / rarity.sum()
        self._done = 0.0

    def run(self) -> Model:
        plan = self._plan
        detector, found = self._detect()
        variants = self._variants()
        shape = ShapeModel.fit(
            np.array([variant.points for variant in variants]), max_modes=MAX_MODES
        )
        box_start, box_errors = calibrate(
            shape, [Box.around(p) for p in self._shapes], list(self._shapes)
        )
        detector_start, errors = (
            calibrate(shape, *zip(*found, strict=True)) if found else (box_start, box_errors)
        )
        starts = StartErrors(np.vstack([errors, box_errors[: len(errors) // 2]]))

        aam, asm = (
            CascadeTrainer(shape, starts, self._rng(), shape_free=free) for free in (True, False)
        )
        for index, (size, n_regions) in enumerate(LEVELS, 1):
            varied = VariantSet(shape, variants or self._variants())
            variants = []
            jobs = [partial(t.add_level, varied, size, n_regions, plan.n_steps) for t in (aam, asm)]
            self._together(f"Level {index} of {len(LEVELS)}", 0.04 + 0.0011 * size, *jobs)
            del varied, jobs

        varied = VariantSet(shape, self._variants(CLUTTER_SHARE))
        count = 4 * plan.n_variants
        fits = list(
            in_parallel(
                lambda job: finished_fits(varied, starts, job[0], count, job[1]),
                [(aam, self._rng()), (asm, self._rng())],
            )
        )
        confidence, (asm_classic, aam_classic, colour) = self._together(
            "Confidence and the classic fitters",
            1 - self._done,
            partial(train_confidence, varied, fits, asm, plan.n_confidence_steps, self._rng()),
            partial(self._train_classic, shape, self._rng()),
        )
        mean_shape_3d = recover_shape_3d(self._shapes) if is_face68(self._scheme) else None
        self._progress("Done", 1.0)
        return Model(
            self._card,
            replace(self._scheme, face=detector is None),
            shape,
            colour,
            tuple(aam.levels),
            tuple(asm.levels),
            aam_classic,
            asm_classic,
            confidence,
            detector_start,
            box_start,
            detector,
            mean_shape_3d,
        )

    def _detect(self) -> tuple[Array | None, list[tuple[Box, Array]]]:
        """dlib's face detector if it finds most of the objects; if not, one trained on them."""
        samples = self._samples[: min(MAX_DETECTED, self._plan.n_variants)]

        def search(weights: Array | None) -> list[tuple[Box, Array]]:
            match = partial(
                matching_detection,
                ModelsDetector(weights, Pose()),
                square=weights is not None,
                min_overlap=FACE_OVERLAP,
            )
            matches = in_parallel(lambda sample: match(sample.grey(), sample.points), samples)
            counted = self._counted("Finding the objects", 0.01, matches, len(samples))
            return [(m.box, s.points) for m, s in zip(counted, samples, strict=True) if m]

        if self._scheme.face is not False:
            found = search(None)
            if self._scheme.face or 2 * len(found) > len(samples):
                return None, found
        self._progress("Training a detector", self._done)
        weights = train_detector(samples)
        return weights, search(weights)

    def _variants(self, clutter_share: float = 0.0) -> list[Variant]:
        def make(rng: Generator) -> list[Variant]:
            sources = rng.choice(len(self._samples), CHUNK, p=self._chances).tolist()
            n_empty = round(clutter_share * CHUNK)
            varied = [
                vary(self._samples, k, self._scheme, self._triangles, rng)
                for k in sources[n_empty:]
            ]
            return varied + [clutter(self._samples, rng) for _ in range(n_empty)]

        count = -(-self._plan.n_variants // CHUNK)
        chunks = in_parallel(make, [self._rng() for _ in range(count)])
        return [
            variant
            for chunk in self._counted("Varying the pictures", 0.025, chunks, count)
            for variant in chunk
        ]

    def _train_classic(
        self, shape: ShapeModel, rng: Generator, tick: Callable[[float], None]
    ) -> tuple[Any, ...]:
        scheme, flips = self._scheme, (False, True) if self._scheme.mirror_pairs else (False,)
        chosen = [(sample, flip) for flip in flips for sample in self._samples][:MAX_PLAIN]
        variants = [plain(sample, scheme, mirrored=flip) for sample, flip in chosen]
        neighbours = contour_neighbours(shape.n_points, scheme.contours)
        profiles = train_asm_classic(shape, neighbours, variants)
        levels = train_aam_classic(
            shape, self._triangles, variants, self._plan.n_displacements, rng, tick
        )
        del variants
        mesh = WarpMesh.around(shape.mean, self._triangles, appearance.SIZE)
        pictures = ((s.colour(), s.points) for s in self._samples[: appearance.MAX_PICTURES])
        return profiles, levels, appearance.train_appearance(shape, mesh, pictures)

    def _rng(self) -> Generator:
        return np.random.default_rng(self._seeds.spawn(1)[0])

    def _counted(self, stage: str, share: float, items: Iterator[Any], count: int) -> Iterator[Any]:
        for item in items:
            self._done += share / count
            self._progress(stage, self._done)
            yield item

    def _together(
        self, stage: str, share: float, *jobs: Callable[[Callable[[float], None]], Any]
    ) -> list[Any]:
        """Run jobs side by side. Each takes a function to report its own progress to."""
        shares = [0.0] * len(jobs)

        def tick(job: int, done: float) -> None:
            require(not self.abandoned.is_set(), "training was cancelled")
            shares[job] = done
            self._progress(stage, self._done + share * sum(shares) / len(jobs))

        results = list(in_parallel(lambda job: jobs[job](partial(tick, job)), range(len(jobs))))
        self._done += share
        return results
