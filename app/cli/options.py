"""The options that several commands share."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

from ...core.fitting.methods import Method
from ...core.support.errors import FacefitError, require
from ...core.support.limits import MAX_COORDINATE
lazy from ...core.geometry.box import Box

Data = Annotated[list[Path], typer.Argument(metavar="DATA...", help="Folders or annotation files.")]
ModelFile = Annotated[
    Path | None, typer.Option("--model", metavar="FILE", help="A model. [default: the shipped one]")
]
MethodName = Annotated[Method, typer.Option("--method", help="How to fit.")]
OptionalMethod = Annotated[
    Method | None, typer.Option("--method", help="How to fit. [default: aam]")
]
StartBox = Annotated[
    str | None,
    typer.Option(
        "--box",
        metavar="X,Y,W,H",
        help="Start from this box, tight around the object, in place of the detector's.",
    ),
]
Rate = Annotated[
    float | None,
    typer.Option(
        "--rate",
        metavar="FPS",
        help="The rate to ask a camera for [default: 30]; or that of pictures that are a film.",
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite files that exist.")]


def parse_box(text: str | None) -> Box | None:
    """The value of `--box`."""
    if text is None:
        return None
    try:
        box = Box(*map(float, re.split(r"[,;\s]+", text.strip())))
    except (TypeError, ValueError) as error:
        raise FacefitError(f"--box takes four numbers, X,Y,W,H, not {text!r}") from error
    sane = all(math.isfinite(value) and abs(value) < MAX_COORDINATE for value in box)
    require(
        sane and min(box.width, box.height) >= 1,
        "--box needs a width and height of 1 pixel or more",
    )
    return box
