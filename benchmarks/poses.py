"""Faces in every pose: finding them from nothing, following a turn, and knowing what is hidden."""

import re
from collections import defaultdict

import cv2
import numpy as np
from data import FAST, annotations, data_path, first_face
from rivals import ask
from scipy.spatial.transform import Rotation
from scipy.stats import rankdata

from facefit.core import Box, Tracker
from facefit.core.geometry.pose import Pose
from facefit.core.media.images import read_image
from facefit.core.support.arrays import placed

BANDS = {"under 30°": (0, 30), "30° to 60°": (30, 60), "beyond": (60, 181)}
HIT, HARD_HIT = 5, 12
FIELD_OF_VIEW = 20
TURN = [*range(0, 90, 15), *range(90, -90, -15), *range(-90, 1, 15)]
N_NEAREST = 12
MASK = [*range(1, 16), 28]


def points_of(faces):
    return np.array([face.points if face else np.full((68, 2), np.nan) for face in faces])


def wide_errors(points, truths):
    """In per cent of the longer side of the labelled points' box. Infinite with no face."""
    sides = (np.nanmax(truths, 1) - np.nanmin(truths, 1)).max(1)
    distances = np.nan_to_num(np.linalg.norm(points - truths, axis=2), nan=np.inf)
    labelled = np.isfinite(truths[..., 0])
    return 100 * np.mean(distances, 1, where=labelled) / sides


def mesh_to_68(meshes, truths):
    """Weights that make each landmark a mean of its nearest vertices, fitted on these faces."""
    sides = (np.nanmax(truths, 1) - np.nanmin(truths, 1)).max(1)
    apart = np.linalg.norm(meshes.mean(1) - np.nanmean(truths, 1), axis=1) / sides
    weights = np.zeros((68, meshes.shape[1]))
    for k in range(68):
        usable = (apart < 0.3) & np.isfinite(truths[:, k, 0])
        offsets = (meshes[usable] - truths[usable, k, None]) / sides[usable, None, None]
        nearest = np.median(np.linalg.norm(offsets, axis=2), 0).argsort()[:N_NEAREST]
        rows = offsets[:, nearest].transpose(0, 2, 1).reshape(-1, N_NEAREST)
        least = np.linalg.solve(rows.T @ rows + 1e-6 * np.eye(N_NEAREST), np.ones(N_NEAREST))
        weights[k, nearest] = least / least.sum()
    return weights


def by_band(errors, yaws, angles=None):
    row, hit = {}, errors < HIT
    bands = {name: (low <= abs(yaws)) & (abs(yaws) < high) for name, (low, high) in BANDS.items()}
    row |= {f"hits, {name} (%)": 100 * hit[band].mean() for name, band in bands.items()}
    row |= {f"error, {name}": errors[band & hit].mean() for name, band in bands.items()}
    if angles is not None:
        row |= {f"head angle, {name}": angles[band & hit].mean() for name, band in bands.items()}
    return row


def skin_brightness(item):
    """The median grey level between the brows and the mouth. Light counts as much as skin."""
    grey = cv2.cvtColor(read_image(item.image), cv2.COLOR_BGR2GRAY)
    hull = cv2.convexHull(np.int32(placed(item.points()[17:]).round()))
    return np.median(grey[cv2.fillConvexPoly(np.zeros_like(grey), hull, 1) > 0])


def by_brightness(errors, greys):
    """A row for each quarter of the faces, the darkest first."""
    return {
        f"grey {greys[part].min():.0f} to {greys[part].max():.0f}": {
            f"{name} {column}": value
            for name, every in errors.items()
            for column, value in (
                ("hits (%)", 100 * np.mean(every[part] < HIT)),
                ("error", every[part][every[part] < HIT].mean()),
            )
        }
        for part in np.array_split(greys.argsort(), 4)
    }


def head_angles(faces, true_angles):
    heads = [(f.head.pitch, f.head.yaw, f.head.roll) if f else (0, 0, 0) for f in faces]
    found, true = (Rotation.from_euler("XYZ", a, degrees=True) for a in (heads, true_angles))
    return np.degrees((found.inv() * true).magnitude())


def auc(higher, lower):
    """The chance that a value of `higher` is above one of `lower`."""
    ranks = rankdata(np.r_[higher, lower])[: len(higher)]
    return float((ranks.mean() - (len(higher) + 1) / 2) / len(lower))


def visibility(faces, items, hit):
    visible = np.array([face.visible for face, good in zip(faces, hit, strict=True) if good])
    records = [item.record for item, good in zip(items, hit, strict=True) if good]
    away = np.array([np.isnan(record.points[:, 0]) for record in records])
    covered = np.array([record.covered for record in records])
    in_view = visible[~away & ~covered]
    return {"covered": auc(in_view, visible[covered]), "turned away": auc(in_view, visible[away])}


def turns():
    """Each person, series and tilt as a video that pans to both sides, with its true boxes."""
    series = defaultdict(dict)
    for path in sorted(data_path("faces/dev/turns").glob("*.jpg")):
        person, tilt, pan = re.fullmatch(r"person(\d{3})\d\d([+-]\d+)([+-]\d+)", path.stem).groups()
        x, y, width, height = map(float, path.with_suffix(".txt").read_text().split()[-4:])
        series[person, tilt][int(pan)] = path, Box(x - width / 2, y - height / 2, width, height)
    for pans in series.values():
        pictures = {pan: (read_image(path), box) for pan, (path, box) in pans.items()}
        yield [pictures[pan] for pan in TURN for _ in range(3)]


def on_the_face(points, box):
    centre = (points.min(0) + points.max(0)) / 2
    return bool(np.linalg.norm(centre - box.centre) < box.width / 2)


def on_turns(model, method):
    held = []
    for video in turns():
        tracker = Tracker(model, method)
        for index, (image, box) in enumerate(video):
            held.append(any(on_the_face(f.points, box) for f in tracker.update(image, index / 15)))
    return {"on the face (%)": 100 * np.mean(held)}


def mediapipe_on_turns():
    videos = list(turns())
    images, boxes = zip(*(frame for video in videos for frame in video), strict=True)
    if not (found := ask("mediapipe", "video", frames=images, length=len(videos[0]))):
        return None
    return {
        "on the face (%)": 100
        * np.mean([*map(on_the_face, found["points"][..., :2], boxes, strict=True)])
    }


def hard_start(kind, image, points, rng):
    """A face on a black frame, made hard to find in one way, and its true points."""
    width, x = 560 if kind == "close" else 180, 36 if kind == "edge" else 320
    angle = np.radians(45) if kind == "rolled" else 0
    pose = Pose(x, 240, width / np.ptp(points[:, 0]), angle).after(
        Pose(*Box.around(points).centre).inverse()
    )
    frame, truth = cv2.warpAffine(image, pose.matrix(), (640, 480)), pose.apply(points)
    if kind == "mask":
        cv2.fillPoly(frame, [np.int32(truth[MASK].round())], (230, 200, 150))
    if kind == "side light":
        dark = 0.08 * frame[:, :320] + rng.normal(0, 2, (480, 320, 1))
        frame[:, :320] = dark.round().clip(0, 255)
    return frame, truth


def hard_starts(model, items, mesh_weights):
    rows, rng = defaultdict(dict), np.random.default_rng(0)
    pictures = [(read_image(item.image), item.points()) for item in items]
    for kind in ("side light", "mask", "close", "edge", "rolled"):
        frames, truths = zip(*(hard_start(kind, *pair, rng) for pair in pictures), strict=True)
        fits = {m: points_of(first_face(model, m, frame) for frame in frames) for m in FAST}
        if mesh_weights is not None:
            meshes = ask("mediapipe", "video", frames=frames, length=1)["points"]
            fits["MediaPipe"] = mesh_weights @ meshes[..., :2]
        for name, points in fits.items():
            errors = model.scheme.point_errors(points, np.array(truths)).mean(1)
            rows[name][kind] = int((errors < HARD_HIT).sum())
    return rows


def tables(model):
    items = annotations("faces/test/aflw")
    lines = data_path("faces/test/aflw/head-pose.txt").read_text().splitlines()[1:]
    poses = {name: angles for name, *angles in map(str.split, lines)}
    angles = np.array([poses[item.image.name] for item in items], float)
    truths, rows, hidden, errors = np.array([item.points() for item in items]), {}, {}, {}
    for method in FAST:
        images = (read_image(item.image) for item in items)
        faces = [first_face(model, method, i, field_of_view=FIELD_OF_VIEW) for i in images]
        errors[method] = wide_errors(points_of(faces), truths)
        rows[method] = by_band(errors[method], angles[:, 1], head_angles(faces, angles))
        hidden[method] = visibility(faces, items, errors[method] < HIT)
    rows["MediaPipe"] = weights = None
    if found := ask("mediapipe", "stills", paths=[str(item.image) for item in items]):
        meshes = found["points"][..., :2]
        weights = mesh_to_68(meshes, truths)
        errors["MediaPipe"] = wide_errors(weights @ meshes, truths)
        rows["MediaPipe"] = by_band(errors["MediaPipe"], angles[:, 1])
    yield f"From nothing, on {len(items)} faces in every pose", rows
    yield "By skin brightness", by_brightness(errors, np.array([*map(skin_brightness, items)]))
    yield "Visibility, as the area under the ROC curve", hidden
    yield "Turns", {m: on_turns(model, m) for m in FAST} | {"MediaPipe": mediapipe_on_turns()}
    hard = annotations("faces/test/lfpw")[::4]
    yield f"Hard starts, of {len(hard)}", hard_starts(model, hard, weights)
