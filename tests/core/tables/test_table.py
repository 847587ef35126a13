"""`track` against the files of `facefit track`, and the table's own formatting against Python's."""

import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from generated import face_scene, write_video
from hypothesis import given
from hypothesis import strategies as st

from facefit.core import FacefitError, track
from facefit.core.geometry.pose import Pose
from facefit.core.review.corrections import Corrections
from facefit.core.review.corrections_file import CorrectionsFile
from facefit.core.tables.table import Table


@given(st.integers(0, 10**6), st.integers(-4, 8))
def test_cells_are_written_as_python_would_write_them(model, seed, magnitude):
    table, rng = Table(model), np.random.default_rng(seed)
    rows = np.rint(rng.normal(0, 10.0**magnitude, (2, len(table.columns))))
    rows[rng.random(rows.shape) < 0.02] = np.nan
    expected = "".join(
        ",".join(f"{n:z.{c.decimals}f}" for n, c in zip(row, table.columns, strict=True)) + "\n"
        for row in table.numbers(rows)
    )
    assert table.text(rows).decode() == expected


def test_python_gets_the_table_events_and_summary_of_the_command(facefit, model, clip, tmp_path):
    left, right = Pose(150, 240, 170), Pose(470, 240, 120)
    both, one = face_scene(model, left, right)[0], face_scene(model, left)[0]
    video = write_video(tmp_path / "a.mp4", [both] * 70 + [one] * 5 + [both] * 10)
    CorrectionsFile(video).write(Corrections(exclusions=((3, 5),)))
    facefit("track", video, shutil.copy(clip, tmp_path), "--out", "out", "--max-faces", 2)
    tracks = track(video, max_faces=2)
    assert [(e.event, e.face_id, e.first_frame, e.last_frame) for e in tracks.events] == [
        ("excluded", None, 4, 6),
        ("loss", 1, 71, 75),
    ]
    pd.testing.assert_frame_equal(tracks.to_pandas(), pd.read_csv(tmp_path / "out/a.csv"))
    for rows, name in ((tracks.events, "a.events.csv"), (tracks.summary, "summary.csv")):
        written = pd.read_csv(tmp_path / "out" / name).head(2).fillna(-1)
        assert (
            pd.DataFrame(rows).replace("", -1).fillna(-1).values.tolist() == written.values.tolist()
        )
    assert not track(video, corrections=False).to_pandas()["excluded"].any()


def test_the_rows_of_a_folder_name_their_pictures(model, tmp_path):
    for name, poses in (("a.png", [Pose(320, 240, 150)]), ("b.png", [])):
        cv2.imwrite(str(tmp_path / name), face_scene(model, *poses)[0])
    table = track(tmp_path, model).to_pandas()
    assert table[["picture", "success"]].values.tolist() == [["a.png", 1], ["b.png", 0]]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("gone.mp4", {}, "gone.mp4"),
        ("0", {}, "camera"),
        (0, {}, "path"),
        ("demo", {"max_faces": 0}, "number of faces"),
        ("demo", {"model": "face68.npz"}, "load_model"),
    ],
)
def test_bad_input_is_refused_with_its_cause(source, options, cause):
    with pytest.raises(FacefitError, match=cause):
        track(source, **options)


def test_a_damaged_video_is_tracked_with_a_warning(data):
    with pytest.warns(UserWarning, match="100 to 127 are missing"):
        tracks = track(data / "faults/damaged-middle.mp4")
    assert len(tracks.to_pandas()) == 212 and "missing" in tracks.summary[0].problem
