"""Running one source through the pipeline into files."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...core.geometry.box import Box
from ...core.media.camera import Camera, CameraMode
from ...core.media.opening import camera_number, open_source
from ...core.media.sources import Source, SourceKind
from ...core.media.video_writer import check_video_name
from ...core.outputs.sinks import (
    CsvSink,
    JsonLinesSink,
    Sink,
    SnapshotSink,
    VideoSink,
    sidecar_path,
)
from ...core.pipeline.runner import Pipeline
from ...core.support.errors import FacefitError, require
from ...core.support.files import OverwriteGuard
from ...core.tracking.result import Result, Settings
from ..overlays import DEFAULT_OPACITY
from ..qt import start_qt
from .terminal import say

POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    """One source and its outputs."""

    spec: str
    csv: Path | None
    video: Path | None
    snapshots: Path | None
    jsonl: bool

    def claim(self, outputs: OverwriteGuard) -> None:
        """Check the outputs, before any work."""
        if self.csv:
            outputs.claim([self.csv, sidecar_path(self.csv)])
        if self.video:
            check_video_name(self.video)
            outputs.claim([self.video])
        if folder := self.snapshots:
            require(folder.resolve() != Path(self.spec).resolve(), f"{folder} is also an input")
            outputs.claim({folder / "frame-000001.png", *folder.glob("frame-*.png")})


@dataclass(frozen=True)
class Export:
    """What all the jobs of one command share."""

    settings: Settings
    layers: Collection[str]
    snapshot_period: float
    mode: CameraMode
    box: Box | None
    seconds: float | None

    def run(self, job: Job, carry_on: Callable[[float], bool]) -> int | None:
        """Do a job, on the main thread, while `carry_on(share_done)` says so.

        Returns the number of frames, or `None` after saying why it failed.
        """
        try:
            if (index := camera_number(job.spec)) is not None:
                Camera.ask_permission(index)
            return self._track(job, open_source(job.spec, self.settings.model, self.mode), carry_on)
        except FacefitError as error:
            say(f"facefit: {error}")
            return None

    def _track(self, job: Job, source: Source, carry_on: Callable[[float], bool]) -> int | None:
        source.notify, box = say, self.box
        frames: Counter[bool] = Counter({True: 0, False: 0})

        def count(result: Result) -> None:
            if box and not frames.total() and not any(face.box == box for face in result.faces):
                say(f"{source.name}: nothing was found in the box, so the detector gives the start")
            frames[bool(result.faces)] += 1

        sinks, live = self._sinks(job, source), source.kind == SourceKind.CAMERA
        pipeline = Pipeline(
            source, self.settings, sinks, live=live, seconds=self.seconds, on_result=count
        )
        if box:
            pipeline.command(lambda tracker: tracker.start_from(box))
        pipeline.start()
        while not pipeline.wait(POLL_SECONDS):
            done = min(frames.total() / (source.n_frames or float("inf")), 1.0)
            if not carry_on(done) or any(writer.error for writer in pipeline.writers):
                pipeline.stop()
        if frames.total():
            say(f"{source.name}: tracked in {frames[True]} of {frames.total()} frames")
        return frames.total() if _report(pipeline) else None

    def _sinks(self, job: Job, source: Source) -> list[Sink]:
        sinks: list[Sink] = [JsonLinesSink(sys.stdout)] if job.jsonl else []
        if job.csv:
            sinks.append(CsvSink(job.csv, self.settings, source))
        if job.video or job.snapshots:
            start_qt(display=False)
            from ..drawing.overlay import annotated

            synthetic = source.kind == SourceKind.DEMO
            draw = partial(
                annotated, layers=self.layers, opacity=DEFAULT_OPACITY, synthetic=synthetic
            )
            if job.video:
                sinks.append(VideoSink(job.video, source.rate, draw))
            if job.snapshots:
                sinks.append(SnapshotSink(job.snapshots, self.snapshot_period, draw))
        return sinks


def _report(pipeline: Pipeline) -> bool:
    """Say what became of each output, and return whether all is well."""
    failed = False
    for writer in pipeline.writers:
        if isinstance(writer.error, BrokenPipeError):  # the reader has had enough, as `head` does
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        elif writer.error or writer.n_written:
            failed |= bool(writer.error)
            say(f"facefit: {writer.summary}" if writer.error else writer.summary)
    if pipeline.error:
        raise pipeline.error
    return not failed
