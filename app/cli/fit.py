"""`facefit fit`."""

from pathlib import Path
from typing import Annotated

import typer

from ...core.fitting.methods import DEFAULT_METHOD
from ...core.support.errors import FacefitError
from .options import Force, MethodName, ModelFile, StartBox, parse_box
from .terminal import monitoring, say
lazy from ...core.model.model_file import load_model
lazy from ...core.support.parallel import in_parallel
lazy from .picture_fits import PictureFits


def fit(
    images: Annotated[
        list[Path],
        typer.Argument(metavar="IMAGE...", help="Pictures, or folders with their subfolders."),
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="Gets <stem>.pts for the largest face, <stem>_2.pts for the next."
        ),
    ],
    model: ModelFile = None,
    method: MethodName = DEFAULT_METHOD,
    box: StartBox = None,
    trace: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also write each fit's steps: a strip, an animation and JSON."
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Find the landmarks in pictures."""
    fits = PictureFits(images, out, trace, load_model(model), method, parse_box(box), force=force)
    n_found = n_bad = 0
    with monitoring() as monitor:
        results = zip(fits.pictures, in_parallel(fits.write, fits.pictures), strict=True)
        for done, (path, result) in enumerate(results, 1):
            monitor.progress("Fitting", done / len(fits.pictures))
            if isinstance(result, FacefitError):
                n_bad += 1
                say(f"facefit: {result}")
            elif result:
                n_found += result
            else:
                say(f"{path}: nothing was found; --box gives a start by hand")
    if n_found:
        say(f"Wrote {n_found} .pts file{'s' * (n_found > 1)} to {out}")
    raise typer.Exit(1 if n_bad or not n_found else 0)
