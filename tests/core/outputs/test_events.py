import csv
import shutil
from types import SimpleNamespace

import cv2
import pytest
from generated import face_scene, write_video

from facefit.core import Tracks
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.tables.summary import Summary
from facefit.core.tracking.settings import Settings


def played(model, script):
    """A frame for each letter, at 10 fps: A and B are people, a and b have their eyes shut.

    `.` has nobody, `x` is excluded, and `|` puts a sudden change before the next frame.
    """
    index, is_cut, tracks = 0, False, Tracks(model, Settings(), "v", keeps_table=False)
    for letter in script:
        if letter != "|":
            face = SimpleNamespace(
                id="ab".find(letter.lower()),
                blink=letter.islower(),
                covered=0.0,
                confidence=1.0,
                corrected=False,
                head=(index, 0, -index),
            )
            frame = SimpleNamespace(index=index, timestamp=index / 10)
            faces = [face] * (face.id >= 0)
            tracks.add(
                SimpleNamespace(
                    frame=frame,
                    faces=faces,
                    is_cut=is_cut,
                    is_excluded=letter == "x",
                )
            )
            index += 1
        is_cut = letter == "|"
    return tracks


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("..AaaA", [("blink", 0, 0.3, 0.2)]),
        ("AaaaaaAaaaaaaA", [("blink", 0, 0.1, 0.5), ("closure", 0, 0.7, 0.6)]),
        ("A..A.", [("loss", 0, 0.1, 0.2), ("loss", 0, 0.4, 0.1)]),
        ("A...BB", [("loss", 0, 0.1, 0.3)]),
        ("AA|BB|B", [("cut", None, 0.2, 0.0)]),
        ("A|.|..", [("cut", None, 0.1, 0.0), ("loss", 0, 0.1, 0.3)]),
        ("Axx|xA", [("excluded", None, 0.1, 0.3)]),
    ],
)
def test_each_event_has_its_onset_and_duration(model, script, expected):
    events = played(model, script).events
    assert [
        (e.event, e.face_id, round(e.onset, 3), round(e.duration, 3)) for e in events
    ] == expected


def test_a_summary_leaves_excluded_frames_out(model):
    first, second = played(model, "AaAA..xxxxBBBB").summary
    assert first[:7] == ("v", 0, 1.0, 0.4, 0.0, 1, 150.0) and second[3:6] == (0.4, 0.0, 0)
    assert (second.yaw_min, second.yaw_max, second.roll_min) == (10, 13, -13)


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_folder_of_videos_becomes_a_study(facefit, model, clip, tmp_path):
    folder, demo = tmp_path / "videos", Demo(model)
    (folder / "day 2").mkdir(parents=True)
    write_video(folder / "=blink.MP4", [demo.read().image for _ in range(75)])
    write_video(folder / "day 2/empty.mov", [face_scene(model)[0]] * 3)
    shutil.copy(clip, folder / "day 2/empty.mp4")
    (folder / "broken.avi").write_text("no")
    assert "--out DIR" in facefit("track", "videos", "--csv", "a.csv", status=1).stderr
    facefit("track", "videos", "--out", "out", status=1)

    (blink,) = table(tmp_path / "out/=blink.events.csv")
    assert blink["event"] == "blink" and float(blink["onset"]) < 2 < float(blink["onset"]) + float(
        blink["duration"]
    )
    assert len(table(tmp_path / "out/day 2/empty.mp4.csv")) == 30
    rows = {row["video"]: row for row in table(tmp_path / "out/summary.csv")}
    assert list(rows) == ["./=blink.MP4", "broken.avi", "day 2/empty.mov", "day 2/empty.mp4"]
    assert (rows["./=blink.MP4"]["duration"], rows["./=blink.MP4"]["blink_rate"]) == ("2.5", "24.0")
    assert (
        "decoded" in rows["broken.avi"]["problem"]
        and rows["day 2/empty.mov"]["share_tracked"] == "0.0"
    )

    facefit("track", clip, shutil.copy(clip, tmp_path / "summary-2.mp4"), "--out", "out")
    assert [row["video"] for row in table(tmp_path / "out/summary.csv")] == [
        *rows,
        "clip.mp4",
        "summary-2.mp4",
    ]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8"), (",", "cp1252")])
def test_a_summary_that_a_spreadsheet_saved_is_not_spoilt(
    facefit, clip, tmp_path, separator, encoding
):
    saved = f"{separator.join(Summary._fields)}\r\nJosé.mp4{separator}0\r\n".encode(encoding)
    (tmp_path / "summary.csv").write_bytes(saved)
    other = shutil.copy(clip, tmp_path / "other.mp4")
    assert "commas or UTF-8" in facefit("track", clip, other, "--out", ".", status=1).stderr
    assert (tmp_path / "summary.csv").read_bytes() == saved


def test_rows_of_a_folder_name_their_picture(facefit, model, tmp_path):
    (tmp_path / "pictures").mkdir()
    cv2.imwrite(str(tmp_path / "pictures/-a, b.png"), face_scene(model, Pose(320, 240, 150))[0])
    cv2.imwrite(str(tmp_path / "pictures/c.png"), face_scene(model)[0])
    facefit("track", "pictures", "--out", "out")
    assert [(r["picture"], r["success"]) for r in table(tmp_path / "out/pictures.csv")] == [
        ("./-a, b.png", "1"),
        ("c.png", "0"),
    ]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "pictures.csv",
        "pictures.json",
    ]
