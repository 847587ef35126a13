"""`facefit track`: from its options to exports."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ...core.fitting.methods import DEFAULT_METHOD
from ...core.support.errors import FacefitError, require
from ...core.tracking.settings import DEFAULTS, Settings
from .options import Force, MethodName, ModelFile, Rate, StartBox, parse_box
from .outputs import OutputOptions
from .terminal import INTERRUPTED, enter_pressed, monitoring, say
lazy from ...core.media.capture import CameraMode
lazy from ...core.media.opening import SourceSpec
lazy from ...core.model.model_file import load_model
lazy from ...core.outputs.sender import Sender
lazy from ...core.pipeline.export import Export, ExportReport, run_export
lazy from ...core.pipeline.study import Study
lazy from ...core.review.corrections_file import CorrectionsFile
lazy from ...core.support.files import OverwriteGuard
lazy from ...core.tracking.warm_up import second_compiler
lazy from ..export_drawing import OverlayDrawing


@dataclass(frozen=True)
class TrackingOptions:
    """The options that say how to track."""

    model: ModelFile = None
    method: MethodName = DEFAULT_METHOD
    box: StartBox = None
    max_faces: Annotated[int, typer.Option(metavar="N", help="How many faces to track.")] = (
        DEFAULTS.max_faces
    )
    smoothing: Annotated[float, typer.Option(metavar="S", help="From 0 (off) to 1.")] = (
        DEFAULTS.smoothing
    )
    min_size: Annotated[
        float,
        typer.Option(
            parser=lambda text: float(Fraction(text)) if "/0" not in str(text) else 0.0,
            metavar="SHARE",
            help="The smallest face to find, as a share of the frame's height.",
        ),
    ] = DEFAULTS.min_size
    fov: Annotated[
        float,
        typer.Option(metavar="DEGREES", help="Across the frame's longer side, for head pose."),
    ] = DEFAULTS.field_of_view

    recentre: Annotated[
        bool, typer.Option("--recentre", help="Take the first face and its pose as neutral.")
    ] = False

    def settings(self) -> Settings:
        """The tracker's share of them."""
        return Settings(self.method.value, self.max_faces, self.smoothing, self.fov, self.min_size)


@dataclass(frozen=True)
class SourceOptions:
    """How to read a source."""

    size: Annotated[str, typer.Option(metavar="WxH", help="The size to ask a camera for.")] = (
        "640x480"
    )
    rate: Rate = None
    seconds: Annotated[float | None, typer.Option(help="Stop after this much of the source.")] = (
        None
    )

    def spec(self, text: str) -> SourceSpec:
        """The source that `text` names, read as these options say."""
        require(self.seconds is None or self.seconds > 0, "--seconds must be positive")
        if not (sides := re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", self.size.lower())):
            raise FacefitError(
                f"--size takes a width and height, such as 1280x720, not {self.size!r}"
            )
        return SourceSpec(
            text, CameraMode(int(sides[1]), int(sides[2]), self.rate or CameraMode.rate), self.rate
        )


def track(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A camera number, video, picture, folder, or `demo`. Several videos need --out.",
        ),
    ],
    where: OutputOptions,
    tracking: TrackingOptions,
    reading: SourceOptions,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write DIR/<stem>.csv and .events.csv for each source, and a summary.",
        ),
    ] = None,
    corrections: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="From the window. [default: VIDEO.corrections.json]"),
    ] = None,
    no_corrections: Annotated[
        bool, typer.Option("--no-corrections", help="Ignore those that lie beside a video.")
    ] = False,
    progress: Annotated[
        bool, typer.Option("--progress", help="Log progress even with no terminal.")
    ] = False,
    force: Force = False,
) -> None:
    """Track faces, and write what was found."""
    asked = [name for name in where.kinds() if getattr(where, name)]
    options = ", ".join(f"--{name}" for name in where.kinds())
    require(asked or out, f"say where the results go: {options} or --out")
    require(len(sources) == 1 or not asked, "several sources take only --out DIR")
    require(not (where.csv and out), "--csv and --out both name the CSV file; give one")

    require(len(sources) == 1 or not corrections, "--corrections is for one source")
    require(not corrections or corrections.is_file(), f"{corrections}: no such file")

    context.with_resource(second_compiler())
    inputs = [*map(Path, sources), *filter(None, [tracking.model, corrections])]
    guard = OverwriteGuard(inputs, force=force)
    export = Export(
        reading.spec(sources[0]),
        load_model(tracking.model),
        tracking.settings(),
        where.outputs(),
        OverlayDrawing(where.overlay_names()),
        box=parse_box(tracking.box),
        seconds=reading.seconds,
        recentre=tracking.recentre,
    )
    if corrections:
        require(export.source.is_video, "--corrections is for a video")
        export = replace(export, corrections_file=CorrectionsFile(Path(sources[0]), corrections))
    if out:
        require(not (asked and export.source.videos()), "a folder of videos takes only --out DIR")
        study = Study.plan(sources, out, export, guard)
    else:
        for output in export.outputs:
            output.claim(guard)
        study = Study((export,), None)
    saved = not (corrections or no_corrections)
    raise typer.Exit(_run(study.with_saved_corrections() if saved else study, log=progress))


def _announce_sending(export: Export) -> Callable[[], bool]:
    """Say what will be sent. Returns a function that tells if the user has asked to recentre."""
    senders = [output for output in export.outputs if isinstance(output, Sender)]
    for sender in senders:
        say(f"Sending to {sender.protocol} at {sender.address}")
    if not (senders and sys.stdin and sys.stdin.isatty()):
        return lambda: False
    say("Enter takes your present face and pose as neutral. Ctrl-C stops.")
    return enter_pressed()


def _run(study: Study, *, log: bool) -> int:
    """Carry on past an export that fails, and return the exit status."""
    exports = study.exports
    reports: list[ExportReport] = []

    def show(_: Export, report: ExportReport) -> None:
        reports.append(report)
        for line in (*report.lines, *(f"facefit: {problem}" for problem in report.problems)):
            say(line)

    with monitoring(log=log, graceful=True) as monitor:
        if len(exports) == 1 and not study.summary:
            show(exports[0], run_export(exports[0], monitor, _announce_sending(exports[0])))
        else:
            study.run(monitor, show)
    whole = [report.n_frames for report in reports if not report.problems]
    if len(exports) > 1:
        say(f"Tracked {len(whole)} of {len(exports)} sources, {sum(whole)} frames in all")
    if monitor.cancelled():
        say("Interrupted. What was written up to then is complete and readable.")
        return INTERRUPTED
    return 0 if len(whole) == len(exports) else 1
