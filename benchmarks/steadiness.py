"""Jitter, lag, head pose and blinks."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from data import FAST, N_FRAMES, RATE, frames_of, motion, moving_still, rest, still_faces
from rivals import ask
from scipy.signal import find_peaks
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from facefit.core import Tracker
from facefit.core.fitting.trace import Fit
from facefit.core.geometry.pose import Pose
from facefit.core.model.face68 import FACE68
from facefit.core.tracking.attempt import FrameFitter
from facefit.core.tracking.settings import DEFAULTS
from facefit.core.tracking.smoothing import Smoother

SETTLING = 5


def jitter(points, truths, units):
    """The mean change, between frames, of each landmark's offset from the truth."""
    changes = np.linalg.norm(np.diff(points - truths, axis=0), axis=2).mean(1)
    return 100 * np.nanmean((changes / units[1:])[SETTLING - 1 :])


def track(tracker, frames):
    found = (tracker.update(frame, t) for t, frame, _ in frames)
    return np.array([faces[0].points if faces else np.full((68, 2), np.nan) for faces in found])


def on_moving_stills(model, method, faces):
    rows = []
    for image, points in faces:
        row = {}
        if not Tracker(model, method).update(next(moving_still(image, points, rest))[1], 0):
            continue  # the detector gives no start
        for name, path in (("rest", rest), ("motion", motion)):
            frames = list(moving_still(image, points, path))
            truths = np.array([truth for *_, truth in frames])
            for label, smoothing in (("", 0.5), (" unsmoothed", 0.0)):
                tracked = track(Tracker(model, method, smoothing=smoothing), frames)
                row[f"jitter, {name}{label}"] = jitter(tracked, truths, FACE68.error_unit(truths))
                row[f"error, {name}{label}"] = np.nanmean(FACE68.point_errors(tracked, truths))
        starts = ((frame, model.shape.pose_of(truth)) for _, frame, truth in frames)
        full = np.array(
            [FrameFitter.of(model, method, f).attempt(pose).fit.points for f, pose in starts]
        )
        row["error, motion, fitted from the true pose"] = FACE68.point_errors(full, truths).mean()
        row["roll error"] = roll_error(model, method, image, points)
        rows.append(row)
    return {key: float(np.nanmean([row[key] for row in rows])) for key in rows[0]} | {
        "faces": len(rows)
    }


def roll_error(model, method, image, points):
    """Degrees by which the reported roll misses the turn of a still, up to 40°."""
    tracker, misses = Tracker(model, method), []
    for t, frame, _ in moving_still(image, points, lambda t: Pose(angle=np.radians(30 * t))):
        misses += [face.head.roll + 30 * t for face in tracker.update(frame, t)]
    return np.abs(np.subtract(misses, misses[0])).mean()


def expression_series(model, method, smoothing):
    tracker, rows = Tracker(model, method, smoothing=smoothing), []
    for frame in frames_of("talking-face.mp4"):
        faces = tracker.update(frame.image, frame.timestamp)
        face = faces[0] if faces else None
        rows.append(
            ((face.eye_left + face.eye_right) / 2, face.mouth_open, face.blink)
            if face
            else (np.nan, np.nan, 0)
        )
    return np.array(rows, float).T


def kept_by_smoothing(raw, smoothed, prominence):
    """The mean share of their height that peaks keep, and the share at most one frame late."""
    peaks, about = find_peaks(raw, prominence=prominence, wlen=25)
    depths, timely = [], []
    for peak, height in zip(peaks, about["prominences"], strict=True):
        window = smoothed[max(peak - 2, 0) : peak + 5]
        depths.append(1 - (raw[peak] - window.max()) / height)
        half, rising = raw[peak] - height / 2, peak
        while rising > 0 and raw[rising - 1] >= half:
            rising -= 1
        timely.append(smoothed[rising : rising + 2].max() >= half)
    return float(np.mean(depths)), float(np.mean(timely))


def on_talking_face(model, method, labelled):
    (eyes, mouth, _), (smooth_eyes, smooth_mouth, blink) = (
        expression_series(model, method, s) for s in (0, 0.5)
    )
    figures = {}
    for name, raw, smoothed, prominence in (
        ("blinks", -eyes, -smooth_eyes, 0.1),
        ("mouth openings", mouth, smooth_mouth, 0.08),
    ):
        figures[f"depth kept, {name}"], figures[f"on time, {name}"] = kept_by_smoothing(
            raw, smoothed, prominence
        )
    edges = np.flatnonzero(np.diff(np.r_[0, blink[: labelled["n_frames"]], 0])).reshape(-1, 2)
    true = np.array(labelled["blinks"])
    meets = (edges[:, None, 0] <= true[:, 1] + 1) & (edges[:, None, 1] >= true[:, 0])
    return figures | {
        "blinks found": meets.any(0).mean(),
        "reported blinks that are real": meets.any(1).mean(),
    }


def with_our_filter(model, series):
    """Another tracker's 68 points, through facefit's filter at its default strength."""
    smoother = Smoother(model.shape, model.scheme)
    fits = (Fit.of(model.shape, points) for points in series)
    return np.array(
        [smoother.update(fit, k / RATE, DEFAULTS.smoothing) for k, fit in enumerate(fits)]
    )


def mediapipe_jitter(model, faces):
    """Of the vertex nearest to each landmark. Its truth is where it lies on average."""
    jitters = defaultdict(list)
    for name, path in (("rest", rest), ("motion", motion)):
        clips = [list(moving_still(image, points, path)) for image, points in faces]
        frames = [frame for clip in clips for _, frame, _ in clip]
        if not (found := ask("mediapipe", "video", frames=frames, length=N_FRAMES)):
            return None
        series = found["points"][..., :2].reshape(len(clips), N_FRAMES, -1, 2)
        for clip, meshes in zip(clips, series, strict=True):
            if not np.isfinite(meshes).all():
                continue
            truths = np.array([truth for *_, truth in clip])
            points = meshes[:, cdist(truths[0], meshes[0]).argmin(1)].astype(float)
            poses = [Pose.between(truths[0], truth) for truth in truths]
            usual = np.mean([q.inverse().apply(p) for q, p in zip(poses, points, strict=True)], 0)
            own, units = np.array([pose.apply(usual) for pose in poses]), FACE68.error_unit(truths)
            jitters[f"jitter, {name}"].append(jitter(with_our_filter(model, points), own, units))
            jitters[f"jitter, {name} unsmoothed"].append(jitter(points, own, units))
    return {name: np.mean(values) for name, values in jitters.items()}


def against_mediapipe_pose(model):
    """Mean degrees from the pose of MediaPipe's 3D landmarks, less a constant offset."""
    frames = [frame.image for frame in frames_of("head-turns.mp4")]
    if not (found := ask("mediapipe", "video", frames=frames)):
        return {"MediaPipe": None}
    shapes_3d = found["points"] - found["points"].mean(1, keepdims=True)
    # Its mean face, turned so that the eyes are level and the forehead is above the chin.
    usual = shapes_3d.mean(0)
    across, down = usual[263] - usual[33], usual[152] - usual[10]
    frontal = Rotation.align_vectors([(1, 0, 0), (0, 1, 0)], [across, down], [np.inf, 1])[0].apply(
        usual
    )
    theirs = np.array(
        [
            Rotation.align_vectors(shape_3d, frontal)[0].as_euler("XYZ", degrees=True)[:2]
            for shape_3d in shapes_3d
        ]
    )
    rows = {}
    for method in FAST:
        tracker = Tracker(model, method)
        heads = [tracker.update(frame, index / 30)[0].head for index, frame in enumerate(frames)]
        misses = np.array([(head.pitch, head.yaw) for head in heads]) - theirs
        rows[method] = dict(
            zip(("pitch", "yaw"), np.abs(misses - misses.mean(0)).mean(0), strict=True)
        )
    return rows


def tables(model):
    faces, labelled = still_faces(), json.loads(Path(__file__).with_name("blinks.json").read_text())
    yield (
        "Moving stills",
        {m: on_moving_stills(model, m, faces) for m in FAST}
        | {"MediaPipe": mediapipe_jitter(model, faces)},
    )
    yield "talking-face.mp4", {method: on_talking_face(model, method, labelled) for method in FAST}
    yield "Head pose against MediaPipe's, head-turns.mp4", against_mediapipe_pose(model)
