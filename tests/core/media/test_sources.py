import threading
from contextlib import closing

import av
import cv2
import numpy as np
import pytest
from stand_in import Device

from facefit.core import FacefitError
from facefit.core.media.camera import Camera, CameraMode
from facefit.core.media.opening import SourceSpec
from facefit.core.media.video_file import VideoFile
from facefit.core.media.video_writer import VideoWriter


@pytest.fixture
def device(monkeypatch):
    device = Device(monkeypatch)
    yield device
    device.unblocked.set()


@pytest.mark.parametrize(
    ("mode", "codec"), [(CameraMode(), "YUYV"), (CameraMode(1920, 1080), "MJPG")]
)
def test_mjpg_is_asked_for_where_raw_is_slow_and_the_grant_is_read_back(device, mode, codec):
    with closing(Camera(77, mode)) as camera:
        camera.read()
    assert device.asked[cv2.CAP_PROP_FRAME_WIDTH] == mode.width
    assert (camera.name, camera.granted, device.n_open) == (
        "Test cam",
        CameraMode(64, 48, 25, codec),
        0,
    )


@pytest.mark.parametrize(
    ("state", "cause"),
    [("busy", "busy.*denied"), ("silent", "busy"), ("unplugged", "not connected")],
)
def test_a_camera_that_never_works_is_an_error(device, state, cause):
    device.state = state
    with closing(Camera(77)) as camera, pytest.raises(FacefitError, match=cause):
        camera.read()


@pytest.mark.parametrize(
    ("state", "cause"),
    [("unplugged", "unplugged"), ("blocked", "stopped answering"), ("frozen", "same picture")],
)
def test_a_camera_that_fails_says_so_and_comes_back(device, state, cause):
    said = []

    def repair(message):
        said.append(message)
        device.state = "ok"

    with closing(Camera(77)) as camera:
        frames = [camera.read()]
        camera.notify, device.state = repair, state
        while len(said) < 2:
            frames.append(camera.read())
    assert cause in said[0] and "gives 64×48" in said[1]
    assert (np.diff([frame.timestamp for frame in frames]) > 0).all()


def test_a_change_of_size_is_announced(device):
    said = []
    with closing(Camera(77)) as camera:
        camera.read()
        camera.notify, device.picture = said.append, np.zeros((24, 32, 3), np.uint8)
        while camera.read().image.shape[0] != 24:
            pass
    assert "32×24" in said[0]


def test_a_blocked_camera_can_be_closed(device, monkeypatch):
    device.state = "blocked"
    with closing(Camera(77)) as camera:
        threading.Timer(0.05, camera.interrupt).start()
        assert camera.read() is None


def test_video_keeps_uneven_timestamps_odd_sizes_and_changes_of_size(tmp_path):
    times, writer = [0, 0.04, 0.08, 0.5, 0.52, 1.0], VideoWriter(tmp_path / "a b%d.mp4", 25)
    for k, timestamp in enumerate(times):
        writer.write(
            np.full((51, 75, 3) if k < 3 else (102, 150, 3), 40 * k, np.uint8), 7 + timestamp
        )
    writer.close()
    with av.open(str(tmp_path / "a b%d.mp4")) as container:
        assert container.streams.video[0].codec_context.name == "h264"
    frames = list(iter(VideoFile(tmp_path / "a b%d.mp4").read, None))
    assert [frame.timestamp for frame in frames] == pytest.approx(times, abs=1e-3)
    assert [frame.image[25, 37, 0] for frame in frames] == pytest.approx(range(0, 240, 40), abs=5)


def test_a_video_that_was_never_closed_is_readable(tmp_path):
    writer = VideoWriter(tmp_path / "a.mp4", 10)
    for k in range(90):
        writer.write(np.full((48, 64, 3), k, np.uint8), k / 10)
    (tmp_path / "crashed.mp4").write_bytes((tmp_path / "a.mp4").read_bytes())
    writer.close()
    assert len(list(iter(VideoFile(tmp_path / "crashed.mp4").read, None))) >= 60


def test_a_truncated_video_gives_what_it_has_and_says_so(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for frame in np.random.default_rng(0).integers(0, 255, (100, 48, 64, 3), np.uint8):
        writer.write(frame)
    writer.release()
    whole, said = (tmp_path / "a.avi").read_bytes(), []
    (tmp_path / "a.avi").write_bytes(whole[: len(whole) // 2])
    source = VideoFile(tmp_path / "a.avi")
    source.notify = said.append
    assert 40 < len(list(iter(source.read, None))) < 55
    assert "breaks off" in said[0]


def test_a_folder_plays_in_natural_order_past_a_bad_picture(model, tmp_path):
    for number in (10, 9, 100):
        cv2.imwrite(str(tmp_path / f"f{number}.PNG"), np.full((4, 4), number, np.uint8))
    (tmp_path / "f50.jpg").write_text("no")
    source, said = SourceSpec(str(tmp_path)).open(model), []
    source.notify = said.append
    assert [frame.image[0, 0, 0] for frame in iter(source.read, None)] == [9, 10, 100]
    assert "f50.jpg" in said[0]


def encode(path, size, aspect=1, codec="mpeg2video", n_frames=10):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.sample_aspect_ratio = aspect
        for k in range(n_frames):
            pixels = np.full((*size[::-1], 3), 4 * k, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgr24")))
        container.mux(stream.encode())
    return path.read_bytes()


def test_frames_keep_their_own_size_and_are_given_square_pixels(tmp_path):
    parts = [encode(tmp_path / "a.ts", size, codec="libx264") for size in ((64, 48), (48, 96))]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    frames = list(iter(VideoFile(tmp_path / "a.ts").read, None))
    assert [frame.image.shape[:2] for frame in frames] == [(48, 64)] * 10 + [(96, 48)] * 10
    assert np.diff([frame.timestamp for frame in frames]) == pytest.approx(0.04)
    encode(tmp_path / "wide.mp4", (32, 48), aspect=2, codec="libx264")
    assert VideoFile(tmp_path / "wide.mp4").read().image.shape == (48, 64, 3)


@pytest.mark.parametrize("name", ["a.mpg", "a.mkv", "a.avi"])
def test_a_seek_lands_on_its_frame(tmp_path, name):
    encode(tmp_path / name, (64, 48), n_frames=60)
    source = VideoFile(tmp_path / name)
    shades = [frame.image.mean() for frame in iter(source.read, None)]
    for index in (45, 0, 59, 7, 8, 30):
        source.seek(index)
        assert source.read().image.mean() == shades[index]


def test_a_tag_that_is_not_utf8_does_not_matter(tmp_path):
    whole = encode(tmp_path / "a.avi", (64, 48))
    assert b"Lavf" in whole
    (tmp_path / "a.avi").write_bytes(whole.replace(b"Lavf", b"Caf\xe9"))
    assert len(list(iter(VideoFile(tmp_path / "a.avi").read, None))) == 10
