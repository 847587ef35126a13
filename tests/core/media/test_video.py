import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from generated import frame_number, write_numbered

from facefit.core.media.video_file import VideoFile
from facefit.core.media.video_writer import VideoWriter

KINDS = [
    ("a.mp4", "libx264", "closed"),
    ("a.mp4", "libx264", "open"),
    ("a.mkv", "libx264", "closed"),
    ("a.ts", "libx264", "closed"),
    ("a.ts", "mpeg2video", "open"),
    ("a.mpg", "mpeg2video", "open"),
    ("a.h264", "libx264", "closed"),
    ("a.h264", "libx264", "open"),
    ("a.avi", "libx264", "closed"),
    ("a.avi", "mpeg4", "open"),
    ("a.avi", "mjpeg", "closed"),
    ("a.webm", "libvpx", "closed"),
    ("a.wmv", "wmv2", "closed"),
]


def read_all(path):
    source, problems = VideoFile(path), []
    source.on_problem = problems.append
    return list(iter(source.read, None)), problems


@pytest.mark.parametrize(("name", "codec", "groups"), KINDS)
def test_a_frame_has_its_own_number_and_time_however_it_is_reached(tmp_path, name, codec, groups):
    path = write_numbered(tmp_path / name, codec, open_groups=groups == "open")
    frames, problems = read_all(path)
    assert [(f.index, frame_number(f.image)) for f in frames] == [(k, k) for k in range(240)]
    assert [f.timestamp for f in frames] == pytest.approx(np.arange(240) / 60, abs=2e-3)
    source, rng = VideoFile(path), np.random.default_rng(0)
    source.on_problem = problems.append
    for index in (100, 101, 100, 239, 0, 40, 39, 80, 78, *rng.integers(240, size=12)):
        source.seek(index)
        frame = source.read()
        assert frame.index == index and frame.timestamp == frames[index].timestamp
        assert np.array_equal(frame.image, frames[index].image)
    assert problems == []


@pytest.mark.parametrize("filling", ["zeros", "noise"])
@pytest.mark.parametrize(("name", "codec", "_groups"), [k for k in KINDS if k[0] != "a.h264"])
def test_frames_after_a_damaged_middle_keep_their_numbers(tmp_path, name, codec, _groups, filling):
    path = write_numbered(tmp_path / name, codec, open_groups=_groups == "open")
    data = bytearray(path.read_bytes())
    first, length = int(0.4 * len(data)), len(data) // 10
    noise = np.random.default_rng(0).bytes(length)
    data[first : first + length] = bytes(length) if filling == "zeros" else noise
    path.write_bytes(data)
    frames, problems = read_all(path)
    assert 150 < len(frames) < 240 and any("missing" in problem for problem in problems)
    for frame in (*frames[:60], *frames[-60:]):
        assert frame.index == frame_number(frame.image)
        assert frame.timestamp == pytest.approx(frame.index / 60, abs=2e-3)
    assert frames[-1].index == 239


def test_damage_to_a_bare_stream_is_reported(tmp_path):
    data = write_numbered(tmp_path / "a.h264", "libx264").read_bytes()
    first, length = int(0.4 * len(data)), len(data) // 10
    (tmp_path / "a.h264").write_bytes(data[:first] + bytes(length) + data[first + length :])
    assert read_all(tmp_path / "a.h264")[1]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mkv", "libx264"), ("a.webm", "libvpx"), ("a.avi", "mjpeg"), ("a.mp4", "libx264")],
)
def test_a_video_that_is_cut_off_gives_what_it_has_and_says_so(tmp_path, name, codec):
    whole = write_numbered(tmp_path / name, codec).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    frames, problems = read_all(tmp_path / name)
    assert 80 < len(frames) < 140 and "of 4.0 s" in problems[-1] and "breaks off" in problems[-1]
    assert all(frame.index == frame_number(frame.image) for frame in frames[:-1])


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_a_pause_in_the_recording_and_longer_sound_are_no_damage(tmp_path, name):
    ticks = [*range(100), *range(160, 200)]
    frames, problems = read_all(write_numbered(tmp_path / name, "libx264", ticks=ticks, sound=6))
    assert [frame.index for frame in frames] == list(range(140)) and problems == []
    assert [frame.timestamp for frame in frames] == pytest.approx(np.divide(ticks, 60), abs=2e-3)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_every_display_matrix_is_obeyed(tmp_path, quarters, flipped):
    data = bytearray(write_numbered(tmp_path / "a.mp4", "libx264", ticks=range(3)).read_bytes())
    stored = VideoFile(tmp_path / "a.mp4").read().image
    # ISO 14496-12: a stored point (x, y) is shown at (x, y) · [[a, b], [c, d]].
    matrix = np.diag([-1 if flipped else 1, 1]) @ np.linalg.matrix_power(
        [[0, 1], [-1, 0]], quarters
    )
    (a, b), (c, d) = (matrix << 16).tolist()
    at = data.index(b"tkhd") + 44
    data[at : at + 20] = struct.pack(">5i", a, b, 0, c, d)
    (tmp_path / "a.mp4").write_bytes(data)
    expected = np.rot90(stored[:, ::-1] if flipped else stored, -quarters)
    assert np.array_equal(VideoFile(tmp_path / "a.mp4").read().image, expected)


@pytest.mark.parametrize(("aspect", "width"), [(Fraction(8, 9), 64), (Fraction(12, 11), 79)])
def test_pixels_that_are_nearly_square_are_made_square_too(tmp_path, aspect, width):
    encode(tmp_path / "a.mp4", (72, 48), aspect, "libx264")
    assert VideoFile(tmp_path / "a.mp4").read().image.shape == (48, width, 3)


@pytest.mark.parametrize("size", [(48, 64), (720, 1280)])
def test_written_video_is_bt709_and_says_so(tmp_path, size):
    writer, green = VideoWriter(tmp_path / "a.mp4", 30), np.full((*size, 3), (0, 255, 0), np.uint8)
    writer.write(green, 0)
    writer.close()
    with av.open(tmp_path / "a.mp4") as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_primaries, frame.color_trc, frame.color_range) == (1,) * 4
    assert frame.to_ndarray()[0, 0] == pytest.approx(16 + 219 * 0.7152, abs=2)
    assert VideoFile(tmp_path / "a.mp4").read().image[9, 9] == pytest.approx((0, 255, 0), abs=4)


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


def test_a_tag_that_is_not_utf8_does_not_matter(tmp_path):
    whole = encode(tmp_path / "a.avi", (64, 48))
    assert b"Lavf" in whole
    (tmp_path / "a.avi").write_bytes(whole.replace(b"Lavf", b"Caf\xe9"))
    assert len(list(iter(VideoFile(tmp_path / "a.avi").read, None))) == 10
