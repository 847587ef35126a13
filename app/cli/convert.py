"""`facefit convert`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...core.support.errors import require
from ...core.support.monitor import Monitor
from .options import Data, Force
from .terminal import say
lazy from ...core.datasets import conversion
lazy from ...core.datasets.annotations import read_dataset
lazy from ...core.datasets.dataset import summarise
lazy from ...core.datasets.scheme_file import find_scheme


class Format(StrEnum):
    """The formats that can be written."""

    PTS = "pts"
    XML = "xml"
    CSV = "csv"
    TPS = "tps"
    COCO = "coco"
    PROCRUSTES = "procrustes"


def convert(
    data: Data,
    to: Annotated[Format, typer.Option(case_sensitive=False, help="The format to write.")],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A folder for pts; a file for the others.")
    ],
    force: Force = False,
) -> None:
    """Rewrite annotations in another format, or as Procrustes coordinates, sizes and scores."""
    written = conversion.convert(
        read_dataset(data), to, out, scheme_file=find_scheme(data), force=force
    )
    Monitor(say=say).say_each(written.problems, "Left out ")
    require(written.annotations, "no annotation could be converted")
    flags = (item.record.covered for item in written.annotations)
    if to not in (Format.COCO, Format.PROCRUSTES) and any(f is not None and f.any() for f in flags):
        say(
            f"A .{to} file cannot say which points are covered. Train on the original to keep that."
        )
    say(f"{summarise(len(written.annotations), written.problems)}; wrote {out}")
