"""`facefit convert`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...core.support.errors import require
from ...core.support.monitor import Monitor
from .options import Data, Force
from .terminal import say


class Format(StrEnum):
    """The formats that can be written."""

    PTS = "pts"
    XML = "xml"
    CSV = "csv"


def convert(
    data: Data,
    to: Annotated[Format, typer.Option(case_sensitive=False, help="The format to write.")],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A folder for pts; a file for the others.")
    ],
    force: Force = False,
) -> None:
    """Rewrite annotations in another format."""
    from ...core.datasets import conversion
    from ...core.datasets.annotations import read_dataset
    from ...core.datasets.dataset import summarise

    written = conversion.convert(read_dataset(data), to, out, force=force)
    Monitor(say=say).say_each(written.problems, "Left out ")
    require(written.annotations, "no annotation could be converted")
    if any(a.record.covered is not None and a.record.covered.any() for a in written.annotations):
        say(
            f"A .{to} file cannot say which points are covered. Train on the original to keep that."
        )
    say(f"{summarise(len(written.annotations), written.problems)}; wrote {out}")
