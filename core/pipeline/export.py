"""An export: one source tracked into outputs. The command line and the window both run these."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from ..geometry.box import Box
from ..measures import MEASURES
from ..media.opening import SourceSpec
from ..media.playback import Playback
from ..media.sources import Source, SourceKind
from ..model.model import Model
from ..outputs.output import Draw, Output, Run
from ..outputs.summary import Summary, Tally
from ..review.corrections import NO_CORRECTIONS, Corrections
from ..review.corrections_file import CorrectionsFile
from ..review.guide import Guide
from ..support.errors import FacefitError
from ..support.monitor import MAX_LISTED, Monitor
from ..tracking.choice import InBox
from ..tracking.result import Result
from ..tracking.settings import Settings
from ..tracking.warm_up import warm_up
from .hindsight import Hindsight
from .runner import Pipeline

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
    outputs: tuple[Output, ...]
    drawing: Drawing
    box: Box | None = None
    """Gives the start in the first frame, in place of the detector."""
    corrections: Corrections = NO_CORRECTIONS
    seconds: float | None = None
    """How much of the source to track."""
    recentre: bool = False
    """Whether the first face that is seen, and its pose, are neutral."""
    summarised_as: str | None = None
    """With a name for the source, the report has its `summaries`."""
    corrections_file: CorrectionsFile | None = None
    """Is read in place of `corrections`, if it exists."""
    guide: Guide | None = None
    """What `traced` gave, if that is known."""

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


def run_export(
    export: Export, monitor: Monitor, wants_neutral: Callable[[], bool] = lambda: False
) -> ExportReport:
    """Run an export on a process's main thread. Its outputs must have been claimed.

    Bad input ends up in the report. If it is cancelled, what was written stays readable.
    Whenever `wants_neutral()`, the next face and its pose become neutral.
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
            return _track(export, played, guide, monitor, wants_neutral)
    except FacefitError as error:
        return ExportReport(problems=(str(error),))


def _track(
    export: Export,
    source: Source,
    guide: Guide,
    monitor: Monitor,
    wants_neutral: Callable[[], bool],
) -> ExportReport:
    problems: list[str] = []
    source.notify, source.on_problem = monitor.say, problems.append
    tally = Tally()
    frames: Counter[bool] = Counter({True: 0, False: 0})

    def count(result: Result) -> None:
        if export.box and not frames.total() and result.subject is None:
            monitor.say(
                f"{source.name}: nothing was found in the box, so the detector gives the start"
            )
        frames[bool(result.faces)] += 1
        if export.summarised_as:
            tally.add(result)

    draws = any(output.draws for output in export.outputs)
    draw = export.drawing.prepare() if draws else lambda result: result.frame.image
    needs_pictures = draws or any(measure.reads_image for measure in MEASURES)
    reopen = partial(export.source.open, export.model)
    hindsight = Hindsight(export.model, export.settings, reopen, needs_pictures=needs_pictures)
    looks_back = source.kind == SourceKind.VIDEO and not isinstance(source, Playback)
    pipeline = Pipeline(
        source,
        export.model,
        export.settings,
        [output.open(Run(source, export.model, draw)) for output in export.outputs],
        live=source.kind == SourceKind.CAMERA,
        synthesize=draws and export.drawing.shows_texture,
        guide=guide,
        hindsight=hindsight if looks_back else None,
        seconds=export.seconds,
        on_result=count,
    )
    if export.box:
        pipeline.request(InBox(export.box))
    if export.recentre:
        pipeline.set_neutral()
    with pipeline:
        writers = pipeline.writers
        while not (pipeline.wait(POLL_SECONDS) or monitor.cancelled()):
            monitor.progress("Tracking", min(frames.total() / (source.n_frames or 1e18), 1.0))
            if wants_neutral():
                pipeline.set_neutral()
            if any(w.error for w in writers) or all(w.finished for w in writers):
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
    summaries = (
        tally.summaries(export.summarised_as) if export.summarised_as and frames.total() else []
    )
    return ExportReport(frames.total(), tuple(lines), tuple(problems), tuple(summaries))
