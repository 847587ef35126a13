"""Data made on the spot: kites that owe nothing to any model, and scenes of synthetic faces."""

import av
import cv2
import numpy as np

from facefit.core.datasets.formats import pts
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo, render
from facefit.core.media.video_writer import VideoWriter

KITE = np.array(
    [
        (0, -0.5),
        (0.2, -0.32),
        (0.4, -0.12),
        (0.2, 0.12),
        (0.08, 0.3),
        (0, 0.5),
        (-0.08, 0.3),
        (-0.2, 0.12),
        (-0.4, -0.12),
        (-0.2, -0.32),
    ]
)


def kite(seed, pose=None):
    """A picture of a ten-point kite, and its points."""
    rng = np.random.default_rng(seed)
    shape = KITE * (rng.uniform(0.8, 1.2), 1)
    shape[:, 0] += rng.uniform(-0.4, 0.4) * shape[:, 1] ** 2
    shape[[2, 8], 1] += rng.uniform(-0.08, 0.08)
    pose = pose or Pose(*rng.uniform(110, 130, 2), rng.uniform(115, 140), rng.uniform(-0.15, 0.15))
    points = pose.apply(shape)
    image = cv2.resize(rng.integers(30, 90, (6, 6, 3), np.uint8), (240, 240))
    corners = np.rint(points * 16).astype(np.int32)
    cv2.fillPoly(image, [corners], rng.integers(170, 240, 3).tolist(), cv2.LINE_AA, 4)
    cv2.polylines(image, corners[[[0, 5], [2, 8]]], False, (60, 40, 120), 2, cv2.LINE_AA, 4)
    return image, points


def write_kites(folder, count, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + count):
        image, points = kite(seed)
        cv2.imwrite(str(folder / f"kite{seed:02}.png"), image)
        (folder / f"kite{seed:02}.pts").write_text(pts.dumps(points))
    return folder


def face_scene(model, *poses, size=(640, 480)):
    """A frame with a synthetic face at each pose, the later in front, and their true points."""
    demo, truths = Demo(model), []
    away = model.shape.mean * 50 - 5000
    frame = empty = render(model, away, demo.truth(0)[1], size)
    for index, pose in enumerate(poses):
        truths.append(pose.apply(model.shape.mean))
        layer = render(model, truths[-1], demo.truth(45 * index)[1], size)
        mask = np.zeros(frame.shape[:2], np.uint8)
        cv2.circle(mask, (round(pose.x), round(pose.y)), round(0.75 * pose.scale), 1, cv2.FILLED)
        frame = np.where(mask[..., None] & (layer != empty).any(2, keepdims=True), layer, frame)
    return frame, truths


def error(model, points, truth):
    return model.scheme.point_errors(points, truth).mean()


def write_numbered(path, codec, *, open_groups=False, ticks=range(240), sound=0):
    """A 60 fps video whose frames show their own number, with B-frames where the codec has them."""
    rng = np.random.default_rng(0)
    with av.open(
        path, "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}
    ) as file:
        options = {"g": "40", "bf": "2" if codec[:4] in ("libx", "mpeg") else "0"}
        if codec == "libx264":
            options["x264-params"] = f"open-gop={open_groups:d}:scenecut=0:b-adapt=0"
        video = file.add_stream(codec, 60, options, width=128, height=64, bit_rate=400_000)
        video.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        audio = file.add_stream("aac", 8000, layout="mono") if sound else None
        for number, tick in enumerate(ticks):
            image = rng.integers(100, 140, (64, 128), np.uint8)
            image[:32] = (255 * (number >> np.arange(8) & 1)).repeat(16)
            frame = av.VideoFrame.from_ndarray(image, "gray")
            frame.pts = tick
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(
                np.zeros((1, 8000 * sound), np.float32), "fltp", "mono"
            )
            silence.sample_rate, silence.pts = 8000, 0
            file.mux([*audio.encode(silence), *audio.encode()])
    return path


def frame_number(image):
    return int((image[16, 8::16, 1] > 127) @ (1 << np.arange(8)))


def write_video(path, frames, rate=30):
    writer = VideoWriter(path, rate)
    for index, frame in enumerate(frames):
        writer.write(frame, index / rate)
    writer.close()
    return path
