"""What users stored or wrote with 0.2.0 still works. That release made every file used here."""

import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from generated import error, kite

from facefit.app.window.annotator.document import Document
from facefit.app.window.preferences import load_preferences
from facefit.core import Box, Tracker, load_model
from facefit.core.review.corrections_file import CorrectionsFile

RELEASED = Path(__file__).parent / "fixtures" / "released-0.2.0"


def columns(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    return dict(zip(header, np.array(rows, float).T, strict=True))


def test_saved_corrections_give_the_table_that_they_gave(facefit, tmp_path):
    facefit("track", RELEASED / "pair.mp4", "--csv", "a.csv", "--events", "events.csv")
    then, now = columns(RELEASED / "pair.csv"), columns(tmp_path / "a.csv")
    assert list(now)[: len(then)] == list(then)
    for name in ("frame", "face_id", "timestamp", "success", "corrected", "excluded"):
        assert now[name].tolist() == then[name].tolist()
    tracked = then["success"] == 1
    for name in (f"{axis}_{k}" for axis in "xy" for k in range(68)):
        assert now[name][tracked] == pytest.approx(then[name][tracked], abs=1.5)
        assert now[name][9] == then[name][9]  # these were placed by hand
    assert (tmp_path / "events.csv").read_text() == (RELEASED / "pair.events.csv").read_text()


def test_a_model_opens_and_fits():
    model, (image, truth) = load_model(RELEASED / "kites.npz"), kite(99)
    tracker = Tracker(model)
    tracker.start_from(Box.around(truth))
    assert error(model, tracker.update(image, 0)[0].points, truth) < 2


def test_the_settings_open_whole(tmp_path):
    stored = json.loads(
        shutil.copy(RELEASED / "settings.json", tmp_path / "settings.json").read_text()
    )
    preferences, trouble = load_preferences()
    assert not trouble and stored.items() <= json.loads(json.dumps(asdict(preferences))).items()


def test_the_annotators_files_open_whole(model):
    document = Document.read(RELEASED / "annotator")
    for page in document.pages:
        page.open(np.zeros((40, 100, 3), np.uint8))
    cleared, draft, finished = (page.marks for page in document.pages)
    assert not len(cleared.points)
    assert draft.points.tolist() == [[15, 15], [35, 15]] and not draft.finished
    assert finished.hidden == {2} and finished.points[3].tolist() == [10, 30] and finished.finished
    document.find_scheme(model.scheme)
    assert document.scheme.names[1] == "left wing" and document.scheme.mirror_pairs == ((1, 3),)


def test_the_manuals_snippets_run(clip, tmp_path, headless):
    shutil.copy(clip, tmp_path / "interview.mp4")
    headless["PATH"] = str(Path(sys.executable).parent)
    snippets = re.findall(
        r"```python\n(.*?)```", (RELEASED / "snippets.txt").read_text(), re.DOTALL
    )
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(snippets)],
        cwd=tmp_path,
        env=headless,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "range of yaw" in done.stdout, done.stderr


@pytest.mark.parametrize("name", ["pair.mp4", "no-subject"])
def test_saved_points_do_not_swap_two_faces(facefit, tmp_path, name):
    options = "--corrections", RELEASED / f"{name}.corrections.json", "--max-faces", 2
    facefit("track", RELEASED / "pair.mp4", "--csv", "a.csv", *options)
    rows = columns(tmp_path / "a.csv")
    on_the_right = rows["face_id"][rows["x_30"] > 180]
    assert set(on_the_right) == {0 if name == "pair.mp4" else 1} and len(on_the_right) >= 14


def test_a_saved_box_names_the_subject_and_saved_points_go_by_their_place(model):
    corrections = CorrectionsFile(RELEASED / "pair.mp4").read(model)
    assert [(r.index, r.face, len(r.points)) for r in corrections.restarts] == [
        (5, 0, 0),
        (9, None, 68),
    ]
    assert (corrections.subject.index, corrections.exclusions, corrections.neutral) == (
        3,
        ((12, 13),),
        2,
    )
