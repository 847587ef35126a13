"""Tracking a whole source: `track`, the command line and the window all call `run_export`."""

import os
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from ..detection.detector import BoxDetector
from ..geometry.box import Box
from ..media.opening import SourceSpec
from ..media.playback import Playback
from ..media.sources import Source, SourceKind
from ..model.model import Model
from ..model.model_file import load_model
from ..outputs.output import Draw, Output, Run, plain_picture
from ..review.corrections import NO_CORRECTIONS, Corrections
from ..review.corrections_file import CorrectionsFile
from ..review.guide import Guide
from ..support.errors import FacefitError, require
from ..support.monitor import MAX_LISTED, Monitor
from ..tables.summary import Summary
from ..tables.tracks import Tracks
from ..tracking.guidance import InBox
from ..tracking.result import Result
from ..tracking.settings import DEFAULTS, Settings
from ..tracking.warm_up import warm_up
from .backfill import Backfill
from .runner import Pipeline
from .stage import Stage

POLL_SECONDS = 0.1


class Drawing(Protocol):
    """A value that says how results are drawn. The application supplies it."""

    @property
    def shows_texture(self) -> bool:
        """Whether it needs the synthesized texture."""
        ...

    def prepare(self) -> Draw:
        """Get ready to draw, on a process's main thread."""
        ...


@dataclass(frozen=True)
class Export:
    """Everything that decides what is written. It can cross to another process."""

    source: SourceSpec
    model: Model
    settings: Settings
    outputs: tuple[Output, ...] = ()
    drawing: Drawing | None = None
    _: KW_ONLY
    detector: BoxDetector | None = None
    box: Box | None = None
    """Where the object is in the first frame, if the detector is not to find it."""
    corrections: Corrections = NO_CORRECTIONS
    seconds: float | None = None
    """How much of the source to track."""
    recentre: bool = False
    """Whether the first face that is seen, and its pose, are neutral."""
    summarised_as: str | None = None
    """With a name for the source, the report has its `summaries`."""
    corrections_file: CorrectionsFile | None = None
    """If this file exists, it is read in place of `corrections`."""
    guide: Guide | None = None
    """What `traced` returns for these corrections, if that has been worked out already."""

    def with_saved_corrections(self) -> Export:
        """With the corrections that lie beside its video, if there are any."""
        is_video = self.source.is_video
        return replace(
            self, corrections_file=CorrectionsFile(Path(self.source.text)) if is_video else None
        )

    def traced(self, monitor: Monitor, earlier: Guide | None = None) -> Guide:
        """Follow the corrections backwards, or as much of them as an `earlier` guide has not."""
        if not (self.corrections.subject or self.corrections.restarts):
            return Guide(self.corrections)
        with closing(self.source.open(self.model)) as source:
            return (earlier or Guide()).traced(
                self.corrections, source, self.model, self.settings, monitor
            )


class ExportReport(NamedTuple):
    """What was done, and what went wrong, as lines to show."""

    n_frames: int = 0
    lines: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    summaries: tuple[Summary, ...] = ()


def track(
    source: str | os.PathLike[str],
    model: Model | None = None,
    method: str = DEFAULTS.method,
    max_faces: int = DEFAULTS.max_faces,
    smoothing: float = DEFAULTS.smoothing,
    *,
    field_of_view: float = DEFAULTS.field_of_view,
    min_size: float = DEFAULTS.min_size,
    detector: BoxDetector | None = None,
    corrections: bool = True,
    rate: float | None = None,
) -> Tracks:
    """Track every frame of a file, exactly as `facefit track` does. Nothing is written.

    Parameters
    ----------
    source
        A video, a picture, a folder of pictures, or `"demo"`.
    model
        From `load_model`. By default, the shipped face model.
    method, max_faces, smoothing, field_of_view, min_size, detector
        As for a `Tracker`.
    corrections
        Whether to honour the corrections that the window saved beside the video.
    rate
        Frames a second, which makes a folder's pictures the frames of a video.

    Raises
    ------
    FacefitError
        If the source gives no frame, or its corrections cannot be used. If only a part of it is
        damaged, the rest is tracked, with a warning.

    Examples
    --------
    >>> tracks = track("interview.mp4", max_faces=2)
    >>> tracks.to_pandas().groupby("face_id")["pose_Ry"].std()
    """
    require(isinstance(source, (str, os.PathLike)), f"a source is a path, not {source!r}")
    require(model is None or isinstance(model, Model), "get a model from load_model()")
    spec = SourceSpec(os.fspath(source), rate=rate)
    require(spec.camera is None, "a camera has no end; give its frames to a Tracker instead")
    settings = Settings(method, max_faces, smoothing, field_of_view, min_size)
    export = Export(spec, model or load_model(), settings, detector=detector)
    tracks = Tracks(export.model, settings, Path(spec.text).name)
    export = export.with_saved_corrections() if corrections else export
    report = run_export(export, Monitor(), tracks=tracks)
    tracks.problem = "; ".join(report.problems)
    require(report.n_frames, tracks.problem)
    if tracks.problem:
        warnings.warn(tracks.problem, stacklevel=2)
    return tracks


def run_export(
    export: Export,
    monitor: Monitor,
    wants_neutral: Callable[[], bool] = lambda: False,
    tracks: Tracks | None = None,
) -> ExportReport:
    """Run an export whose outputs have been claimed, and fill `tracks` if they are given.

    If it draws or opens a camera, call this on a process's main thread. Bad input ends up in the
    report. If it is cancelled, what was written stays readable. Whenever `wants_neutral()`, the
    next face and its pose become neutral.
    """
    try:
        export.source.ask_permission()
        if (file := export.corrections_file) and (stored := file.read(export.model)):
            monitor.say(f"Using {file.path}: {stored}")
            export = replace(export, corrections=stored)
        guide = export.guide or export.traced(monitor)
        with closing(export.source.open(export.model)) as source:
            paced = source.kind != SourceKind.CAMERA and any(o.in_real_time for o in export.outputs)
            if paced:  # or the first frames would queue up behind the kernels' loading
                list(warm_up(export.model))
            played = Playback(source, once=True) if paced else source
            return _track(export, played, guide, monitor, wants_neutral, tracks)
    except FacefitError as error:
        return ExportReport(problems=(str(error),))


def _track(
    export: Export,
    source: Source,
    guide: Guide,
    monitor: Monitor,
    wants_neutral: Callable[[], bool],
    tracks: Tracks | None,
) -> ExportReport:
    problems: list[str] = []
    source.notify, source.on_problem = monitor.say, problems.append
    model, settings, outputs = export.model, export.settings, export.outputs
    if tracks is None and (export.summarised_as or any(o.reads_tracks for o in outputs)):
        tracks = Tracks(model, settings, export.summarised_as or "", keeps_table=False)
    frames: Counter[bool] = Counter({True: 0, False: 0})

    def take(result: Result) -> None:
        if export.box and not frames.total() and result.chosen is None:
            monitor.say(
                f"{source.name}: nothing was found in the box, so the detector gives the start"
            )
        frames[bool(result.faces)] += 1
        if tracks is not None:
            tracks.add(result)

    drawing = export.drawing if any(output.draws for output in outputs) else None
    run = Run(source, model, drawing.prepare() if drawing else plain_picture, tracks)
    reopen = partial(export.source.open, model)
    looks_back = source.kind == SourceKind.VIDEO and not isinstance(source, Playback)
    stage = Stage(
        model,
        settings,
        guide,
        stills=source.kind == SourceKind.PICTURES,
        is_paused=(lambda: False) if source.kind == SourceKind.CAMERA else None,
        detector=export.detector,
        synthesize=drawing is not None and drawing.shows_texture,
        backfill=Backfill(reopen, needs_pictures=drawing is not None) if looks_back else None,
    )
    if export.box:
        stage.choose(InBox(export.box))
    if export.recentre:
        stage.set_neutral()
    pipeline = Pipeline(
        source,
        stage,
        [output.open(run) for output in outputs],
        live=source.kind == SourceKind.CAMERA,
        seconds=export.seconds,
        on_result=take,
    )
    with pipeline:
        writers = pipeline.writers
        while not (pipeline.wait(POLL_SECONDS) or monitor.cancelled()):
            monitor.progress("Tracking", min(frames.total() / (source.n_frames or 1e18), 1.0))
            if wants_neutral():
                pipeline.call(Stage.set_neutral)
            if any(w.error for w in writers) or (writers and all(w.finished for w in writers)):
                break
    if pipeline.error and not isinstance(pipeline.error, FacefitError):
        raise pipeline.error
    tracked = f"{source.name}: tracked in {frames[True]} of {frames.total()} frames"
    lines = [tracked] if frames.total() else []
    lines += [writer.summary for writer in writers if writer.n_written and not writer.error]
    if len(problems) > MAX_LISTED:
        problems[MAX_LISTED:] = [f"{source.name}: {len(problems) - MAX_LISTED} more problems"]
    problems += [writer.summary for writer in writers if writer.error]
    problems += [str(pipeline.error)] if pipeline.error else []
    summaries = tracks.summary if tracks and export.summarised_as and frames.total() else []
    return ExportReport(frames.total(), tuple(lines), tuple(problems), tuple(summaries))
