"""From annotation files to a model file. The command line and the window both run these."""

import time
from dataclasses import dataclass
from pathlib import Path

from ..datasets.annotations import read_dataset
from ..datasets.dataset import summarise
from ..datasets.scheme_file import find_scheme
from ..fitting.methods import Method
from ..model.model_file import save_model
from ..support.errors import require
from ..support.files import OverwriteGuard
from ..support.monitor import Monitor
from .evaluation import Evaluation, evaluate
from .loading import choose_scheme, load_samples
from .trainer import train_model


@dataclass(frozen=True)
class TrainingJob:
    """The options of `facefit train`. It can cross to another process."""

    data: tuple[Path, ...]
    out: Path
    scheme: Path | None = None
    hold_out: float = 0.0
    effort: float = 1.0
    seed: int = 0
    licence: str = "unspecified"
    force: bool = False


def run_training(job: TrainingJob, monitor: Monitor) -> Evaluation | None:
    """Train and write a model. Returns how it does on the held-out pictures, if there are any."""
    require(0 <= job.hold_out < 1, "--hold-out takes a share from 0 up to 1, such as 0.1")
    began, dataset = time.monotonic(), read_dataset(job.data)
    scheme = job.scheme or find_scheme(job.data)
    OverwriteGuard([*dataset.files, *filter(None, [scheme])], force=job.force).claim([job.out])
    dataset, held_out = dataset.split(job.hold_out)
    require(
        held_out.annotations or not job.hold_out,
        f"--hold-out {job.hold_out:g} of so few pictures is none",
    )
    loaded = load_samples(
        dataset, lambda done: monitor.advance(f"Reading the pictures ({done // 0.25 / 4:.0%})", 0.0)
    )
    monitor.say_each(loaded.problems, "Left out ")
    monitor.say_each(loaded.doubts, "Used, but check ")
    monitor.say(summarise(len(loaded.samples), loaded.problems))
    model = train_model(
        loaded.samples,
        choose_scheme(dataset, loaded.samples, scheme),
        name=job.out.stem,
        licence=job.licence,
        seed=job.seed,
        effort=job.effort,
        progress=monitor.advance,
    )
    save_model(model, job.out)
    monitor.say(f"Wrote {job.out} in {time.monotonic() - began:.0f} s")
    return evaluate(model, held_out, list(Method)) if held_out.annotations else None
