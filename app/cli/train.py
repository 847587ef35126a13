"""`facefit train`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ...core.fitting.methods import Method
from ...core.support.errors import require
from .evaluate import print_figures
from .options import Data, Force
from .terminal import progress_bar, say, say_each


def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    scheme: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A scheme file. [default: scheme.toml beside the data]"),
    ] = None,
    hold_out: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="Keep this share of the pictures out, and report on it."
        ),
    ] = 0.0,
    effort: Annotated[float, typer.Option(help="Scales the training time.")] = 1.0,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    licence: Annotated[
        str, typer.Option(help="Terms of use, stored in the model.")
    ] = "unspecified",
    force: Force = False,
) -> None:
    """Train a model on annotated pictures."""
    from ...core.datasets.annotations import read_dataset, summarise
    from ...core.datasets.scheme_file import find_scheme
    from ...core.model.model_file import save_model
    from ...core.support.files import OverwriteGuard
    from ...core.training.evaluation import evaluate
    from ...core.training.loading import choose_scheme, load_samples
    from ...core.training.trainer import train_model

    require(0 <= hold_out < 1, "--hold-out takes a share from 0 up to 1, such as 0.1")
    began, dataset = time.monotonic(), read_dataset(data)
    scheme = scheme or find_scheme(data)
    OverwriteGuard([*dataset.files, *filter(None, [scheme])], force=force).claim([out])
    dataset, held_out = dataset.split(hold_out)
    require(
        held_out.annotations or not hold_out, f"--hold-out {hold_out:g} of so few pictures is none"
    )
    with progress_bar(log=True) as progress:
        loaded = load_samples(
            dataset, lambda done: progress(f"Reading the pictures ({done // 0.25 / 4:.0%})", 0.0)
        )
        say_each(loaded.problems, "Left out ")
        say_each(loaded.doubts, "Used, but check ")
        say(summarise(len(loaded.samples), loaded.problems))
        chosen = choose_scheme(dataset, loaded.samples, scheme)
        model = train_model(
            loaded.samples,
            chosen,
            name=out.stem,
            licence=licence,
            seed=seed,
            effort=effort,
            progress=progress,
        )
    save_model(model, out)
    say(f"Wrote {out} in {time.monotonic() - began:.0f} s")
    if held_out.annotations:
        print_figures(evaluate(model, held_out, list(Method)))
