import cv2
import numpy as np
import pytest

from facefit.core.media import pictures
from facefit.core.media.images import read_image
from facefit.core.media.opening import SourceSpec

RAMP = np.arange(256).reshape(16, 16)


def read_all(model, path, rate=None):
    source, said, problems = SourceSpec(str(path), rate=rate).open(model), [], []
    source.notify, source.on_problem = said.append, problems.append
    frames = [(f.index, f.timestamp, f.image[0, 0, 0]) for f in iter(source.read, None)]
    return frames, said, problems


def write_frames(folder, numbers):
    for number in numbers:
        cv2.imwrite(str(folder / f"f{number}.PNG"), np.full((4, 4), number, np.uint8))


def test_a_folder_plays_in_natural_order_past_a_bad_picture(model, tmp_path):
    write_frames(tmp_path, (10, 9, 100))
    (tmp_path / "f50.jpg").write_text("no")
    frames, said, (problem,) = read_all(model, tmp_path)
    assert frames == [(0, 0, 9), (1, 1, 10), (3, 3, 100)] and "f50.jpg" in problem and not said


def test_numbered_frames_are_a_video_at_a_given_rate_and_a_gap_is_missing(model, tmp_path):
    numbers = [5, 10, 15, 30, *range(35, 70, 5)]
    write_frames(tmp_path, numbers)
    frames, said, (problem,) = read_all(model, tmp_path, 20)
    assert frames == [(n // 5 - 1, (n // 5 - 1) / 20, n) for n in numbers]
    assert "frames 4 to 5 are missing" in problem and not said
    assert "--rate" in read_all(model, tmp_path)[1][0]


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_any_depth_in_a_16_bit_file_fills_the_range(tmp_path, bits, suffix):
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), (RAMP * (2**bits - 1) // 255).astype(np.uint16))
    assert np.array_equal(read_image(tmp_path / f"a.{suffix}")[..., 0], RAMP)


@pytest.mark.parametrize("white", [1, 255])
def test_a_picture_of_real_numbers(tmp_path, white):
    cv2.imwrite(str(tmp_path / "a.tif"), (RAMP * white / 255).astype(np.float32))
    assert np.array_equal(read_image(tmp_path / "a.tif")[..., 0], RAMP)


def test_every_page_of_a_tiff_is_a_frame_but_a_preview_is_not(model, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "PAGE_BYTES", 7 * 8 * 8 * 3)
    cv2.imwritemulti(str(tmp_path / "a.tif"), [np.full((8, 8), k, np.uint8) for k in range(50)])
    cv2.imwritemulti(str(tmp_path / "b.tif"), [np.full((n, n), 99, np.uint8) for n in (8, 2)])
    assert read_all(model, tmp_path / "a.tif", 25)[0] == [(k, k / 25, k) for k in range(50)]
    assert [shade for *_, shade in read_all(model, tmp_path)[0]] == [*range(50), 99]


@pytest.mark.parametrize(
    "pixels",
    [
        np.full((4, 6), 200, np.uint8),
        np.full((4, 6, 4), 200, np.uint8),
        np.full((4, 6, 3), 200 * 257, np.uint16),
    ],
)
def test_grey_alpha_and_16_bit_pictures_read_as_bgr(tmp_path, pixels):
    cv2.imwrite(str(tmp_path / "a.png"), pixels)
    assert np.array_equal(read_image(tmp_path / "a.png"), np.full((4, 6, 3), 200))


def test_exif_rotation_is_applied(tmp_path):
    jpeg = cv2.imencode(".jpg", np.zeros((16, 32), np.uint8))[1].tobytes()
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    (tmp_path / "a.jpg").write_bytes(
        jpeg[:2] + b"\xff\xe1\0" + bytes([len(exif) + 2]) + exif + jpeg[2:]
    )
    assert read_image(tmp_path / "a.jpg").shape == (32, 16, 3)
