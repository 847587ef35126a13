"""The options that say where tracking results go. To add an output, give it a field here."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from ...core.outputs.sending import OPENTRACK_PORT, THIS_MACHINE, VMC_PORT, Gains
from ...core.support.errors import require
from ..overlays import DEFAULT_OVERLAYS, Overlay
lazy from ...core.outputs.csv_file import CsvOutput
lazy from ...core.outputs.events import EventsOutput
lazy from ...core.outputs.json_lines import JsonLinesOutput
lazy from ...core.outputs.opentrack import OpentrackOutput
lazy from ...core.outputs.output import Output
lazy from ...core.outputs.snapshots import SnapshotOutput
lazy from ...core.outputs.video import VideoOutput
lazy from ...core.outputs.vmc import VmcOutput


class Writes(NamedTuple):
    """Marks an option that asks for an output.

    The class's field `target` gets the option's value, and any other the option of its name.
    """

    kind: Callable[[], Any]
    """Returns the output's class. It is a function so that `--help` imports no output."""


def _path(metavar: str, words: str) -> Any:
    return typer.Option(metavar=metavar, help=words)


@dataclass(frozen=True)
class OutputOptions:
    """The options for outputs. `as_command` makes each field an option of the command."""

    csv: Annotated[
        Path | None,
        Writes(lambda: CsvOutput),
        _path("FILE", "Write a CSV file, and a JSON file beside it."),
    ] = None
    events: Annotated[
        Path | None,
        Writes(lambda: EventsOutput),
        _path("FILE", "Write the blinks, closures, losses and cuts as CSV."),
    ] = None
    video: Annotated[
        Path | None,
        Writes(lambda: VideoOutput),
        _path("FILE", "Write an H.264 video with overlays."),
    ] = None
    jsonl: Annotated[
        bool,
        Writes(lambda: JsonLinesOutput),
        typer.Option("--jsonl", help="Print one line of JSON for each frame."),
    ] = False
    snapshots: Annotated[
        Path | None,
        Writes(lambda: SnapshotOutput),
        _path("DIR", "Write pictures with overlays."),
    ] = None
    opentrack: Annotated[
        str | None,
        Writes(lambda: OpentrackOutput),
        _path(
            "HOST:PORT",
            f"Send the head's pose to opentrack, such as at {THIS_MACHINE}:{OPENTRACK_PORT}.",
        ),
    ] = None
    vmc: Annotated[
        str | None,
        Writes(lambda: VmcOutput),
        _path(
            "HOST:PORT",
            f"Send pose and expression to an avatar, such as at {THIS_MACHINE}:{VMC_PORT}.",
        ),
    ] = None
    gain: Annotated[str, _path("LIST", "Scale the axes that are sent, as in yaw=2,z=0.5.")] = ""
    invert: Annotated[
        str, _path("LIST", f"Invert axes that are sent: any of {', '.join(Gains._fields)}.")
    ] = ""
    every: Annotated[float, typer.Option(metavar="SECONDS", help="The time between snapshots.")] = (
        1.0
    )
    overlays: Annotated[
        str, typer.Option(metavar="LIST", help=f"Any of {', '.join(Overlay)}; or none.")
    ] = ",".join(DEFAULT_OVERLAYS)

    @classmethod
    def kinds(cls) -> dict[str, Callable[[], Any]]:
        """The name of each option that asks for an output, with its `Writes.kind`."""
        marks = (
            (f.name, mark) for f in fields(cls) for mark in getattr(f.type, "__metadata__", ())
        )
        return {option: mark.kind for option, mark in marks if isinstance(mark, Writes)}

    def outputs(self) -> tuple[Output, ...]:
        """The outputs that were asked for."""
        outputs = []
        for option, load in self.kinds().items():
            if target := getattr(self, option):
                kind, values = load(), vars(self)
                values = values | {"target": target, "gains": Gains.parse(self.gain, self.invert)}
                outputs.append(kind(**{field.name: values[field.name] for field in fields(kind)}))
        return tuple(outputs)

    def overlay_names(self) -> tuple[str, ...]:
        """The value of `--overlays`."""
        names = set(re.split(r"[,\s]+", self.overlays.lower())) - {"", "none"}
        require(names <= set(Overlay), f"--overlays takes any of {', '.join(Overlay)}")
        return tuple(sorted(names))
