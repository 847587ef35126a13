import csv
import json
import os
import sys

import dlib
import numpy as np
import pytest
from generated import kite
from scipy.spatial import procrustes

from facefit.core import FacefitError
from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.conversion import convert
from facefit.core.datasets.edits import edit_path
from facefit.core.datasets.formats import pts, wide_csv
from facefit.core.datasets.scheme_file import find_scheme, read_scheme, write_scheme
from facefit.core.model.scheme import Scheme
from facefit.core.support.files import write_text

SCHEME = Scheme(
    10, 'a "kite"', False, ((0, 1, 2),), ((1, 9),), (0, 5), names=("tip", "", "ü\\\U0001fa81")
)


@pytest.fixture
def shapes(kites):
    """Those of `kites`, after the annotator has hidden a point of the third."""
    points = np.array([kite(seed)[1] for seed in range(15)])
    points[2, 4] = np.nan
    write_text(edit_path(kites / "kite02.png", 1), pts.dumps(points[2]))
    return points


@pytest.mark.parametrize(("to", "name"), [("tps", "a.TPS"), ("coco", "a.json")])
def test_what_is_written_reads_back_with_its_hidden_point(kites, shapes, tmp_path, to, name):
    convert(read_dataset([kites]), to, tmp_path / name)
    found = sorted(read_dataset([tmp_path / name]).annotations, key=lambda item: item.image)
    assert np.allclose([item.points() for item in found], shapes, atol=2e-3, equal_nan=True)


def test_tps_has_y_up_and_coco_has_the_scheme(facefit, kites, shapes, tmp_path):
    write_scheme(kites, SCHEME)
    facefit("convert", "kites", "--to", "tps", "--out", "a.tps")
    facefit("convert", "kites", "--to", "coco", "--out", "a.json")
    block = (tmp_path / "a.tps").read_text().split("LM=10\n")
    first = next(text for text in block if "IMAGE=kites/kite00.png" in text).split()
    assert list(map(float, first[:2])) == pytest.approx(
        (shapes[0, 0, 0], len(kite(0)[0]) - shapes[0, 0, 1]), abs=2e-3
    )
    (category,) = json.loads((tmp_path / "a.json").read_text())["categories"]
    assert category["keypoints"][:2] == ["tip", "1"] and category["skeleton"] == [[1, 2], [2, 3]]


def test_procrustes_coordinates_sizes_and_scores(kites, shapes):
    written = convert(read_dataset([kites]), "procrustes", kites / "shapes.csv")
    rows = sorted([*csv.reader((kites / "shapes.csv").read_text().splitlines())][1:])
    values, whole = np.array([row[1:] for row in rows], float), np.delete(shapes, 2, 0)
    sizes, aligned, scores = values[:, 0], values[:, 1:21].reshape(-1, 10, 2), values[:, 21:]
    assert [problem.kind for problem in written.problems] == ["hidden points"]
    assert sizes == pytest.approx(
        np.linalg.norm(whole - whole.mean(1, keepdims=True), axis=(1, 2)), abs=0.01
    )
    assert np.linalg.norm(aligned, axis=(1, 2)) == pytest.approx(1)
    for shape, own in zip(whole, aligned, strict=True):
        nearest = procrustes(aligned.mean(0), shape)[1]
        assert own == pytest.approx(nearest / np.linalg.norm(nearest), abs=1e-4)
    assert np.linalg.norm(scores, axis=1) == pytest.approx(
        np.linalg.norm(aligned - aligned.mean(0), axis=(1, 2)), abs=1e-4
    )
    assert (np.diff(scores.std(0)) <= 0).all()
    assert len(read_dataset([kites]).annotations) == 15  # it does not pass for annotations


def test_the_annotators_scheme_reads_back_and_leaves_the_users_alone(tmp_path):
    (tmp_path / "scheme.toml").write_text("# mine")
    write_scheme(tmp_path, SCHEME)
    assert read_scheme(tmp_path / "facefit-annotations/scheme.toml", Scheme(10)) == SCHEME
    assert (tmp_path / "scheme.toml").read_text() == "# mine" and find_scheme([tmp_path])


@pytest.mark.parametrize(
    ("to", "name", "tolerance"),
    [("pts", "out", 1e-3), ("csv", "o/a.csv", 1e-3), ("xml", "o/a.xml", 0.5)],
)
def test_round_trips(kites, tmp_path, to, name, tolerance):
    for suffix in ("png", "pts"):
        (kites / f"kite00.{suffix}").rename(kites / f"=1+1 'é' <&>.{suffix}")
    (kites / "kite01_2.pts").write_text((kites / "kite02.pts").read_text())
    before = read_dataset([kites])
    convert(before, to, kites / name)
    after = read_dataset([kites / name])
    assert after.problems == [] and len(after.annotations) == 16
    for a, b in zip(before.annotations, after.annotations, strict=True):
        assert a.image.samefile(b.image) and np.abs(a.points() - b.points()).max() <= tolerance
    with pytest.raises(FacefitError, match="--force"):
        convert(before, to, kites / name)


def test_dlib_reads_the_xml_and_a_spreadsheet_sees_no_formula(kites):
    for suffix in ("png", "pts"):
        (kites / f"kite00.{suffix}").rename(kites / f"=cmd.{suffix}")
    dataset = read_dataset([kites])
    convert(dataset, "xml", kites / "a.xml")
    convert(dataset, "csv", kites / "a.csv")
    box = (
        dlib.image_dataset_metadata.load_image_dataset_metadata(str(kites / "a.xml"))
        .images[0]
        .boxes[0]
    )
    assert (box.parts["02"].x, box.parts["02"].y) == pytest.approx(
        dataset.annotations[0].points()[2], abs=0.5
    )
    assert "\n./=cmd.png," in (kites / "a.csv").read_text()


@pytest.mark.parametrize("hidden", [0, 4, 9])
def test_a_point_that_is_hidden_everywhere_keeps_its_number_through_xml(kites, hidden):
    shapes = [(f"kite{k:02}.png", kite(k)[1]) for k in range(3)]
    for _, points in shapes:
        points[hidden] = np.nan
    (kites / "a.csv").write_text(wide_csv.dumps(shapes))
    convert(read_dataset([kites / "a.csv"]), "xml", kites / "a.xml")
    for item, (_, points) in zip(read_dataset([kites / "a.xml"]).annotations, shapes, strict=True):
        assert item.points() == pytest.approx(points, abs=0.5, nan_ok=True)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every name is text")
@pytest.mark.parametrize(("to", "n_written"), [("csv", 14), ("xml", 14), ("pts", 15)])
def test_a_name_that_is_not_utf8_is_converted_or_named(kites, tmp_path, to, n_written):
    for suffix in ("png", "pts"):
        (kites / f"kite00.{suffix}").rename(kites / os.fsdecode(b"Jos\xe9." + suffix.encode()))
    written = convert(read_dataset([kites]), to, tmp_path / f"out.{to}")
    assert len(written.annotations) == n_written == 15 - len(written.problems)
    assert all("not UTF-8" in problem.reason for problem in written.problems)
