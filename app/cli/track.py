"""`facefit track`: its options. `export` does the work."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ...core.fitting.methods import DEFAULT_METHOD
from ...core.support.errors import FacefitError, require
from ..overlays import DEFAULT_OVERLAYS, Overlay
from .options import Force, MethodName, ModelFile, StartBox, parse_box


def track(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="A camera number, video, picture, folder, or `demo`. Several need --out.",
        ),
    ],
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a CSV file, and a JSON file beside it."),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an H.264 video with overlays.")
    ] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help="Print one line of JSON for each frame.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write DIR/<stem>.csv for each source.")
    ] = None,
    snapshots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write pictures with overlays.")
    ] = None,
    every: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time between snapshots.")
    ] = 1.0,
    overlays: Annotated[
        str, typer.Option(metavar="LIST", help=f"Any of {', '.join(Overlay)}; or none.")
    ] = ",".join(DEFAULT_OVERLAYS),
    model: ModelFile = None,
    method: MethodName = DEFAULT_METHOD,
    box: StartBox = None,
    max_faces: Annotated[int, typer.Option(metavar="N", help="How many faces to track.")] = 1,
    smoothing: Annotated[float, typer.Option(metavar="S", help="From 0 (off) to 1.")] = 0.5,
    min_size: Annotated[
        float | None,
        typer.Option(
            parser=lambda text: float(Fraction(text)) if "/0" not in text else 0.0,
            metavar="SHARE",
            help="The smallest face to find, as a share of the frame's height. [default: 1/6]",
        ),
    ] = None,
    field_of_view: Annotated[
        float,
        typer.Option(
            "--fov", metavar="DEGREES", help="Across the frame's longer side, for head pose."
        ),
    ] = 60.0,
    size: Annotated[
        str, typer.Option(metavar="WxH", help="The size to ask a camera for.")
    ] = "640x480",
    rate: Annotated[
        float, typer.Option(metavar="FPS", help="The rate to ask a camera for.")
    ] = 30.0,
    seconds: Annotated[
        float | None, typer.Option(help="Stop after this much of the source.")
    ] = None,
    progress: Annotated[
        bool, typer.Option("--progress", help="Log progress even with no terminal.")
    ] = False,
    force: Force = False,
) -> None:
    """Track faces, and write what was found."""
    require(
        csv or video or jsonl or out or snapshots,
        "say where the results go: --csv, --video, --jsonl, --snapshots or --out",
    )
    single = csv or video or jsonl or snapshots
    require(len(sources) == 1 or not single, "several sources take only --out DIR")
    require(not (csv and out), "--csv and --out both name the CSV file; give one")
    require(
        every >= 0 and rate > 0 and (seconds is None or seconds > 0),
        "--every, --rate and --seconds must be positive",
    )
    if not (sides := re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", size.lower())):
        raise FacefitError(f"--size takes a width and height, such as 1280x720, not {size!r}")
    layers = {name for name in re.split(r"[,\s]+", overlays.lower()) if name not in ("", "none")}
    require(layers <= set(Overlay), f"--overlays takes any of {', '.join(Overlay)}")

    from ...core.media.camera import CameraMode
    from ...core.model.model_file import load_model
    from ...core.support.files import OverwriteGuard
    from ...core.tracking.result import Settings
    from .batch import run_jobs
    from .export import Export, Job

    draws_texture = bool(video or snapshots) and Overlay.TEXTURE in layers
    sizing = {} if min_size is None else {"min_size": min_size}
    settings = Settings(
        load_model(model),
        method,
        max_faces,
        smoothing,
        field_of_view,
        synthesize=draws_texture,
        **sizing,
    )
    jobs = [
        Job(
            spec,
            csv or (out and out / f"{Path(spec).absolute().stem}.csv"),
            video,
            snapshots,
            jsonl,
        )
        for spec in sources
    ]
    export = Export(
        settings,
        layers,
        every,
        CameraMode(int(sides[1]), int(sides[2]), rate),
        parse_box(box),
        seconds,
    )
    outputs = OverwriteGuard([*map(Path, sources), *filter(None, [model])], force=force)
    for job in jobs:
        job.claim(outputs)
    raise typer.Exit(run_jobs(export, jobs, log=progress))
