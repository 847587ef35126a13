"""`facefit evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.box import SIMPLE
lazy from rich.console import Console
lazy from rich.table import Table

from ...core.fitting.methods import DEFAULT_METHOD, Method
from ...core.support.errors import require
from .options import Data, Force, ModelFile, OptionalMethod, StartBox, parse_box
from .terminal import monitoring, say
lazy from ...core.datasets.annotations import read_dataset
lazy from ...core.datasets.dataset import summarise
lazy from ...core.model.model_file import load_model
lazy from ...core.support.files import OverwriteGuard
lazy from ...core.training import evaluation as measuring
lazy from ...core.training.evaluation import Evaluation
lazy from ..drawing.report import report_paths, write_report
lazy from ..qt import start_qt


def evaluate(
    data: Data,
    model: ModelFile = None,
    method: OptionalMethod = None,
    box: StartBox = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Draw every method's errors, and the worst fits."),
    ] = None,
    force: Force = False,
) -> None:
    """Measure a model's error on annotated pictures, in per cent."""
    first, start = method or DEFAULT_METHOD, parse_box(box)
    loaded, dataset = load_model(model), read_dataset(data)
    if report:
        start_qt(display=False)

        OverwriteGuard(dataset.files, force=force).claim(report_paths(report))
    methods = [first, *(other for other in Method if report and other != first)]
    with monitoring() as monitor:
        evaluation = measuring.evaluate(
            loaded,
            dataset,
            methods,
            start=None if start is None else lambda _: start,
            progress=lambda done: monitor.progress("Fitting", done),
        )
    monitor.say_each(evaluation.problems, "Left out ")
    require(evaluation.outcomes, "no annotation could be used")
    if evaluation.problems:
        say(summarise(len(evaluation.outcomes), evaluation.problems))
    if words := evaluation.training_note():
        say(words)
    if as_json:
        figures = evaluation.figures(first) | {"n_trained_on": evaluation.n_trained_on}
        typer.echo(json.dumps({"method": first, **figures}))
    else:
        print_figures(evaluation)
    require(evaluation.fitted, "the detector found none of the annotated objects")
    if report:
        write_report(evaluation, report)
        say(f"Wrote the report to {report}")


def print_figures(evaluation: Evaluation) -> None:
    """A table with a row for each method."""
    table = Table(
        "Method",
        "Objects",
        "Detected",
        "Mean error",
        "Median",
        "Failures (%)",
        "Residual",
        box=SIMPLE,
    )
    for method in evaluation.methods:
        cells = (
            "–" if v is None else f"{v:.2f}" if isinstance(v, float) else str(v)
            for v in evaluation.figures(method).values()
        )
        table.add_row(method, *cells)
    Console().print(table)
