"""`facefit live`."""

from typing import Annotated

import typer

from .options import ModelFile, OptionalMethod, Rate, StartBox, parse_box
from .terminal import say
lazy from ..qt import start_qt
lazy from ..window.launch import run_window


def live(
    source: Annotated[
        str | None,
        typer.Argument(
            help="A camera number, video, picture, folder, or `demo`. [default: the first camera]"
        ),
    ] = None,
    model: ModelFile = None,
    method: OptionalMethod = None,
    box: StartBox = None,
    rate: Rate = None,
) -> None:
    """Open the window."""
    application = start_qt(display=True)

    for line in run_window(application, source, model, method, parse_box(box), rate):
        say(line)
