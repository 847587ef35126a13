"""One line of JSON for each frame, on standard output."""

import json
import sys
from dataclasses import dataclass
from typing import Any

from ..measures import measures_of
from ..support.files import ignore_closed_pipe
from ..tracking.face import Face
from ..tracking.result import Result
from .output import Output, ReaderGone, Run, Sink


@dataclass(frozen=True)
class JsonLinesOutput(Output):
    """Each line is flushed at once."""

    def open(self, run: Run) -> Sink:
        return _JsonLinesSink(run)


class _JsonLinesSink(Sink):
    name = "standard output"

    def __init__(self, run: Run) -> None:
        self._measures = measures_of(run.model)

    def prepare(self, result: Result) -> str:
        line = {
            "frame": result.frame.index + 1,
            "timestamp": round(result.frame.timestamp, 4),
            "faces": [self._described(face) for face in result.faces],
        }
        line |= {"excluded": True} if result.is_excluded else {}
        return json.dumps(line, separators=(",", ":")) + "\n"

    def write(self, item: str) -> None:
        try:
            sys.stdout.write(item)
            sys.stdout.flush()
        except OSError as error:
            if not ignore_closed_pipe(error):
                raise
            raise ReaderGone from error

    def _described(self, face: Face) -> dict[str, Any]:
        values = {m.name: m.json(value) for m, value in face.measures.of(self._measures)}
        values = {name: value for name, value in values.items() if value is not None}
        return {"id": face.id, "confidence": round(face.confidence, 3), **values}
