"""Tracking results as text: CSV rows under OpenFace's names, and JSON Lines."""

import json
import math
from collections.abc import Sequence
from typing import Any

from ..model.model import Model
from ..tracking.face import Face

_POSE = ("pose_Tx", "pose_Ty", "pose_Tz", "pose_Rx", "pose_Ry", "pose_Rz")
_EXPRESSION = ("eye_left", "eye_right", "blink", "mouth_open")


class CsvFormat:
    """One row for each face. A frame with none has one row of zeros, with `success` 0."""

    def __init__(self, model: Model) -> None:
        self._measured = model.mean_shape_3d is not None
        columns = dict.fromkeys(_POSE[:3], "%.1f") | dict.fromkeys(_POSE[3:] + _EXPRESSION, "%.4f")
        columns = columns | {"blink": "%d"} if self._measured else {}
        columns |= {f"{axis}_{i}": "%.2f" for axis in "xy" for i in range(model.shape.n_points)}
        columns |= {f"shape_{i}": "%.3f" for i in range(model.shape.n_modes)}
        self.header = ",".join(["frame,face_id,timestamp,confidence,success", *columns]) + "\n"
        self._row = ",".join(["%d,%d,%.3f,%.3f,1", *columns.values()]) + "\n"
        self._empty = "%d,0,%.3f,0.000,0" + ",0" * len(columns) + "\n"

    def rows(self, index: int, timestamp: float, faces: Sequence[Face]) -> str:
        """The lines for one frame."""
        lines = []
        for face in faces:
            values: list[Any] = [index + 1, face.id, timestamp, face.confidence]
            if self._measured:
                yaw, pitch, roll, *position = face.head or (0.0,) * len(_POSE)
                values += [*position, *map(math.radians, (pitch, yaw, roll))]
                values += [getattr(face, name) for name in _EXPRESSION]
            lines.append(
                self._row % (*values, *face.points.T.ravel().tolist(), *face.params.tolist())
            )
        return "".join(lines) or self._empty % (index + 1, timestamp)


def json_line(index: int, timestamp: float, faces: Sequence[Face]) -> str:
    """One frame as one line of JSON."""
    described = []
    for face in faces:
        entry = {
            "id": face.id,
            "confidence": round(face.confidence, 3),
            "points": face.points.round(2).tolist(),
        }
        if face.head is not None:
            entry["head"] = {name: round(value, 2) for name, value in face.head._asdict().items()}
            entry |= {name: round(getattr(face, name), 4) for name in _EXPRESSION} | {
                "blink": face.blink
            }
        described.append(entry)
    line = {"frame": index + 1, "timestamp": round(timestamp, 4), "faces": described}
    return json.dumps(line, separators=(",", ":")) + "\n"
