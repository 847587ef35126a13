"""Training a whole model from samples."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.random import Generator

from ..detection.detector import Detection, Detector
from ..detection.search import HogSearch
from ..fitting.cascade import Cascade
from ..fitting.iris import IrisNetwork
from ..fitting.views import N_POSE
from ..geometry.box import Box
from ..geometry.mesh import along_contours, contour_neighbours
from ..geometry.pose import Pose
from ..geometry.warp import WarpMesh
from ..model.face68 import is_face68
from ..model.model import Card, Model, SideView
from ..model.scheme import Scheme
from ..statistics.head import HeadCalibration
from ..support.arrays import Array
from ..support.errors import require
from ..support.parallel import in_parallel, one_blas_thread
from . import appearance
from .aam_classic_trainer import train_aam_classic
from .asm_classic_trainer import train_asm_classic
from .augment import plain
from .cascade_trainer import CascadeTrainer
from .confidence_trainer import finished_fits, misshapen_fits, train_confidence
from .detection import (
    PROFILE,
    calibrate,
    matching_detection,
    start_errors,
    train_detector,
    train_side_view,
)
from .head_trainer import calibrate_head, with_eyes_ahead
from .iris_trainer import train_irises
from .plan import LEVELS, MANY, Plan
from .registration import registered
from .samples import Sample
from .training_set import MIN_TURNED, TURNED, TrainingSet
from .variant_set import StartErrors, VariantSet

Progress = Callable[[str, float], None]
"""Is called with what is being done and the share that is done. It may raise, to cancel."""
MAX_DETECTED = 1000
MAX_PLAIN = 3000
FACE_OVERLAP = 0.25
N_COARSE_LEVELS = 3
CONFIDENCE_SHARPNESS = 0.5
CLUTTER_SHARE = 0.25
CHUNK = 50
N_DRAFTED = 4


def train_model(
    samples: Sequence[Sample],
    scheme: Scheme,
    *,
    name: str = "custom",
    licence: str = "unspecified",
    seed: int = 0,
    effort: float = 1.0,
    is_draft: bool = False,
    progress: Progress = lambda _stage, _done: None,
) -> Model:
    """Train all four fitters. The same samples and seed give the same model on one machine.

    Of a draft, only `aam`, the confidence and the detector are of any use.
    """
    require(0 < effort <= 100, "the effort must be above 0 and at most 100")
    require(seed >= 0, "the seed must not be negative")
    card = Card(name, licence, len(samples), seed, effort, version("facefit"))
    with one_blas_thread():  # the cores go to whole jobs instead
        training = _Training(samples, scheme, card, is_draft, progress)
        try:
            return training.run()
        finally:
            training.abandoned.set()


class _Training:
    def __init__(
        self,
        samples: Sequence[Sample],
        scheme: Scheme,
        card: Card,
        is_draft: bool,
        progress: Progress,
    ) -> None:
        self.abandoned = threading.Event()
        self._card, self._progress, self._done = card, progress, 0.0
        self._is_draft, self._is_small = is_draft, len(samples) < MANY
        self._plan = Plan.of(len(samples), card.effort, is_draft=is_draft)
        self._seeds = np.random.SeedSequence(card.seed)
        progress("Completing the shapes", 0.0)
        self._set = TrainingSet(samples, scheme, self._rng(), self._plan.bending)
        self._shape = self._set.shape_model(self._plan.n_variants, self._rng())

    def run(self) -> Model:
        plan, shape, frontal = self._plan, self._shape, self._set.frontal
        side_views = self._train_side_views()
        detector, detector_start, errors = self._calibrate_detector(side_views)
        shapes = [sample.points for sample in frontal]
        box_start, box_errors = calibrate(shape, [Box.around(points) for points in shapes], shapes)
        starts = StartErrors(np.vstack([errors, box_errors[: len(errors) // 2 or None]]))
        aam, asm = (
            CascadeTrainer(shape, starts, self._rng(), shape_free=free) for free in (True, False)
        )
        lean = self._train_cascades(aam, asm)

        varied = self._variants(CONFIDENCE_SHARPNESS, CLUTTER_SHARE)
        fits = list(
            in_parallel(
                lambda job: finished_fits(varied, starts, job[0], 4 * plan.n_variants, job[1]),
                [(aam, self._rng()), (asm, self._rng())],
            )
        )
        if self._is_small:
            fits.append(misshapen_fits(varied, aam, 4 * plan.n_variants, self._rng()))
        confidence, (asm_classic, aam_classic, colour), (head, irises) = self._together(
            "Confidence and the classic fitters",
            1 - self._done,
            partial(
                train_confidence,
                varied,
                fits,
                asm,
                plan.n_confidence_steps,
                self._rng(),
                is_strict=self._is_small,
            ),
            partial(self._train_classic, self._rng()),
            partial(self._train_head, self._rng()),
        )
        for trainer in (aam, asm):
            trainer.lean(lean)
        self._progress("Done", 1.0)
        return Model(
            self._card,
            replace(self._set.scheme, face=detector is None),
            shape,
            colour,
            tuple(aam.levels),
            tuple(asm.levels),
            aam_classic,
            asm_classic,
            confidence,
            detector_start or box_start,
            box_start,
            detector,
            side_views,
            knows_visibility=True,
            portrait=appearance.train_portrait(shape, self._set.scheme, frontal)
            if detector is None
            else None,
            head=head,
            irises=irises,
        )

    def _train_side_views(self) -> tuple[SideView, ...]:
        samples, scheme = self._set.samples, self._set.scheme
        if not self._set.has_views or sum(abs(s.yaw) > PROFILE for s in samples) < MIN_TURNED // 2:
            return ()
        views = (
            train_side_view(samples, self._shape, scheme, side, self._rng()) for side in (1, -1)
        )
        self._progress("Training the profile detectors", self._done)
        return tuple(self._counted("Training the profile detectors", 0.0, views, 2))

    def _calibrate_detector(
        self, side_views: Sequence[SideView]
    ) -> tuple[Array | None, Pose | None, Array]:
        """dlib's face detector if it finds most of the objects; if not, one trained on them.

        Returns it, with the mean shape's pose within its boxes, and the errors of its starts.
        """
        count = min(MAX_DETECTED, self._plan.n_variants)
        frontal, weights, found = self._set.frontal[:count], None, []
        if self._set.scheme.face is not False:
            found = [
                pair for pair in self._search(HogSearch(None, Pose()), frontal) if pair[0].is_strong
            ]
        if not (self._set.scheme.face or 2 * len(found) > len(frontal)):
            self._progress("Training a detector", self._done)
            weights = train_detector(frontal)
            found = self._search(HogSearch(weights, Pose()), frontal, square=True)
        if not found:
            return weights, None, np.empty((0, N_POSE))
        start, errors = calibrate(self._shape, [d.box for d, _ in found], [p for _, p in found])
        if side_views:
            detector = HogSearch(weights, start, side_views)
            turned = [sample for sample in self._set.samples if abs(sample.yaw) > TURNED]
            found = self._search(detector, turned[: count // 2], square=weights is not None)
            misses = start_errors(self._shape, [d.start for d, _ in found], [p for _, p in found])
            errors = np.vstack([errors, misses])
        return weights, start, errors

    def _search(
        self, detector: Detector, samples: Sequence[Sample], *, square: bool = False
    ) -> list[tuple[Detection, Array]]:
        match = partial(matching_detection, detector, square=square, min_overlap=FACE_OVERLAP)
        matches = in_parallel(lambda sample: match(sample.grey(), sample.points), samples)
        counted = self._counted("Finding the objects", 0.01, matches, len(samples))
        return [(found, s.points) for found, s in zip(counted, samples, strict=True) if found]

    def _train_cascades(self, aam: CascadeTrainer, asm: CascadeTrainer) -> float:
        """Train every level. Returns what `registered` took out of the labels."""
        plan, lean = self._plan, 0.0
        for index, level in enumerate(LEVELS):
            if index == N_COARSE_LEVELS and self._set.scheme.mirror_pairs:
                coarse = Cascade(self._shape, asm.levels)
                self._set.samples, lean = registered(self._set.samples, self._shape, coarse)
            effort = level.effort if self._set.has_views else 1
            trainers = [aam] if self._is_draft and index >= N_COARSE_LEVELS else [aam, asm]
            for trainer in trainers:
                trainer.begin_level(level, round(plan.n_steps * effort))
            for done in range(1, plan.n_rounds + 1):
                varied = self._variants(level.sharpness)
                jobs = [partial(t.train, varied, done / plan.n_rounds) for t in trainers]
                share = (0.04 + 0.0011 * level.size) / plan.n_rounds
                self._together(f"Level {index + 1} of {len(LEVELS)}", share, *jobs)
                del varied, jobs
        return lean

    def _variants(self, sharpness: float, clutter_share: float = 0.0) -> VariantSet:
        count = -(-self._plan.n_variants // CHUNK)
        chunks = in_parallel(
            lambda rng: self._set.draw(CHUNK, sharpness, rng, round(clutter_share * CHUNK)),
            [self._rng() for _ in range(count)],
        )
        share = 0.025 / self._plan.n_rounds
        counted = self._counted("Varying the pictures", share, chunks, count)
        return VariantSet(self._shape, [variant for chunk in counted for variant in chunk])

    def _train_classic(self, rng: Generator, tick: Callable[[float], None]) -> tuple[Any, ...]:
        shape, scheme, triangles = self._shape, self._set.scheme, self._set.triangles
        flips = (False, True) if scheme.mirror_pairs else (False,)
        frontal = self._set.frontal
        if self._is_draft:  # just enough to make a model, even of one picture
            variants = self._set.draw(N_DRAFTED, 0.0, rng)
            frontal = [Sample.cut("", v.pyramid.octaves[0], v.points) for v in variants]
        chosen = [(sample, flip) for flip in flips for sample in frontal][:MAX_PLAIN]
        variants = [plain(sample, scheme, mirrored=flip) for sample, flip in chosen]
        neighbours = contour_neighbours(shape.n_points, scheme.contours)
        profiles = train_asm_classic(shape, neighbours, variants)
        levels = train_aam_classic(
            shape, triangles, variants, self._plan.n_displacements, rng, tick
        )
        del variants
        triangles = along_contours(shape.mean, triangles, scheme.contours)
        mesh = WarpMesh.around(shape.mean, triangles, appearance.SIZE)
        return profiles, levels, appearance.train_appearance(shape, mesh, frontal, scheme)

    def _train_head(
        self, rng: Generator, tick: Callable[[float], None]
    ) -> tuple[HeadCalibration | None, tuple[IrisNetwork, ...]]:
        if self._is_draft or not is_face68(self._set.scheme):
            return None, ()
        head = calibrate_head(self._set.samples)
        irises = train_irises(self._shape, self._set.samples, self._card.effort, rng, tick)
        if irises:
            head = with_eyes_ahead(head, self._shape, irises, self._set.frontal)
        return head, irises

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
