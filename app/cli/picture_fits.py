"""The work of `facefit fit`: each picture's fits, written so that none of an earlier run stays."""

from collections.abc import Sequence
from pathlib import Path

from ...core.datasets.annotations import annotated_points
from ...core.datasets.formats import pts
from ...core.datasets.pairing import PtsNames
from ...core.detection.building import build_detector
from ...core.geometry.box import Box
from ...core.inspection.traced_fit import Inspection, Scene
from ...core.media.images import count_pages, images_in, read_image
from ...core.model.model import Model
from ...core.support.arrays import Image
from ...core.support.errors import FacefitError, require
from ...core.support.files import OverwriteGuard, write_text
from ...core.tracking.attempt import Attempt
from ...core.tracking.stills import PLAUSIBLE, fit_box, fit_picture
from ..qt import start_qt
from .terminal import say
lazy from ..drawing.trace_export import export_trace, trace_paths


class PictureFits:
    """Building one checks what it can before any work. `write` may run on any thread."""

    def __init__(
        self,
        inputs: Sequence[Path],
        out: Path,
        trace: Path | None,
        model: Model,
        method: str,
        box: Box | None,
        *,
        force: bool,
    ) -> None:
        self._out, self._trace, self._names = out, trace, PtsNames()
        self._model = model
        self._method = method
        self._box = box
        self._detector = build_detector(model)
        self._subfolders: dict[Path, Path] = {}
        for given in inputs:
            for path in images_in(given, deep=True) if given.is_dir() else [given]:
                below = path.parent.relative_to(given) if given.is_dir() else Path()
                if not (below.parts and trace and path.resolve().is_relative_to(trace.resolve())):
                    self._subfolders[path] = below
        self.pictures = list(self._subfolders)
        self._guard = OverwriteGuard(self.pictures, force=force)
        self._firsts = {self._target(path, 1): path for path in self.pictures}
        self._guard.claim(self._target(path, 1) for path in self.pictures)
        if trace:
            start_qt(display=False)

    def write(self, path: Path) -> int | FacefitError:
        """Fit a picture. Returns how many objects it has, or what is wrong with it."""
        try:
            require(
                count_pages(path) == 1, f"{path}: it has several pages; `facefit track` reads them"
            )
            image = read_image(path)
            found = self._fit(path, image)
            targets = [self._target(path, ordinal) for ordinal in range(1, len(found) + 1)]
            old = self._names.existing(self._out / self._subfolders[path], path)
            stale = [file for file in old[len(found) :] if self._firsts.get(file, path) == path]
            self._guard.claim(file for file in (*targets, *stale) if self._firsts.get(file) != path)
            for target, tried in zip(targets, found, strict=True):
                self._write_trace(path, image, tried, target.stem)
                write_text(target, pts.dumps(tried.fit.points))
            for file in stale:
                self._write_trace(path, image, None, file.stem)
                file.unlink()
        except FacefitError as error:
            return error
        return len(found)

    def _target(self, path: Path, ordinal: int) -> Path:
        return self._names.path(self._out / self._subfolders[path], path, ordinal)

    def _fit(self, path: Path, image: Image) -> list[Attempt]:
        if self._box is None:
            return fit_picture(self._model, self._method, image, self._detector)
        tried = fit_box(self._model, self._method, image, self._box)
        if tried.confidence < PLAUSIBLE:
            say(f"{path}: the fit from this box is probably not on the object")
        return [tried]

    def _write_trace(self, path: Path, image: Image, tried: Attempt | None, stem: str) -> None:
        """Write a fit's trace if those are wanted; with no fit, remove the old one."""
        if self._trace is None:
            return

        folder = self._trace / self._subfolders[path]
        self._guard.claim(trace_paths(folder, stem))
        if tried is None:
            for file in trace_paths(folder, stem):
                file.unlink(missing_ok=True)
            return
        scene = Scene(
            path.name, image, tried.start, annotated_points(path, image, tried.fit.points)
        )
        export_trace(Inspection(self._model, self._method, scene, tried.options), folder, stem)
