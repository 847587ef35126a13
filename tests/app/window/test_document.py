import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from generated import kite

from facefit.app.window.annotator.document import Document, Marks
from facefit.app.window.preferences import Preferences, load_preferences
from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.formats import pts

FIXTURES = Path(__file__).parents[2] / "fixtures"
IMAGE = np.zeros((40, 100, 3), np.uint8)


@pytest.fixture
def folder(tmp_path):
    """As 0.1.0's annotator left it. The originals' first points lie at x = 10 and x = 60."""
    return shutil.copytree(FIXTURES / "annotator-0.1.0", tmp_path / "set")


def pages(folder, stem):
    found = [page for page in Document.read(folder).pages if page.image.stem == stem]
    for page in found:
        page.open(IMAGE)
    return sorted(found, key=lambda page: page.marks.points[:1, 0].tolist())


def places(folder, stem):
    return [page.marks.points[0, 0] for page in pages(folder, stem)]


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("both", [11, 61]),
        ("second", [10, 62]),
        ("overwritten", [10, 64]),
        ("new", [15]),
        ("draft", [16]),
    ],
)
def test_what_the_first_annotator_saved_opens_whole(folder, stem, expected):
    assert places(folder, stem) == expected
    trained_on = [
        a.points()[0, 0] for a in read_dataset([folder]).annotations if a.image.stem == stem
    ]
    assert sorted(trained_on) == ([] if stem == "draft" else expected)


def test_a_cleared_picture_stays_cleared_and_its_shape_is_kept(folder):
    assert not len(pages(folder, "cleared")[0].marks.points)
    assert (folder / "facefit-annotations/cleared.png.withdrawn").exists()


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0)])
@pytest.mark.parametrize("stem", ["second", "overwritten", "fresh"])
def test_editing_one_object_after_reopening_leaves_the_others_edit(folder, stem, order):
    for name in ("png", "pts"):
        shutil.copy(folder / f"both.{name}", folder / f"fresh.{name}")
    shutil.copy(folder / "both_2.pts", folder / "fresh_2.pts")
    expected = places(folder, stem)
    for which in order:
        page = pages(folder, stem)[which]
        page.change(Marks.given(page.marks.points + 1))
        expected[which] += 1
        assert places(folder, stem) == expected


def test_an_edit_with_another_number_of_points_still_opens(folder):
    four = np.array([(15.0, 15), (30, 15), (30, 30), (15, 30)])
    (folder / "facefit-annotations/new.png.pts").write_text(pts.dumps(four))
    assert np.array_equal(pages(folder, "new")[0].marks.points, four)


def test_the_first_settings_file_opens_whole(tmp_path):
    shutil.copy(FIXTURES / "settings-0.1.0.json", tmp_path / "settings.json")
    stored = Preferences(
        theme="light",
        method="asm-classic",
        layers=("box", "measures"),
        opacity=0.35,
        mirror=False,
        max_faces=3,
        smoothing=0.2,
        min_size=0.1,
        field_of_view=75,
        camera=2,
        camera_size=(1280, 720),
        camera_rate=60,
        window_size=(1400, 800),
        folder="pictures",
    )
    assert load_preferences() == (stored, "")


def test_hidden_points_stay_hidden_and_an_edit_keeps_what_is_covered(tmp_path):
    image, points = kite(0)
    cv2.imwrite(str(tmp_path / "a.png"), image)
    keypoints = np.column_stack([points, [0, 0, 1, *[2] * 7]]).ravel().tolist()
    images, records = [{"id": 1, "file_name": "a.png"}], [{"image_id": 1, "keypoints": keypoints}]
    (tmp_path / "a.json").write_text(json.dumps({"images": images, "annotations": records}))
    (page,) = Document.read(tmp_path).pages
    page.open(image)
    assert page.marks.hidden == {0, 1}
    page.change(Marks(np.vstack([points[:1], page.marks.points[1:]])))  # as 0.1.0 saved a draft
    (page,) = Document.read(tmp_path).pages
    page.open(image)
    assert page.marks.hidden == {1}
    page.change(Marks.given(points))
    (edit,) = read_dataset([tmp_path]).annotations
    assert edit.is_edit and np.flatnonzero(edit.record.covered) == [2]
