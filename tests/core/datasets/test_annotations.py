import json

import cv2
import dlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facefit.core import FacefitError
from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.conversion import convert
from facefit.core.datasets.dataset import summarise

POINTS = np.array([(10, 20), (50.5, 25), (30, 40)])
SAMPLES = {
    "pts": "version: 1\nn_points: 3\n{\n11 21\n51.5 26\n31 41\n}\n",
    "asf": (
        "# a shape\n3\n0 4 0.1 0.4 0 0 1\n0 4 0.505 0.5 1 0 2\n0 4 0.3 0.8 2 1 2\n# host\na.png\n"
    ),
    "tps": "LM=3\n10 30\n50.5 25\n30 10\nIMAGE=a.png\nID=0\nSCALE=0.1\n",
    "csv": "name,tag,x00,y00,x01,y01,x02,y02\na,0,10,20,50.5,25,30,40\n",
    "ljson": (
        '{"version": 2, "landmarks": {"points": [[20, 10], [25, 50.5], [40, 30]], '
        '"connectivity": [[0, 1]]}}'
    ),
    "json": '{"images": [{"id": 7, "file_name": "a.png"}], '
    '"categories": [{"id": 1, "skeleton": [[1, 2]]}],\n'
    '"annotations": [{"image_id": 7, "category_id": 1, '
    '"keypoints": [10, 20, 2, 50.5, 25, 1, 30, 40, 2]}]}',
    "xml": "<dataset><images><image file='a.png'><box>\n<part name='10' x='30' y='40'/>\n"
    "<part name='02' x='50.5' y='25'/><part name='1' x='10' "
    "y='20'/></box></image></images></dataset>",
}
HABITS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "windows path": lambda text: text.replace("a.png", "C:\\\\photos\\\\A.PNG"),
}


@pytest.fixture
def read(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros((50, 100, 3), np.uint8))

    def write_and_read(suffix, text):
        (tmp_path / f"a.{suffix}").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset([tmp_path / f"a.{suffix}"])

    return write_and_read


def only_points(dataset):
    assert dataset.problems == []
    (item,) = dataset.annotations
    return item.points()


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("suffix", SAMPLES)
def test_every_format_reads_the_same_however_it_was_saved(read, suffix, habit):
    assert only_points(read(suffix.upper(), HABITS[habit](SAMPLES[suffix]))) == pytest.approx(
        POINTS
    )


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("pts", "11 21\n51.5 26\n31 41"),
        ("pts", "My points\n11;21\n51,5;26\n31;41"),
        ("tps", b"LM=3\n10 30\n50.5 25\n30 10\nIMAGE=a.png\nCOMMENT=5 \xb5m\nand more"),
        ("tps", "LM=3\n10 30\n50.5 25\n30 10\nID=0"),
        ("tps", "LM=1\n10 30\nCURVES=1\nPOINTS=2\n50.5 25\n30 10\nID=a"),
        ("tps", "LM=0\nCURVES=2\nPOINTS=2\n10 30\n50.5 25\nPOINTS=1\n30 10\nIMAGE=a.png"),
        *(
            ("csv", f"file,{titles}\na.png,10,20,50.5,25,30,40")
            for titles in (
                "left-eye_x,left-eye_y,nose_x,nose_y,chin_x,chin_y",
                "left eye x,left eye y,nose x,nose y,chin x,chin y",
                "leftEyeX,leftEyeY,noseX,noseY,chinX,chinY",
                "x_eye,y_eye,x_nose,y_nose,x_chin,y_chin",
                '"eye, left (x)","eye, left (y)",Nose X (px),Nose Y (px),p3x,p3y',
            )
        ),
        ("csv", "file,box_x,box_y,box_w,box_h,x0,y0,x1,y1,x2,y2\na,1,2,3,4,10,20,50.5,25,30,40"),
        (
            "csv",
            "file,face_x,face_y,face_width,a_x,a_y,b_x,b_y,c_x,c_y\na,1,2,3,10,20,50.5,25,30,40",
        ),
        ("csv", "file,x_min,y_min,x_max,y_max,x0,y0,x1,y1,x2,y2\na,1,2,3,4,10,20,50.5,25,30,40"),
        ("pts", "11,21\n51.5, 26\n31,41"),
        ("tps", "Wings\nlm=3\n10,0 30,0\n50,5 25\n30. 10.\nimage=a.png"),
        ("csv", "Survey, 2020\n\nName;X0;Y0;X1;Y1;X2;Y2\n;;;;;;\na.png;10;20;50,5;25;30;40;\n"),
        ("csv", 'id\tx_1\tx_2\tx_3\ty_1\ty_2\ty_3\t"file"\n7\t10\t50.5\t30\t20\t25\t40\ta.png'),
        ("csv", 'image,tip_x,tip_y,eye_x,eye_y,fin_x,fin_y\n"a.png",10,20,"50,5",25,30,40'),
        (
            "ljson",
            json.dumps({"groups": {"g": {"landmarks": {"points": POINTS[:, ::-1].tolist()}}}}),
        ),
    ],
)
def test_other_spellings(read, suffix, text):
    assert only_points(read(suffix, text)) == pytest.approx(POINTS)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("tps", "50.5 25", "-1 -1"),
        ("tps", "50.5 25", "NA NA"),
        ("csv", "50.5,25", "NA,NA"),
        ("csv", "50.5,25", "0,0"),
        ("csv", "50.5,25", ","),
        ("ljson", "[25, 50.5]", "[null, null]"),
        ("json", "25, 1", "25, 0"),
    ],
)
def test_a_hidden_point_is_never_a_coordinate(read, suffix, old, new):
    dataset = read(suffix, SAMPLES[suffix].replace(old, new))
    assert np.isnan(only_points(dataset)).any(1).tolist() == [False, True, False]
    assert [problem.kind for problem in dataset.uniform().problems] == ["hidden points"]


@pytest.mark.parametrize(
    ("suffix", "line"), [("pts", 5), ("asf", 4), ("csv", 2), ("xml", 3), ("json", 2)]
)
def test_a_nan_is_named_with_its_line(read, suffix, line):
    text = SAMPLES[suffix].replace("51.5", "NaN").replace("50.5", "NaN").replace("0.505", "NaN")
    (problem,) = read(suffix, text).problems
    assert problem.where.endswith(f"a.{suffix}:{line}") and "nan" in problem.reason.lower()


def test_the_rest_goes_on_and_is_summed_up(read):
    good = SAMPLES["tps"]
    dataset = read(
        "tps", good + good.replace("a.png", "gone.png") + "LM=2\n1 1\n2 2\nIMAGE=a.png\n" + good
    ).uniform()
    assert [problem.where[-3:] for problem in dataset.problems] == ["s:8", ":15"]
    assert (
        summarise(2, dataset.problems)
        == "Used 2 of 4 annotations (missing picture: 1, wrong number of points: 1)"
    )


def test_commas_as_both_separator_and_decimal_mark_are_refused(read):
    (problem,) = read("csv", SAMPLES["csv"].replace("50.5", "50,5")).problems
    assert "9 values" in problem.reason


def test_xml_entities_are_refused(read):
    (problem,) = read("xml", "<!DOCTYPE d [<!ENTITY a 'b'>]>" + SAMPLES["xml"]).problems
    assert "safely" in problem.reason


@settings(max_examples=150)
@pytest.mark.parametrize("suffix", SAMPLES)
@given(data=st.data())
def test_damaged_files_give_points_or_a_problem_and_nothing_else(read, suffix, data):
    text = SAMPLES[suffix].encode()
    scraps = [
        b"null",
        b"[]",
        b"{}",
        b"-1",
        b"1e999",
        b'"x"',
        b"\n",
        b"true",
        b"9" * 5000,
        b"\0",
        "²".encode(),
    ]
    for _ in range(data.draw(st.integers(1, 3))):
        at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
        text = (
            text[:at]
            + data.draw(st.binary(max_size=3) | st.sampled_from(scraps))
            + text[at + length :]
        )
    try:
        dataset = read(suffix, text)
    except FacefitError as error:
        assert "no annotations" in str(error)
        return
    assert all(
        item.points().shape[1] == 2 and not np.isinf(item.points()).any()
        for item in dataset.annotations
    )


def test_an_object_in_two_files_counts_once_and_the_nearer_file_wins(kites):
    convert(read_dataset([kites]), "csv", kites / "copies/all.csv")
    dataset = read_dataset([kites])
    assert [item.file.suffix for item in dataset.annotations] == [".pts"] * 15
    assert [problem.kind for problem in dataset.problems] == ["repeat"] * 15
    with pytest.raises(FacefitError, match="also an input"):
        convert(dataset, "csv", kites / "copies/all.csv", force=True)


def test_a_column_that_may_or_may_not_be_a_point_is_named(read):
    (problem,) = read("csv", "file,x0,y0,x1,y1,x2,y2,centre_x,centre_y\na,1,2,3,4,5,6,7,8").problems
    assert "centre_x" in problem.reason


def test_tracking_results_are_not_annotations(read, tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((50, 100), np.uint8))
    text = "frame, face_id, timestamp, confidence, success, x_0, x_1, x_2, y_0, y_1, y_2\n"
    dataset = read("csv", text + "1,0,0,1,1,10,50,30,20,25,40")
    assert not dataset.annotations and "results of tracking" in dataset.problems[0].reason


def test_specimens_are_never_paired_by_their_count(read, tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), np.zeros((50, 100), np.uint8))
    dataset = read("tps", "LM=3\n1 3\n5 2\n3 1\nID=0\n" * 2)
    assert not dataset.annotations and "names no picture" in dataset.problems[0].reason


@pytest.mark.parametrize("name", ["José.png", "R&D.png", "R&copy.png", "照片.png"])
def test_names_pass_through_dlibs_own_writer_and_reader(tmp_path, name):
    (tmp_path / name).write_bytes(cv2.imencode(".png", np.zeros((50, 100), np.uint8))[1])
    metadata = dlib.image_dataset_metadata
    theirs, image, box = metadata.dataset(), metadata.image(), metadata.box()
    for index, (x, y) in enumerate(POINTS.astype(int).tolist()):
        box.parts[f"{index:02}"] = dlib.point(x, y)
    image.filename = name
    image.boxes.append(box)
    theirs.images.append(image)
    metadata.save_image_dataset_metadata(theirs, str(tmp_path / "a.xml"))
    dataset = read_dataset([tmp_path / "a.xml"])
    assert np.array_equal(only_points(dataset), POINTS.astype(int))
    convert(dataset, "xml", tmp_path / "b.xml")
    assert metadata.load_image_dataset_metadata(str(tmp_path / "b.xml")).images[0].filename == name


def test_two_files_with_the_same_names_in_another_order_agree(kites):
    (kites / "a.csv").write_text("file,a_x,a_y,b_x,b_y,c_x,c_y\nkite00.png,1,2,3,4,5,7")
    (kites / "b.csv").write_text("file,c_x,c_y,a_x,a_y,b_x,b_y\nkite01.png,5,7,1,2,3,4")
    first, second = read_dataset([kites / "a.csv", kites / "b.csv"]).annotations
    assert np.array_equal(first.points(), second.points())
