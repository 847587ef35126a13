"""A fit written out as a strip of pictures, an animation, and its numbers."""

import json
from pathlib import Path
from typing import Any

import cv2

from ...core.fitting.trace import Step
from ...core.inspection.traced_fit import Inspection
from ...core.media.images import write_image
from ...core.support.files import replacing, write_text
from .steps import contact_sheet, render_step

SIDE = 380
STEP_MILLISECONDS = 450
_NUMBERS = ("k", "energy", "landmarks", "proposed", "costs", "contributions")


def trace_paths(folder: Path, stem: str) -> list[Path]:
    """The strip, the animation and the numbers."""
    return [folder / f"{stem}-{name}" for name in ("strip.png", "fit.gif", "trace.json")]


def export_trace(inspection: Inspection, folder: Path, stem: str) -> None:
    """Write the files of `trace_paths`. Any thread may call this."""
    strip, film, numbers = trace_paths(folder, stem)
    pictures = [render_step(inspection, index, SIDE) for index in range(len(inspection.steps))]
    write_image(strip, contact_sheet(pictures, 6))

    animation = cv2.Animation()
    animation.frames = pictures
    animation.durations = [STEP_MILLISECONDS] * (len(pictures) - 1) + [4 * STEP_MILLISECONDS]
    with replacing(film) as temporary:
        temporary.write_bytes(cv2.imencodeanimation(".gif", animation)[1].tobytes())

    steps = [
        _numbers(step)
        | {name: float(values[index]) for name, values in inspection.measures.items()}
        for index, step in enumerate(inspection.steps)
    ]
    document = {"method": inspection.method, "points": inspection.fit.points, "steps": steps}
    write_text(numbers, json.dumps(document, default=lambda array: array.round(5).tolist()) + "\n")


def _numbers(step: Step) -> dict[str, Any]:
    pose, params, points = step.fit
    return {
        "level": step.level + 1,
        "accepted": step.accepted,
        "pose": {"x": pose.x, "y": pose.y, "scale": pose.scale, "angle": pose.angle},
        "params": params,
        "points": points,
        **{name: getattr(step.evidence, name) for name in _NUMBERS if hasattr(step.evidence, name)},
    }
