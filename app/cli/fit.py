"""`facefit fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.fitting.methods import DEFAULT_METHOD
from ...core.support.errors import FacefitError, require
from .options import Force, MethodName, ModelFile, StartBox, parse_box
from .terminal import monitoring, say

if TYPE_CHECKING:
    from ...core.inspection.traced_fit import Inspection
    from ...core.support.files import OverwriteGuard


def fit(
    images: Annotated[
        list[Path], typer.Argument(metavar="IMAGE...", help="Pictures, or folders of them.")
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
    from ...core.datasets.annotations import annotated_points, pts_path
    from ...core.datasets.formats import pts
    from ...core.detection.detector import build_detector
    from ...core.inspection.traced_fit import Inspection, Scene
    from ...core.media.images import images_in, read_image
    from ...core.model.model_file import load_model
    from ...core.support.files import OverwriteGuard, write_text
    from ...core.support.parallel import in_parallel
    from ...core.tracking.attempt import MIN_CONFIDENCE
    from ...core.tracking.stills import fit_box, fit_picture
    from ..qt import start_qt

    start, loaded = parse_box(box), load_model(model)
    detector = build_detector(loaded)
    paths = [path for given in images for path in (images_in(given) if given.is_dir() else [given])]
    outputs = OverwriteGuard(paths, force=force)
    outputs.claim(pts_path(out, path, 1) for path in paths)
    firsts = {pts_path(out, path, 1) for path in paths}
    if trace:
        start_qt(display=False)

    def work(path: Path) -> int | FacefitError:
        try:
            image = read_image(path)
            found = (
                [fit_box(loaded, method, image, start)]
                if start
                else fit_picture(loaded, method, image, detector)
            )
            if start and found[0].confidence < MIN_CONFIDENCE:
                say(f"{path}: the fit from this box is probably not on the object")
            for ordinal, tried in enumerate(found, 1):
                target = pts_path(out, path, ordinal)
                if ordinal > 1:
                    require(
                        target not in firsts,
                        f"{path}: the name {target} belongs to another picture, so only "
                        f"{ordinal - 1} of its {len(found)} fits are written",
                    )
                    outputs.claim([target])
                if trace:
                    scene = Scene(
                        path.name,
                        image,
                        tried.start,
                        annotated_points(path, image, tried.fit.points),
                    )
                    _export(Inspection(loaded, method, scene), trace, target.stem, outputs)
                write_text(target, pts.dumps(tried.fit.points))
        except FacefitError as error:
            return error
        return len(found)

    n_found = n_bad = 0
    with monitoring() as monitor:
        for done, (path, result) in enumerate(zip(paths, in_parallel(work, paths), strict=True), 1):
            monitor.progress("Fitting", done / len(paths))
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


def _export(inspection: "Inspection", folder: Path, stem: str, outputs: "OverwriteGuard") -> None:
    from ..drawing.trace_export import export_trace, trace_paths

    outputs.claim(trace_paths(folder, stem))
    export_trace(inspection, folder, stem)
