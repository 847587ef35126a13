import json
import shutil

import numpy as np
import pytest
from generated import face_scene, write_video
from hypothesis import given
from hypothesis import strategies as st

from facefit.core import FacefitError
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo
from facefit.core.review.corrections import Corrections
from facefit.core.review.corrections_file import CorrectionsFile
from facefit.core.tracking.guidance import Restart, Subject
from facefit.core.tracking.settings import Settings

LEFT, RIGHT = Pose(150, 240, 170), Pose(470, 240, 120)
stretches = st.tuples(st.integers(0, 40), st.integers(0, 40)).map(sorted)


@pytest.fixture(scope="module")
def pair(model, tmp_path_factory):
    """The larger of two faces is the one that is tracked unasked."""
    frames = [face_scene(model, LEFT, RIGHT)[0]] * 20
    return write_video(tmp_path_factory.mktemp("pair") / "pair.mp4", frames)


@pytest.fixture
def every_kind(model):
    points = tuple(map(tuple, RIGHT.apply(model.shape.mean).round(2).tolist()))
    return Corrections(
        Subject(3, RIGHT), (Restart(5, RIGHT, face=0), Restart(9, RIGHT, points)), ((12, 14),), 2
    )


@given(st.lists(st.tuples(st.booleans(), stretches)))
def test_exclusions_behave_as_a_set_of_frames(changes):
    corrections, frames = Corrections(), set()
    for excluded, (first, last) in changes:
        stretch = set(range(first, last + 1))
        corrections = (corrections.excluding if excluded else corrections.cleared)(first, last)
        frames = frames | stretch if excluded else frames - stretch
    assert {index for index in range(42) if corrections.excludes(index)} == frames
    assert (np.diff(np.ravel(corrections.exclusions))[1::2] > 1).all()


def test_an_export_marks_what_was_corrected_and_excluded(export, pair, every_kind):
    rows = export(pair, corrections=every_kind)
    assert np.flatnonzero(rows["corrected"]).tolist() == [5, 9]
    assert np.flatnonzero(rows["excluded"]).tolist() == [12, 13, 14]
    assert (rows["success"] == 1 - rows["excluded"]).all() and not rows["x_30"][12:15].any()
    assert rows["x_30"][rows["success"] == 1] == pytest.approx(RIGHT.x, abs=5)
    assert [rows[f"y_{k}"][9] for k in range(68)] == [y for _, y in every_kind.restarts[1].points]
    assert rows["mouthSmileLeft"][2] == 0


def test_a_restart_runs_forwards_and_backwards_as_far_as_a_cut(export, model, tmp_path):
    before = 255 - face_scene(model)[0]
    before[:, :300] = face_scene(model, LEFT)[0][:, :300]
    video = write_video(tmp_path / "a.mp4", [before] * 6 + [face_scene(model, LEFT, RIGHT)[0]] * 14)
    assert export(video)["x_30"] == pytest.approx(LEFT.x, abs=5)
    rows = export(video, corrections=Corrections(restarts=(Restart(13, RIGHT),)))
    assert rows["x_30"] == pytest.approx([LEFT.x] * 6 + [RIGHT.x] * 14, abs=5)
    assert rows["face_id"].tolist() == [0] * 6 + [1] * 14


def test_the_file_gives_back_what_was_written_and_goes_with_the_last_correction(
    model, pair, tmp_path, every_kind
):
    file = CorrectionsFile(shutil.copy(pair, tmp_path / "a.mp4"))
    file.write(every_kind)
    assert file.path.name == "a.mp4.corrections.json" and file.path.stat().st_size < 2000
    file.path.write_text("\ufeff" + file.path.read_text(), newline="\r\n")
    assert (
        CorrectionsFile(shutil.copy(pair, tmp_path / "renamed.mp4"), file.path).read(model)
        == every_kind
    )
    file.write(Corrections())
    assert not file.path.exists()


def test_corrections_for_another_video_or_a_changed_one_are_refused_and_kept(
    model, pair, clip, tmp_path, every_kind
):
    video = shutil.copy(pair, tmp_path / "a.mp4")
    CorrectionsFile(video).write(every_kind)
    file = CorrectionsFile(video)
    with pytest.raises(FacefitError, match=r"made for a\.mp4, which is not clip\.mp4"):
        CorrectionsFile(clip, file.path).read(model)
    changed, stored = bytearray(video.read_bytes()), file.path.read_bytes()
    changed[len(changed) // 2] ^= 1
    video.write_bytes(changed)
    with pytest.raises(FacefitError, match=r"a\.mp4\.corrections\.json.*a\.mp4, which has changed"):
        file.read(model)
    file.write(Corrections(neutral=0))
    assert file.path.with_suffix(".refused-1").read_bytes() == stored


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "upgrade"),
        ({"format": "other"}, "not a file of corrections"),
        ({"exclusions": [[5, 2]]}, "5 to 2 are out of order"),
        ({"exclusions": "all"}, "exclusions"),
        ({"subject": {"index": 1, "pose": {"x": float("nan"), "scale": 50}}}, "out of range"),
        ({"restarts": [{"index": 1, "pose": {"scale": 50}, "points": [[1, 2]] * 5}]}, "5 points"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(model, pair, tmp_path, change, cause):
    file = CorrectionsFile(pair, tmp_path / "c.json")
    file.write(Corrections(neutral=1))
    file.path.write_text(json.dumps(json.loads(file.path.read_text()) | change))
    with pytest.raises(FacefitError, match=f"c.json: .*{cause}"):
        file.read(model)


def test_the_command_honours_saved_corrections_unless_told_not_to(facefit, pair, clip, tmp_path):
    file = CorrectionsFile(shutil.copy(pair, tmp_path / "a.mp4"))
    file.write(Corrections(exclusions=((0, 4),)))
    done = facefit("track", "a.mp4", "--jsonl")
    assert "1 excluded part" in done.stderr and done.stdout.count('"excluded":true') == 5
    assert "excluded" not in facefit("track", "a.mp4", "--jsonl", "--no-corrections").stdout
    refused = facefit("track", clip, "--csv", "b.csv", "--corrections", file.path, status=1)
    assert "made for a.mp4" in refused.stderr and not (tmp_path / "b.csv").exists()


@pytest.mark.parametrize("subject", [None, Subject(15, LEFT)])
@pytest.mark.parametrize("face", [1, None])
def test_moving_one_of_two_faces_points_leaves_both_their_ids(export, model, pair, subject, face):
    points = tuple(map(tuple, (RIGHT.apply(model.shape.mean) + 3).round(2).tolist()))
    corrections = Corrections(subject, (Restart(9, RIGHT, points, face),))
    rows = export(pair, settings=Settings(max_faces=2), corrections=corrections)
    for face_id, pose in enumerate((LEFT, RIGHT)):
        assert rows["x_30"][rows["face_id"] == face_id] == pytest.approx([pose.x] * 20, abs=6)
    assert rows[["frame", "face_id"]][rows["corrected"] == 1].tolist() == [(10, 1)]


def test_a_restart_moves_the_face_that_it_names_and_no_other(export, model, tmp_path):
    third = Pose(320, 150, 90)
    video = write_video(tmp_path / "a.mp4", [face_scene(model, LEFT, RIGHT, third)[0]] * 6)
    corrections = Corrections(restarts=(Restart(3, third, face=0),))
    rows = export(video, settings=Settings(max_faces=2), corrections=corrections)
    for face_id, pose in enumerate((third, RIGHT)):
        assert rows["x_30"][rows["face_id"] == face_id] == pytest.approx([pose.x] * 6, abs=6)


@pytest.mark.parametrize(("face", "expected"), [(1, [1, 0, 2, None]), (None, [1, 2, 3, None])])
def test_choosing_a_subject_renumbers_the_restarts(face, expected):
    restarts = tuple(Restart(k, LEFT, face=old) for k, old in enumerate([0, 1, 2, None]))
    chosen = Corrections(restarts=restarts).following(Subject(1, LEFT), face)
    assert [restart.face for restart in chosen.restarts] == expected


def test_two_restarts_in_one_frame_survive_saving_with_no_names(model, pair, tmp_path):
    corrections = Corrections().restarted(Restart(3, LEFT)).restarted(Restart(3, RIGHT))
    (file := CorrectionsFile(pair, tmp_path / "c.json")).write(corrections)
    assert [restart.pose for restart in file.read(model).restarts] == [LEFT, RIGHT]


def places(rows):
    """The poses that each id is ever on."""
    found = rows[rows["success"] == 1]
    on_the_left = {
        int(k): set(found["x_30"][found["face_id"] == k] < 300) for k in found["face_id"]
    }
    return {k: {LEFT if left else RIGHT for left in sides} for k, sides in on_the_left.items()}


BOTH = Restart(9, LEFT, face=0), Restart(9, RIGHT, face=1)


@pytest.mark.parametrize(
    ("corrections", "max_faces", "expected"),
    [
        (Corrections(restarts=BOTH), 1, {1: {RIGHT}}),
        (Corrections(Subject(5, LEFT), BOTH[1:]), 1, {0: {LEFT}}),
        (Corrections(restarts=BOTH[:1]).following(Subject(15, RIGHT)), 1, {0: {RIGHT}}),
        (Corrections(restarts=BOTH).following(Subject(15, RIGHT), 1), 2, {0: {RIGHT}, 1: {LEFT}}),
        (Corrections(Subject(15, RIGHT), (Restart(9, RIGHT),)), 2, {0: {RIGHT}, 1: {LEFT}}),
        (Corrections(Subject(5, LEFT)), 3, {0: {LEFT}, 1: {RIGHT}}),
    ],
)
def test_each_id_stays_on_one_person(export, pair, corrections, max_faces, expected):
    rows = export(pair, settings=Settings(max_faces=max_faces), corrections=corrections)
    assert places(rows) == expected and len(rows) == 20 * len(expected)


def test_a_face_that_is_followed_back_replaces_none_of_several(export, model, tmp_path):
    third = Pose(320, 150, 90)
    video = write_video(tmp_path / "a.mp4", [face_scene(model, LEFT, RIGHT, third)[0]] * 6)
    corrections = Corrections(restarts=(Restart(3, third, face=2),))
    rows = export(video, settings=Settings(max_faces=2), corrections=corrections)
    assert rows["face_id"].tolist() == [0, 1] * 3 + [0, 2] * 3


def test_the_neutral_frame_counts_though_no_search_was_due_in_it(export, model, tmp_path):
    demo = Demo(model)
    demo.seek(60)  # in the middle of a blink
    frames = [demo.read().image // 2 for _ in range(12)]
    video = write_video(tmp_path / "a.mp4", [face_scene(model)[0] // 2] * 3 + frames)
    assert export(video)["eyeBlinkLeft"][3] > 0.5
    assert export(video, corrections=Corrections(neutral=3))["eyeBlinkLeft"][3] == 0
