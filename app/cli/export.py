"""Running sources through the pipeline into files, several at a time."""

import os
import signal
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...core.errors import FacefitError, require
from ...core.geometry.box import Box
from ...core.io.camera import Camera, CameraMode
from ...core.io.files import Outputs
from ...core.io.opening import camera_number, open_source
from ...core.io.sources import Kind, Source
from ...core.io.video_writer import check_video_name
from ...core.parallel import in_parallel
from ...core.pipeline.result import Result, Settings
from ...core.pipeline.runner import Pipeline
from ...core.pipeline.sinks import (
    CsvSink,
    JsonLinesSink,
    Sink,
    SnapshotSink,
    VideoSink,
    sidecar_path,
)
from ..layers import DEFAULT_OPACITY
from ..qt import start_qt
from .terminal import progress_bar, say

INTERRUPTED = 130
POLL_SECONDS = 0.1


@dataclass
class Job:
    """One source and its outputs, with counts of what has been tracked."""

    spec: str
    csv: Path | None
    video: Path | None
    snapshots: Path | None
    jsonl: bool
    n_frames: int = 0
    n_tracked: int = 0
    share_done: float = 0.0


@dataclass
class Export:
    """What all the jobs of one command share."""

    settings: Settings
    layers: Collection[str]
    snapshot_period: float
    mode: CameraMode
    box: Box | None
    seconds: float | None
    _interrupted: bool = field(default=False, init=False)

    def run(self, jobs: Sequence[Job], inputs: list[Path], *, force: bool, log: bool) -> int:
        """Do the jobs, carry on past one that fails, and return the exit status."""
        outputs = Outputs([*inputs, *(Path(job.spec) for job in jobs)], force=force)
        for job in jobs:
            self._prepare(job, outputs)
        previous = signal.signal(signal.SIGINT, lambda *_: setattr(self, "_interrupted", True))
        try:
            with progress_bar(log=log) as progress:

                def tick() -> None:
                    progress("Tracking", sum(job.share_done for job in jobs) / len(jobs))

                succeeded = list(in_parallel(partial(self._attempt, tick), jobs))
        finally:
            signal.signal(signal.SIGINT, previous)
        if len(jobs) > 1:
            say(
                f"Tracked {sum(succeeded)} of {len(jobs)} sources, "
                f"{sum(job.n_frames for job in jobs)} frames in all"
            )
        if self._interrupted:
            say("Stopped by Ctrl-C. What was written up to then is complete and readable.")
            return INTERRUPTED
        return 0 if all(succeeded) else 1

    def _prepare(self, job: Job, outputs: Outputs) -> None:
        """Everything that must be checked before any work, or done on the main thread."""
        if job.csv:
            outputs.claim([job.csv, sidecar_path(job.csv)])
        if job.video:
            check_video_name(job.video)
            outputs.claim([job.video])
        if job.snapshots:
            require(
                job.snapshots.resolve() != Path(job.spec).resolve(),
                f"{job.snapshots} is also an input",
            )
            outputs.claim({job.snapshots / "frame-000001.png", *job.snapshots.glob("frame-*.png")})
        if job.video or job.snapshots:
            start_qt(display=False)
        if (index := camera_number(job.spec)) is not None:
            Camera.ask_permission(index)

    def _attempt(self, tick: Callable[[], None], job: Job) -> bool:
        try:
            return not self._interrupted and self._track(job, tick)
        except FacefitError as error:
            say(f"facefit: {error}")
            return False
        finally:
            job.share_done = 1.0

    def _track(self, job: Job, tick: Callable[[], None]) -> bool:
        source = open_source(job.spec, self.settings.model, self.mode)
        source.notify = say

        def count(result: Result) -> None:
            box = self.box if job.n_frames == 0 else None
            if box and not any(face.box == box for face in result.faces):
                say(f"{source.name}: nothing was found in the box, so the detector gives the start")
            job.n_frames += 1
            job.n_tracked += bool(result.faces)
            job.share_done = min(job.n_frames / (source.n_frames or float("inf")), 1.0)

        pipeline = Pipeline(
            source,
            self.settings,
            self._sinks(job, source),
            live=source.kind == Kind.CAMERA,
            seconds=self.seconds,
            on_result=count,
        )
        if (box := self.box) is not None:
            pipeline.command(lambda tracker: tracker.start_from(box))
        pipeline.start()
        while not pipeline.wait(POLL_SECONDS):
            tick()
            if self._interrupted or any(writer.error for writer in pipeline.writers):
                pipeline.stop()
        return self._report(job, pipeline)

    def _report(self, job: Job, pipeline: Pipeline) -> bool:
        failed = False
        if job.n_frames:
            say(f"{pipeline.source.name}: tracked in {job.n_tracked} of {job.n_frames} frames")
        for writer in pipeline.writers:
            if isinstance(
                writer.error, BrokenPipeError
            ):  # the reader has had enough, as `head` does
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            elif writer.error or writer.n_written:
                failed |= bool(writer.error)
                say(f"facefit: {writer.summary}" if writer.error else writer.summary)
        if pipeline.error:
            raise pipeline.error
        return not failed

    def _sinks(self, job: Job, source: Source) -> list[Sink]:
        sinks: list[Sink] = [JsonLinesSink(sys.stdout)] if job.jsonl else []
        if job.csv:
            sinks.append(CsvSink(job.csv, self.settings, source))
        if job.video or job.snapshots:
            from ..drawing.overlay import annotated

            draw = partial(
                annotated,
                layers=self.layers,
                opacity=DEFAULT_OPACITY,
                synthetic=source.kind == Kind.DEMO,
            )
            if job.video:
                sinks.append(VideoSink(job.video, source.rate, draw))
            if job.snapshots:
                sinks.append(SnapshotSink(job.snapshots, self.snapshot_period, draw))
        return sinks
