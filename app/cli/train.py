"""`facefit train`."""

from pathlib import Path
from typing import Annotated

import typer

from .evaluate import print_figures
from .options import Data, Force
from .terminal import monitoring
lazy from ...core.training.job import TrainingJob, run_training


def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    scheme: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A scheme file. [default: scheme.toml beside the data]"),
    ] = None,
    hold_out: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="Keep this share of the pictures out, and report on it. 0 measures nothing. "
            "[default: measure by trial models, or on 2% of a large set]",
        ),
    ] = None,
    effort: Annotated[float, typer.Option(help="Scales the training time.")] = 1.0,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    licence: Annotated[
        str, typer.Option(help="Terms of use, stored in the model.")
    ] = "unspecified",
    force: Force = False,
) -> None:
    """Train a model on annotated pictures."""
    job = TrainingJob(tuple(data), out, scheme, hold_out, effort, seed, licence, force)
    with monitoring(log=True) as monitor:
        evaluation = run_training(job, monitor).evaluation
    if evaluation and hold_out:
        print_figures(evaluation)
