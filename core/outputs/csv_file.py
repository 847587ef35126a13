"""A CSV file under OpenFace's names, and the JSON file beside it that says how it was made."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..model.model_file import model_id
from ..statistics.head import EYE_SPAN
from ..support.files import OverwriteGuard, cell_name, csv_text, write_text
from ..tables.table import Table
from ..tracking.result import Result
from ..tracking.settings import Settings
from .output import Output, Run, Sink


def sidecar_path(csv: Path) -> Path:
    """The JSON file that says how a CSV file was made."""
    return csv.with_suffix(".json")


@dataclass(frozen=True)
class CsvOutput(Output):
    """Every measure of every face."""

    target: Path

    def claim(self, guard: OverwriteGuard) -> None:
        guard.claim([self.target, sidecar_path(self.target)])

    def open(self, run: Run) -> Sink:
        return _CsvSink(self.target, run)


class _CsvSink(Sink):
    """The file holds only whole rows at every moment."""

    def __init__(self, path: Path, run: Run) -> None:
        self.name = str(path)
        self._path = path
        self._run = run
        self._table = Table(run.model)
        self._file: Any = None
        self._size = 0
        self._settings: Settings | None = None
        self._record: dict[str, Any] = {}

    def prepare(self, result: Result) -> tuple[bytes, int, Settings]:
        text = self._table.text(self._table.rows(result))
        if self._run.source.paths and (path := result.frame.path):
            text = text.replace(b"\n", csv_text([["", cell_name(path.name)]]).encode())
        return text, result.frame.index, result.settings

    def write(self, item: tuple[bytes, int, Settings]) -> None:
        data, index, settings = item
        if settings != self._settings:
            self._note(settings, index)
        if self._file is None:
            names = [column.name for column in self._table.columns]
            names += ["picture"] * bool(self._run.source.paths)
            self._file, data = self._path.open("wb", buffering=0), csv_text([names]).encode() + data
        try:
            written = 0
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise
        self._size += len(data)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _note(self, settings: Settings, index: int) -> None:
        """Write the sidecar, with the first settings or with a change."""
        source, model = self._run.source, self._run.model
        if self._settings is not None:
            self._record.setdefault("changes", []).append({"frame": index + 1, **asdict(settings)})
        else:
            self._record = {
                "facefit": version("facefit"),
                "source": source.name,
                "model": model.card.name,
                "model_id": model_id(model),
                "eye_span_mm": EYE_SPAN,
                **asdict(settings),
                **(
                    {"pictures": [path and path.name for path in source.paths]}
                    if source.paths
                    else {}
                ),
                "units": {
                    column.name: column.unit for column in self._table.columns if column.unit
                },
            }
        self._settings = settings
        write_text(sidecar_path(self._path), json.dumps(self._record, indent=2) + "\n")
