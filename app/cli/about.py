"""`facefit info` and `facefit cameras`."""

from pathlib import Path
from typing import Annotated

import typer

from .terminal import plain, say
lazy from ...core.media.capture import list_cameras
lazy from ...core.model.model_file import load_model, shipped_model_path
lazy from ..describe import describe_model


def info(
    model: Annotated[Path | None, typer.Argument(help="[default: the shipped model]")] = None,
) -> None:
    """Describe a model."""
    rows = {"File": model or shipped_model_path(), **describe_model(load_model(model))}
    for name, value in rows.items():
        typer.echo(f"{name:<12} {plain(value)}")


def cameras() -> None:
    """List the cameras by number and name."""
    found = list_cameras()
    for index, name in found.items():
        typer.echo(f"{index}  {plain(name)}")
    if not found:
        say("No camera was found.")
