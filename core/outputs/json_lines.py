"""One line of JSON for each frame, on standard output."""

import errno
import json
import os
import sys
from dataclasses import dataclass
from typing import Any

from ..measures import measures_of
from ..tracking.face import Face
from ..tracking.result import Result
from .output import Output, ReaderGone, Run, Sink

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # the second is Windows'


@dataclass(frozen=True)
class JsonLinesOutput(Output):
    """Each line is flushed at once."""

    def open(self, run: Run) -> Sink:
        return _JsonLinesSink(run)


class _JsonLinesSink(Sink):
    name = "standard output"

    def __init__(self, run: Run) -> None:
        self._measures = [measure for measure in measures_of(run.model) if measure.in_json]

    def prepare(self, result: Result) -> str:
        line = {
            "frame": result.frame.index + 1,
            "timestamp": round(result.frame.timestamp, 4),
            "faces": [self._described(face) for face in result.faces],
        }
        return json.dumps(line, separators=(",", ":")) + "\n"

    def write(self, item: str) -> None:
        try:
            sys.stdout.write(item)
            sys.stdout.flush()
        except OSError as error:
            if error.errno not in _CLOSED_PIPE:
                raise
            # Python flushes once more as it exits, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise ReaderGone from error

    def _described(self, face: Face) -> dict[str, Any]:
        values = {m.name: m.json(value) for m, value in face.measures.of(self._measures)}
        return {"id": face.id, "confidence": round(face.confidence, 3), **values}
