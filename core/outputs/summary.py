"""The summary file of a study, which keeps the rows of earlier runs."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

from ..support.files import cell_name, csv_text, write_text
from ..tables.summary import Summary


def is_summary(path: Path) -> bool:
    """Whether a file is a summary that can take further rows."""
    return path.is_file() and _rows_of(path)[:1] == [list(Summary._fields)]


def write_summary(path: Path, summaries: Sequence[Summary], videos: Collection[str]) -> None:
    """Write the rows of `videos`. Those of other videos, from earlier runs, stay."""
    names = {cell_name(video) for video in videos}
    earlier = [row for row in _rows_of(path)[1:] if row[0] not in names] if is_summary(path) else []
    rows = (
        row._replace(video=cell_name(row.video), problem=cell_name(row.problem))
        for row in summaries
    )
    write_text(path, csv_text([Summary._fields, *earlier, *rows]))


def _rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            return [row for row in csv.reader(file) if any(row)]
        except csv.Error, UnicodeDecodeError:
            return []
