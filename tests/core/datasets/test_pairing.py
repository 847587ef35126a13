"""Each case lists the files on disk, and which picture each record must get. `None` is left out."""

import os
import unicodedata
from collections import Counter

import cv2
import numpy as np
import pytest
from generated import write_kites
from hypothesis import given
from hypothesis import strategies as st

from facefit.core.datasets import folders
from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.conversion import convert
from facefit.core.datasets.formats import pts, wide_csv


def shape(k):
    """A triangle whose place says which record it is."""
    return np.add([(1.0, 1), (9, 2), (4, 8)], (20 * k, 0))


def put(root, name, text="picture"):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def paired(root, path, n_records):
    dataset = read_dataset([path])
    found = {
        int(item.points()[0, 0] // 20): item.image.resolve().relative_to(root).as_posix()
        for item in dataset.annotations
    }
    assert len(dataset.problems) == n_records - len(found)
    return [found.get(k) for k in range(n_records)]


@pytest.mark.parametrize(
    ("pictures", "rows"),
    [
        ("set/bob/001.jpg", {"anna/001.jpg": None, "bob/001.jpg": "set/bob/001.jpg"}),
        ("set/bob/1.jpg set/bob/2.jpg", {"anna/1.jpg": None, "bob/2.jpg": "set/bob/2.jpg"}),
        ("set/bob/001.jpg", {"anna/001.jpg": None}),
        ("set/001.jpg", {"anna/001.jpg": None, "bob/001.jpg": None}),
        ("set/1.jpg set/2.jpg", {"anna/1.jpg": "set/1.jpg", "bob/2.jpg": "set/2.jpg"}),
        ("set/i/A/1.jpg set/i/b/1.jpg", {"a/1.jpg": "set/i/A/1.jpg", "b/1": "set/i/b/1.jpg"}),
        ("i/a/1.jpg i/b/1.jpg", {"C:\\x\\a\\1.jpg": "i/a/1.jpg", "C:\\x\\b\\1.jpg": "i/b/1.jpg"}),
        ("set/a.jpg set/A.jpg", {"a": "set/a.jpg", "A": "set/A.jpg", "A.jpg": "set/A.jpg"}),
        ("set/a.jpg", {"a.jpg": "set/a.jpg", "A.jpg": None}),
        ("set/a.jpg set/a.png", {"a": None, "a.png": "set/a.png"}),
        ("set/a.jpg other/b.jpg", {"a.jpg": "set/a.jpg", "b.jpg": None}),
        ("set/x/a.jpg set/y/b.jpg set/y/a.jpg", {"a.jpg": None, "b.jpg": "set/y/b.jpg"}),
        ("pictures/a.jpg", {"../pictures/a.jpg": "pictures/a.jpg", "../gone/a.jpg": None}),
    ],
)
def test_rows_that_name_their_pictures(tmp_path, pictures, rows):
    root = tmp_path / "top" / "root"
    for name in pictures.split():
        put(root, name)
    put(root, "set/all.csv", wide_csv.dumps((name, shape(k)) for k, name in enumerate(rows)))
    assert paired(root, root / "set/all.csv", len(rows)) == list(rows.values())


@pytest.mark.parametrize(
    ("pictures", "stems"),
    [
        ("set/img2.jpg set/other/img1.jpg", {"img1": None, "img2": "set/img2.jpg"}),
        ("set/img2.jpg other/img1.jpg", {"img1": None}),
        ("i/1.jpg i/2.jpg other/3.jpg", {"1": "i/1.jpg", "2": "i/2.jpg", "3": None}),
        ("set/logo.png i/1.jpg i/2.jpg", {"1": "i/1.jpg", "2": "i/2.jpg"}),
        ("set/a.jpg set/a.png", {"a": None, "a.png": "set/a.png"}),
        ("set/a.jpg set/A.jpg", {"a": "set/a.jpg", "A": "set/A.jpg"}),
        ("set/anna.jpg", {"anna": "set/anna.jpg", "anna_17": None}),
        ("set/anna.jpg", {"anna_2": None}),
        ("set/anna.jpg set/anna_3.jpg", {"anna": "set/anna.jpg", "anna_2": None}),
        ("set/p.jpg", {"p": "set/p.jpg", "p_2": "set/p.jpg", "p_3": "set/p.jpg", "p_5": None}),
    ],
)
def test_files_that_go_by_their_own_names(tmp_path, pictures, stems):
    root = tmp_path / "top" / "root"
    for name in pictures.split():
        put(root, name)
    for k, stem in enumerate(stems):
        put(root, f"set/{stem}.pts", pts.dumps(shape(k)))
    assert paired(root, root / "set", len(stems)) == list(stems.values())


@given(
    st.lists(
        st.sampled_from(["a.jpg", "a.png", "A.jpg", "a_2.jpg", "a_3.jpg", "b.jpg"]), min_size=1
    )
)
def test_written_points_are_read_back_as_their_own_pictures(tmp_path_factory, names):
    root = tmp_path_factory.mktemp("top") / "middle" / "root"
    for name in {*names, "a_2.jpg"}:
        put(root, f"set/{name}")
    put(root, "set/all.csv", wide_csv.dumps((name, shape(k)) for k, name in enumerate(names)))
    convert(read_dataset([root / "set/all.csv"]), "pts", root / "out")
    assert paired(root, root / "out", len(names)) == [f"set/{name}" for name in names]


def test_each_folder_is_listed_a_few_times_however_many_rows_there_are(tmp_path, monkeypatch):
    names = [f"{folder}-{k}.jpg" for folder in range(100) for k in range(5)]
    for name in names:
        put(tmp_path, f"set/{name.split('-')[0]}/{name}")
    put(tmp_path, "set/all.csv", wide_csv.dumps((name, shape(0)) for name in names))
    listed, scandir = Counter(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: (listed.update([str(path)]), scandir(path))[1])
    assert len(read_dataset([tmp_path / "set/all.csv"]).annotations) == 500
    assert max(listed.values()) <= 3


@pytest.mark.parametrize("written", ["C:\\old\\{0}\\{0}-{1}.jpg", "{0}-{1}.jpg"])
def test_each_row_is_looked_for_a_few_times_however_many_folders_there_are(
    tmp_path, monkeypatch, written
):
    pairs = [(folder, k) for folder in range(100) for k in range(2)]
    for folder, k in pairs:
        put(tmp_path, f"set/{folder}/{folder}-{k}.jpg")
    table = "set/all.csv" if "old" in written else "set/labels/all.csv"
    put(tmp_path, table, wide_csv.dumps((written.format(*pair), shape(0)) for pair in pairs))
    asked, folded = [], folders.folded
    monkeypatch.setattr(folders, "folded", lambda name: (asked.append(name), folded(name))[1])
    assert len(read_dataset([tmp_path / table]).annotations) == 200
    assert 200 < len(asked) < 20 * 200


def test_a_linked_subfolder_is_read_once_and_a_loop_does_no_harm(kites, tmp_path):
    (tmp_path / "all").mkdir()
    for name, target in (("one", kites), ("two", kites), ("loop", tmp_path / "all")):
        (tmp_path / "all" / name).symlink_to(target)
    dataset = read_dataset([tmp_path / "all"])
    assert len(dataset.annotations) == 15 and not dataset.problems


def test_pictures_are_found_in_a_sibling_folder_whatever_their_case_and_accents(tmp_path):
    for folder in ("labels", "images"):
        (tmp_path / folder).mkdir()
    picture = tmp_path / "images" / unicodedata.normalize("NFD", "Renée.JPG")
    picture.write_bytes(cv2.imencode(".jpg", np.zeros((50, 100), np.uint8))[1])
    (tmp_path / "labels" / "renée.PTS").write_text(pts.dumps(shape(0)))
    (tmp_path / "labels" / "notes.csv").write_text("nothing,to,see\n")
    for given_path in (tmp_path, tmp_path / "labels"):
        dataset = read_dataset([given_path])
        assert dataset.annotations[0].image == picture and dataset.problems == []


def test_a_picture_that_could_be_either_of_two_is_not_guessed(tmp_path):
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.png").write_bytes(b"x")
    (tmp_path / "a.pts").write_text(pts.dumps(shape(0)))
    assert "could be" in read_dataset([tmp_path]).problems[0].reason


def test_converted_points_find_their_pictures_in_mirrored_folders(tmp_path):
    for name, first in (("A", 0), ("B", 1)):
        write_kites(tmp_path / "set" / name, 2, first)
    convert(read_dataset([tmp_path / "set"]), "pts", tmp_path / "all")
    convert(read_dataset([tmp_path / "set/A"]), "pts", tmp_path / "set/points")
    found = [read_dataset([tmp_path / name]) for name in ("all", "set/points")]
    assert [item.image.parent.name for item in found[0].annotations] == list("AABB")
    assert [item.image.parent.name for item in found[1].annotations] == list("AA")


def test_a_missing_picture_is_not_taken_from_another_data_set(tmp_path):
    for name in ("train", "test"):
        write_kites(tmp_path / name, 2)
    (tmp_path / "train/kite00.png").unlink()
    assert [p.kind for p in read_dataset([tmp_path / "train"]).problems] == ["missing picture"]
