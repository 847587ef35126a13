"""How well a track holds on each real clip, with a contact sheet to look at."""

import cv2
import numpy as np
from data import CACHE, FAST, data_path, frames_of

from facefit.app.drawing.steps import contact_sheet
from facefit.core import Box, Tracker

SEVERAL = {"three-people.avi": 3, "two-people-roll.gif": 2}
FIRST_BOX = 299
N_TILES = 24
COLOURS = ((0, 255, 0), (0, 160, 255), (255, 160, 0), (255, 0, 255), (0, 255, 255), (0, 0, 255))


def clip_names():
    return sorted(path.name for path in data_path("videos").iterdir() if path.suffix != ".txt")


def on_clip(model, method, clip):
    tracker, tracked = Tracker(model, method, SEVERAL.get(clip, 1)), {}
    first = FIRST_BOX if clip.startswith("dark") else 0
    for frame in frames_of(clip):
        if frame.index >= first:
            tracked[frame.index] = tracker.update(frame.image, frame.timestamp)
    write_sheet(model, clip, tracked, CACHE / "sheets" / f"{method}-{clip}.jpg")
    figures = {
        "frames": len(tracked),
        "with a face (%)": 100 * np.mean([bool(faces) for faces in tracked.values()]),
        "ids": len({face.id for faces in tracked.values() for face in faces}),
    }
    return figures | (against_boxes(tracked) if first else {}), tracked


def against_boxes(tracked):
    boxes = np.loadtxt(data_path("videos/dark-to-bright.boxes.txt"), delimiter=",")
    on = wrong = 0
    for index, truth in enumerate(map(Box._make, boxes), FIRST_BOX):
        for face in tracked.get(index, ()):
            near = np.linalg.norm(face.points.mean(0) - truth.centre) <= 0.3 * truth.width
            right = near and 0.65 <= np.ptp(face.points[:, 0]) / truth.width <= 1.35
            on, wrong = on + right, wrong + (not right)
    return {"on the face (%)": 100 * on / len(boxes), "wrong (%)": 100 * wrong / len(boxes)}


def write_sheet(model, clip, tracked, path):
    """Evenly spaced frames, and the least confident ones."""
    doubtful = sorted(
        (i for i in tracked if tracked[i]), key=lambda i: min(f.confidence for f in tracked[i])
    )
    indices = {
        *np.linspace(min(tracked), max(tracked), N_TILES - 6).astype(int).tolist(),
        *doubtful[:18:3],
    }
    tiles = []
    for frame in frames_of(clip):
        if frame.index in indices:
            zoom = 260 / max(frame.image.shape)
            tile = cv2.resize(frame.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            for face in tracked[frame.index]:
                lines = [np.int32(face.points[list(c)] * zoom * 16) for c in model.scheme.contours]
                cv2.polylines(
                    tile, lines, False, COLOURS[face.id % len(COLOURS)], 1, cv2.LINE_AA, 4
                )
            words = " ".join(
                [str(frame.index), *(f"{face.confidence:.2f}" for face in tracked[frame.index])]
            )
            tiles.append(cv2.putText(tile, words, (3, 13), 0, 0.42, (0, 255, 255)))
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), contact_sheet(tiles, 6))


def tables(model):
    for method in FAST:
        yield f"Clips, {method}", {clip: on_clip(model, method, clip)[0] for clip in clip_names()}
    print(f"Contact sheets are in {CACHE / 'sheets'}")
