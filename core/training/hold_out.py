"""Measuring and calibrating a new model on whole groups of pictures that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..datasets.dataset import Dataset
from ..datasets.groups import groups_of
from ..fitting.methods import DEFAULT_METHOD, Method
from ..model.model import Model
from ..model.scheme import Scheme
from ..support.errors import require
from ..support.monitor import Monitor
from .calibration import calibrate_confidence, outcomes_of
from .completion import completed
from .evaluation import Evaluation, evaluate
from .loading import MIN_PICTURES, Loaded
from .plan import MANY
from .trainer import train_model

N_TRIALS = 3
TRIAL_EFFORT, TRIAL_COST = 0.3, 0.2
"""A trial model's effort, and about the time that it takes, each beside the real model's."""
SPARED_SHARE, MIN_SPARED = 0.02, 100


@dataclass(frozen=True)
class HoldOut:
    """Which pictures each model goes without."""

    spared: set[Path]
    """The pictures that the real model is not trained on."""
    folds: list[set[Path]]
    """The pictures that each trial model is not trained on."""
    words: str

    @classmethod
    def plan(cls, pictures: Sequence[Path], share: float | None) -> Self:
        """`run_training` describes the default."""
        groups, count = groups_of(pictures), len(set(pictures))
        if share == 0 or (share is None and count < 2):
            return cls(set(), [], "")
        n_groups = len(groups.members)
        way = (
            f"{n_groups} groups by {groups.way}" if groups.are_told else f"{n_groups} {groups.way}"
        )
        caveat = (
            "" if groups.are_told else ". No groups could be told, so a new individual may do worse"
        )
        if share is None and len(pictures) < MANY:
            folds = [groups.pictures(names) for names in groups.folds(N_TRIALS)]
            words = f"each picture, by a trial model that went without its group ({way})"
            return cls(set(), folds, words + caveat)
        wanted = share or max(SPARED_SHARE, min(MIN_SPARED / count, 0.1))
        require(
            wanted * count >= 1 - 1e-9 and n_groups > 1,
            f"--hold-out {wanted:g} would keep no picture out of so small a set",
        )
        spared = groups.pictures(names := groups.held_out(wanted))
        words = f"{len(spared)} pictures that it was not trained on ({len(names)} of {way})"
        if share is None and len(spared) > 3 * wanted * count:  # too many to spare unasked
            return cls(set(), [spared], words.replace("it was", "a trial model was"))
        n_left = sum(picture not in spared for picture in pictures)
        require(
            n_left >= MIN_PICTURES,
            f"--hold-out leaves {n_left} pictures, and training needs {MIN_PICTURES}",
        )
        return cls(spared, [], words + caveat)

    def train(
        self,
        dataset: Dataset,
        loaded: Loaded,
        scheme: Scheme,
        options: dict[str, Any],
        monitor: Monitor,
    ) -> tuple[Model, Evaluation | None]:
        """The real model, and the fits to the held-out pictures. `options` are `train_model`'s."""
        rng, evaluations, outcomes = np.random.default_rng(0), [], []
        whole = completed(loaded.samples) if self.folds or self.spared else []
        fingerprints = np.array(loaded.fingerprints, np.uint64)
        trial = options | {"effort": options["effort"] * TRIAL_EFFORT, "is_draft": True}
        for number, held in enumerate([*self.folds, self.spared]):
            is_trial = number < len(self.folds)
            is_held = np.array([picture in held for picture in loaded.pictures])
            kept = list(compress(loaded.samples, ~is_held))
            progress = partial(self._advance, monitor, number)
            model = train_model(kept, scheme, progress=progress, **trial if is_trial else options)
            if held and len(kept) < MANY:
                outcomes.append(outcomes_of(model, list(compress(whole, is_held)), rng))
            model = replace(model, trained_on=np.unique(fingerprints[~is_held]))
            if outcomes:
                model = replace(model, calibration=calibrate_confidence(outcomes))
            if held:
                methods = [DEFAULT_METHOD] if is_trial else list(Method)
                evaluations.append(evaluate(model, dataset.split(held)[1], methods))
        if not evaluations:
            return model, None
        every = [outcome for evaluation in evaluations for outcome in evaluation.outcomes]
        return model, Evaluation(model, evaluations[0].methods, every, [])

    def _advance(self, monitor: Monitor, number: int, stage: str, done: float) -> None:
        if number < len(self.folds):
            stage, done = f"Trial {number + 1} of {len(self.folds)}: {stage}", TRIAL_COST * done
        monitor.advance(stage, (number * TRIAL_COST + done) / (1 + TRIAL_COST * len(self.folds)))
