"""From annotation files to a model file. The command line and the window both run these."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..datasets.annotations import read_dataset
from ..datasets.dataset import summarise
from ..datasets.scheme_file import find_scheme
from ..model.model_file import save_model
from ..support.errors import require
from ..support.files import OverwriteGuard
from ..support.monitor import Monitor
from .evaluation import Evaluation
from .hold_out import HoldOut
from .loading import choose_scheme, load_samples


@dataclass(frozen=True)
class TrainingJob:
    """The options of `facefit train`. It can cross to another process."""

    data: tuple[Path, ...]
    out: Path
    scheme: Path | None = None
    hold_out: float | None = None
    """The share of the pictures to measure on and not to train on. For the default, see
    `run_training`."""
    effort: float = 1.0
    seed: int = 0
    licence: str = "unspecified"
    force: bool = False


class Trained(NamedTuple):
    """How a new model does on pictures that it has not seen, unless that was not measured."""

    evaluation: Evaluation | None
    held_out: str
    """Which those were, and how they were chosen."""


def run_training(job: TrainingJob, monitor: Monitor) -> Trained:
    """Train and write a model.

    By default, a large set spares a few pictures to measure on. A small one cannot, so trial
    models are trained on parts of it first, and each is measured on the rest.
    """
    require(0 <= (job.hold_out or 0) < 1, "--hold-out takes a share from 0 up to 1, such as 0.1")
    began, dataset = time.monotonic(), read_dataset(job.data)
    scheme_file = job.scheme or find_scheme(job.data)
    OverwriteGuard([*dataset.files, *filter(None, [scheme_file])], force=job.force).claim([job.out])
    loaded = load_samples(
        dataset, lambda done: monitor.advance(f"Reading the pictures ({done // 0.25 / 4:.0%})", 0.0)
    )
    monitor.say_each(loaded.problems, "Left out ")
    monitor.say_each(loaded.doubts, "Used, but check ")
    monitor.say(summarise(len(loaded.samples), loaded.problems))
    scheme = choose_scheme(dataset, loaded.samples, scheme_file)
    if scheme_file:
        monitor.say(f"Using the scheme in {scheme_file}")
    plan = HoldOut.plan(loaded.pictures, job.hold_out)
    options = {"name": job.out.stem, "licence": job.licence, "seed": job.seed, "effort": job.effort}
    model, evaluation = plan.train(dataset, loaded, scheme, options, monitor)
    if evaluation:
        model = replace(model, card=replace(model.card, quality=evaluation.quality(plan.words)))
    save_model(model, job.out)
    monitor.say(f"Wrote {job.out} in {time.monotonic() - began:.0f} s")
    if model.card.quality:
        monitor.say(f"Measured on {plan.words}:")
        monitor.say(str(model.card.quality))
    return Trained(evaluation, plan.words)
