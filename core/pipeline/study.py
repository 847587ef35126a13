"""A study: many sources tracked into one folder, with their events and a summary."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..media.images import IMAGE_SUFFIXES
from ..media.opening import SourceSpec
from ..outputs.csv_file import CsvOutput
from ..outputs.events import EventsOutput
from ..outputs.summary import is_summary, write_summary
from ..support.files import OverwriteGuard, files_in
from ..support.monitor import Monitor
from ..tables.summary import Summary
from .batch import run_batch
from .export import Export, ExportReport

SUMMARY_NAME = "summary.csv"


@dataclass(frozen=True)
class Study:
    """Several exports and their summary. The command line and the window both run a `Study`."""

    exports: tuple[Export, ...]
    summary: Path | None
    """Where the summary goes, if there is to be one."""

    @classmethod
    def plan(cls, sources: Sequence[str], out: Path, like: Export, guard: OverwriteGuard) -> Self:
        """An export `like` this one for each source, and for each video in or below a folder."""
        exports = []
        named = [pair for text in sources for pair in _named(replace(like.source, text=text))]
        for source, name in named:
            target = out / name
            outputs = [*like.outputs, CsvOutput(Path(f"{target}.csv"))]
            has_events = source.is_video and not any(isinstance(o, EventsOutput) for o in outputs)
            outputs += [EventsOutput(Path(f"{target}.events.csv"))] * has_events
            title = (name.parent / Path(source.text).name).as_posix() if source.is_video else None
            exports.append(
                replace(like, source=source, outputs=tuple(outputs), summarised_as=title)
            )
        is_one = [source.text for source, _ in named] == list(sources[:1])
        summary = (
            None if is_one or not any(e.summarised_as for e in exports) else out / SUMMARY_NAME
        )
        if summary and any(Path(f"{out / name}.csv") == summary for _, name in named):
            summary = summary.with_name(f"_{SUMMARY_NAME}")  # a source has its name
        for output in (output for export in exports for output in export.outputs):
            output.claim(guard)
        if summary and not is_summary(summary):
            guard.claim([summary], "lacks a summary's header, commas or UTF-8, so it cannot grow")
        return cls(tuple(exports), summary)

    def with_saved_corrections(self) -> Self:
        """With each export using the corrections that lie beside its video."""
        return replace(self, exports=tuple(e.with_saved_corrections() for e in self.exports))

    def run(self, monitor: Monitor, on_report: Callable[[Export, ExportReport], None]) -> None:
        """Run every export, and write the summary of the videos, tracked or failed."""
        rows: dict[str, list[Summary]] = {}

        def take(export: Export, report: ExportReport) -> None:
            if name := export.summarised_as:
                problems = report.problems or ("stopped before the end",) * monitor.cancelled()
                found = report.summaries or [Summary(name)]
                rows[name] = [row._replace(problem="; ".join(problems)) for row in found]
                report = report._replace(summaries=tuple(rows[name]))
            on_report(export, report)

        run_batch(self.exports, monitor, take)
        if self.summary and rows:
            ordered = [
                row for export in self.exports for row in rows.get(export.summarised_as or "", ())
            ]
            write_summary(self.summary, ordered, rows)
            monitor.say(f"Wrote {self.summary}")


def _named(source: SourceSpec) -> Iterator[tuple[SourceSpec, Path]]:
    """What a source stands for, each with the path of its results, less their suffix."""
    path = Path(source.text)
    if not path.is_dir():
        yield source, Path(path.stem)
        return
    videos = source.videos()
    if not videos or files_in(path, IMAGE_SUFFIXES):
        # A folder's name has no suffix, whatever dots it holds.
        yield source, Path(Path(os.path.abspath(path)).name)  # noqa: PTH100
    stems = Counter(str(video.with_suffix("")).lower() for video in videos)
    for video in videos:
        name, is_shared = video.relative_to(path), stems[str(video.with_suffix("")).lower()] > 1
        yield (
            replace(source, text=str(video), rate=None),
            name if is_shared else name.with_suffix(""),
        )
