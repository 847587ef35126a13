"""A CSV file under OpenFace's names, and the JSON file beside it that says how it was made."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..measures import measures_of
from ..measures.corrected import EXCLUDED
from ..model.model import Model
from ..model.model_file import model_id
from ..statistics.head import EYE_SPAN
from ..support.files import OverwriteGuard, cell_name, csv_text, write_text
from ..tracking.result import Result
from ..tracking.settings import Settings
from .output import Output, Run, Sink

_FIRST = "frame,face_id,timestamp,confidence,success"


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


class Table:
    """One row for each face. A frame with none has one row of zeros, with `success` 0.

    With `pictures`, each row ends in the name of its frame's file.
    """

    def __init__(self, model: Model, *, pictures: bool = False) -> None:
        self._measures = [
            (measure, columns) for measure in measures_of(model) if (columns := measure.columns())
        ]
        self.columns = [column for _, columns in self._measures for column in columns]
        names, cells = [c.name for c in self.columns], [f"%.{c.decimals}f" for c in self.columns]
        self.header = ",".join([_FIRST, *names, *["picture"] * pictures]) + "\n"
        self._row = ",".join(["%d,%d,%.3f,%.3f,1", *cells])
        self._empty = ",".join(
            ["%d,0,%.3f,0.000,0", *("%d" if c == EXCLUDED else "0" for c in self.columns)]
        )
        self._pictures = pictures

    def rows(self, result: Result) -> str:
        """The lines for one frame."""
        frame, lines = result.frame, []
        for face in result.faces:
            cells = [frame.index + 1, face.id, frame.timestamp, face.confidence]
            for measure, columns in self._measures:
                value = face.measures[measure.name]
                cells += [measure.missing] * len(columns) if value is None else measure.cells(value)
            lines.append(self._row % tuple(cells))
        lines = lines or [self._empty % (frame.index + 1, frame.timestamp, result.is_excluded)]
        end = (
            csv_text([["", cell_name(frame.path.name)]]) if self._pictures and frame.path else "\n"
        )
        return end.join(lines) + end


class _CsvSink(Sink):
    """The file holds only whole rows at every moment."""

    def __init__(self, path: Path, run: Run) -> None:
        self.name = str(path)
        self._path = path
        self._run = run
        self._table = Table(run.model, pictures=bool(run.source.paths))
        self._file: Any = None
        self._size = 0
        self._settings: Settings | None = None
        self._record: dict[str, Any] = {}

    def prepare(self, result: Result) -> tuple[str, int, Settings]:
        return self._table.rows(result), result.frame.index, result.settings

    def write(self, item: tuple[str, int, Settings]) -> None:
        rows, index, settings = item
        if settings != self._settings:
            self._note(settings, index)
        if self._file is None:
            self._file, rows = self._path.open("wb", buffering=0), self._table.header + rows
        data = rows.encode()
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
        source, model, _ = self._run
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
                "units": {column.name: column.unit for column in self._table.columns},
            }
        self._settings = settings
        write_text(sidecar_path(self._path), json.dumps(self._record, indent=2) + "\n")
