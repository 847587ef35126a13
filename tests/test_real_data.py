"""The shipped model and the readers on real pictures and clips."""

import csv
from itertools import islice

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestCentroid

from facefit.core import Box, Tracker
from facefit.core.datasets.annotations import read_dataset
from facefit.core.detection.building import build_detector
from facefit.core.fitting.methods import Method
from facefit.core.geometry.mesh import infer_contours, triangulate
from facefit.core.geometry.pose import Pose
from facefit.core.geometry.procrustes import procrustes
from facefit.core.media.images import read_image
from facefit.core.media.video_file import VideoFile
from facefit.core.model.face68 import LEFT_EYE, RIGHT_EYE
from facefit.core.statistics.lda import Lda
from facefit.core.statistics.pca import Pca
from facefit.core.statistics.synthesis import Synthesis
from facefit.core.tracking.stills import fit_picture
from facefit.core.training.classes import class_parameters, labelled_pictures
from facefit.core.training.evaluation import evaluate
from facefit.core.training.personal import personalise, try_out
from facefit.core.training.samples import Sample

fast_methods = pytest.mark.parametrize("method", ["aam", "asm"])


def frames_of(data, clip, start=0, stop=None, step=1, folder="videos"):
    return islice(iter(VideoFile(data / folder / clip).read, None), start, stop, step)


def track(model, frames, *settings):
    tracker = Tracker(model, *settings)
    return [tracker.update(frame.image, frame.timestamp) for frame in frames]


def test_every_format_sample_gives_its_expected_first_point(data):
    rows = list(
        csv.DictReader((data / "formats/expected.tsv").read_text().splitlines(), delimiter="\t")
    )
    assert len(rows) == 8
    for row in rows:
        first = read_dataset([data / "formats" / row["annotation"]]).annotations[0]
        assert (first.image.name, len(first.points())) == (row["image"], int(row["n_points"]))
        assert first.points()[0] == pytest.approx(
            (float(row["first_x"]), float(row["first_y"])), abs=0.01
        )


def test_accuracy(model, data):
    evaluation = evaluate(model, read_dataset([data / "faces/test/lfpw"]), list(Method))
    figures = {method: evaluation.figures(method) for method in Method}
    assert len(evaluation.fitted) >= 222 and figures["aam"]["mean_residual"] <= 0.16
    assert figures["aam"]["mean_error"] <= 3.0 and figures["asm"]["mean_error"] <= 3.0
    assert figures["aam"]["failure_rate"] <= 1 and figures["asm"]["failure_rate"] <= 1
    assert (
        figures["asm-classic"]["median_error"] <= 6.8
        and figures["aam-classic"]["median_error"] <= 5.4
    )


@fast_methods
@pytest.mark.parametrize(
    ("clip", "share"),
    [
        ("webcam-backlit.wmv", 0.98),
        ("webcam-changing-light.wmv", 0.97),
        ("close-up-yaw.avi", 0.97),
        ("phone-rotated.mp4", 0.97),
        ("hand-over-face.mp4", 0.9),
        ("webcam-fast-turns.wmv", 0.9),
    ],
)
def test_the_face_is_held(model, data, method, clip, share):
    tracked = track(model, frames_of(data, clip), method)
    assert np.mean([len(faces) for faces in tracked]) >= share
    assert {face.id for faces in tracked for face in faces} == {0}


@fast_methods
def test_each_person_of_a_cut_video_gets_an_id(model, data, method):
    tracked = track(model, frames_of(data, "cuts.mp4", folder="faults"), method)
    assert [face.id for (face,) in tracked] == [k // 60 for k in range(480)]


@pytest.mark.parametrize("max_faces", [1, 2])
def test_quick_cuts_between_frames_of_any_size_keep_people_apart(model, data, max_faces):
    shots = [frame.image for frame in frames_of(data, "cuts.mp4", 30, 240, 60, "faults")]
    shots[2], shots[3] = cv2.resize(shots[2], None, fx=1.3, fy=1.3), shots[3][..., 1]
    tracker = Tracker(model, max_faces=max_faces)
    ids = [[face.id for face in tracker.update(shots[k // 3], k / 30)] for k in range(12)]
    assert ids[2::3] == [[0], [1], [2], [3]]


@fast_methods
@pytest.mark.parametrize("clip", ["wink-talking-face.mp4", "wink-webcam-backlit.mp4"])
def test_a_wink_shuts_one_eye(model, data, method, clip):
    faces = [face for (face,) in track(model, frames_of(data, clip, folder="faults"), method)]
    eyes = np.array([(face.eye_right, face.eye_left) for face in faces])
    right, left = (eyes[21:30] / np.median(eyes[:20], 0)).T
    assert right.max() < 0.5 and left.min() > 0.85
    assert all(
        f.expression["eyeBlinkRight"] > 0.4 > f.expression["eyeBlinkLeft"] for f in faces[22:30]
    )
    assert [face.blink for face in faces] == [False] * 30 + [True] * 5


def test_small_faces_are_found_by_default(model, data):
    assert all(track(model, frames_of(data, "small-face-1080p.mp4", folder="faults")))
    group = read_image(data / "formats/dlib-xml/2008_002079.jpg")
    assert len(fit_picture(model, "aam", group, build_detector(model))) >= 6


def test_a_classic_fit_lets_go_where_it_cannot_follow(model, data):
    frames = list(frames_of(data, "close-up-yaw.avi", 0, 120, 4))
    both = zip(track(model, frames, "asm-classic"), track(model, frames, "aam"), strict=True)
    errors = [model.scheme.point_errors(a[0].points, b[0].points).mean() for a, b in both if a]
    assert 5 < len(errors) < 30 and np.mean(np.array(errors) > 8) < 0.15


def test_a_turn_from_ear_to_ear_is_followed(model, data):
    pictures = sorted((data / "faces/dev/turns").glob("person031??+0[+-]*.jpg"))
    tracker, faces = Tracker(model), []
    for k, path in enumerate(pictures[6::-1] + pictures):
        faces += [tracker.update(read_image(path), (3 * k + j) / 15) for j in range(3)][-1]
    assert [face.id for face in faces] == [0] * 20
    to_right, *_, to_left = sorted(faces, key=lambda face: face.head.yaw)
    assert to_right.head.yaw < -40 and to_left.head.yaw > 40
    assert to_left.visible[:4].mean() < 0.5 < to_left.visible[42:48].mean()
    assert to_right.visible[13:17].mean() < 0.5 < to_right.visible[36:42].mean()


def test_hands_are_not_faces(model, data):
    for path in sorted((data / "objects/hands").glob("*.jpg"))[::8]:
        assert not Tracker(model).update(read_image(path), 0)


@fast_methods
def test_on_the_face_from_dark_to_bright(model, data, method):
    boxes = map(Box._make, np.loadtxt(data / "videos/dark-to-bright.boxes.txt", delimiter=","))
    tracked = track(model, frames_of(data, "dark-to-bright.webm", 299), method)
    right = [
        np.linalg.norm(face.points.mean(0) - box.centre) <= 0.3 * box.width
        and 0.65 <= np.ptp(face.points[:, 0]) / box.width <= 1.35
        for faces, box in zip(tracked, boxes, strict=True)
        for face in faces
    ]
    assert right.count(True) >= 0.96 * len(tracked) and right.count(False) <= 0.005 * len(tracked)


@fast_methods
def test_no_face_is_reported_where_there_is_none(model, data, method):
    before = list(frames_of(data, "hand-over-face.mp4", 0, 1))  # so that a lost track looks too
    assert not any(track(model, [*before, *frames_of(data, "no-face.mp4", 1, step=12)], method)[1:])
    held = [bool(faces) for faces in track(model, frames_of(data, "face-then-none.mov"), method)]
    assert all(held[:72]) and not any(held[74:])


@fast_methods
def test_three_people_keep_their_ids(model, data, method):
    tracked = track(model, frames_of(data, "three-people.avi"), method, 3)
    orders = [
        [face.id for face in sorted(tracked[k], key=lambda face: face.points[30, 0])]
        for k in (200, -1)
    ]
    assert orders[0] == orders[1] and {face.id for faces in tracked for face in faces} == {0, 1, 2}


def test_rotation_metadata_is_obeyed(data):
    assert next(frames_of(data, "phone-rotated.mp4")).image.shape == (848, 480, 3)


@pytest.mark.parametrize("name", ["talking-face.mp4", "grimaces.mp4"])
def test_learning_a_face_brings_the_classic_aam_a_third_nearer_on_later_frames(model, data, name):
    tracker, early, late = Tracker(model), [], []
    for frame in frames_of(data, name):
        if frame.index % (2 if frame.timestamp < 10 else 24) == 0:
            for face in tracker.update(frame.image, frame.timestamp):
                sample = Sample.cut("", frame.image, face.points)
                (early if frame.timestamp < 10 else late).append(sample)
    before, after = try_out(model, late), try_out(personalise(model, early), late)
    assert after.errors.mean() < before.errors.mean() * 2 / 3
    assert after.residual < before.residual


def test_the_synthesized_pupils_follow_the_real_ones(model, data):
    """Across each eye, the centre of the darkness in g_m against that in g_s."""
    tracker, texture, centres = Tracker(model), model.appearance.texture, []
    eyes = [texture.within(ring)[::3] > 0.9 for ring in (RIGHT_EYE, LEFT_EYE)]
    columns = np.nonzero(texture.mesh.mask)[1]
    for frame in islice(frames_of(data, "grimaces.mp4"), 0, 400, 4):
        (face,) = tracker.update(frame.image, frame.timestamp)
        seen = Synthesis.of(texture, frame.image, face.points)
        centres.append(
            [
                [np.average(columns[eye], weights=np.exp(-3 * g[1::3][eye])) for eye in eyes]
                for g in (seen.sampled, seen.modelled)
            ]
        )
    real, drawn = np.transpose(centres, (1, 2, 0))
    assert all(np.corrcoef(a, b)[0, 1] > 0.95 for a, b in zip(real, drawn, strict=True))


@pytest.mark.parametrize("n_dimensions", [2, 3, 5])
def test_lda_tells_people_apart_better_than_pca(model, data, n_dimensions):
    labels, params = class_parameters(model, labelled_pictures(data / "objects/imm-frontal-faces"))
    held = np.arange(120) % 10 % 3 == 1
    assert len(set(labels)) == 12

    def score(reduction):
        reduced = reduction.project(params)[:, :n_dimensions]
        return (
            NearestCentroid().fit(reduced[~held], labels[~held]).score(reduced[held], labels[held])
        )

    assert score(Lda.fit(params[~held], labels[~held])) > score(Pca.fit(params[~held]))


def test_the_mesh_of_a_hand_covers_the_hand_and_not_the_gaps(data):
    mean, _ = procrustes(
        np.array([item.points() for item in read_dataset([data / "objects/hands"]).annotations])
    )

    def area(polygon):
        x, y = polygon.T
        return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2

    assert sum(map(area, mean[triangulate(mean, infer_contours(mean))])) == pytest.approx(
        area(mean), rel=0.03
    )


def paste(model, frame, item, pose):
    placed = pose.after(model.shape.pose_of(item.points()).inverse())
    layer = cv2.warpAffine(read_image(item.image), placed.matrix(), (640, 480))
    head = (pose.x, pose.y - 0.15 * pose.scale), (1.25 * pose.scale, 1.6 * pose.scale), 0
    np.copyto(frame, layer, where=cv2.ellipse(np.zeros_like(frame), head, (1, 1, 1), -1) > 0)
    return frame


@pytest.fixture(scope="module")
def people(data):
    return read_dataset([data / "faces/train/lfpw"]).annotations[9::10]


@fast_methods
@pytest.mark.parametrize("pair", range(5))
def test_one_track_is_not_carried_off_by_someone_passing_in_front(model, people, method, pair):
    tracker, own = Tracker(model, method), Pose(380, 240, 115)
    scene = paste(model, np.full((480, 640, 3), 120, np.uint8), people[2 * pair], own)
    tracker.update(scene, 0)
    for k in range(1, 60):
        frame = paste(model, scene.copy(), people[2 * pair + 1], Pose(60 + 9 * k, 250, 125))
        faces = tracker.update(frame, k / 30)
        assert all(abs(face.points[:, 0].mean() - own.x) < 55 for face in faces)
    assert [face.id for face in faces] == [0]


def test_another_person_who_appears_elsewhere_gets_another_id_at_once(model, people):
    tracker = Tracker(model)
    for k, (person, x, expected) in enumerate([(0, 100, 0), (0, 540, 0), (1, 100, 1)]):
        frame = paste(
            model, np.full((480, 640, 3), 120, np.uint8), people[person], Pose(x, 240, 115)
        )
        assert [face.id for face in tracker.update(frame, k / 30)] == [expected]


def test_damaged_and_unusual_clips(model, data):
    def read(name):
        source, problems = VideoFile(data / "faults" / name), []
        source.on_problem = problems.append
        return list(iter(source.read, None)), " ".join(problems)

    assert [len(faces) for faces in track(model, read("mirrored.mp4")[0])] == [1] * 60
    frames, problems = read("damaged-middle.mp4")
    assert (len(frames), frames[-1].index) == (212, 239) and "100 to 127 are missing" in problems
    assert "breaks off" in read("cut-short.mkv")[1]
    assert read("sixty-fps.h264")[0][-1].timestamp == pytest.approx(239 / 60)
    source = VideoFile(data / "faults/sparse-keyframes.ts")
    source.seek(100)
    assert np.array_equal(source.read().image, read("sparse-keyframes.ts")[0][100].image)
    narrow, square = (
        np.mean([(f.eye_left, f.head.z) for (f,) in track(model, read(f"{name}-pixels.mp4")[0])], 0)
        for name in ("narrow", "square")
    )
    assert narrow == pytest.approx(square, rel=0.02)


def test_no_whole_clip_is_taken_for_a_damaged_one(data):
    for path in (data / "videos").iterdir():
        if path.suffix != ".txt" and path.stat().st_size < 3e6:
            source, problems = VideoFile(path), []
            source.on_problem = problems.append
            indices = [frame.index for frame in iter(source.read, None)]
            assert not problems and indices == list(range(len(indices))), path


def test_irises_and_smiles_from_single_pictures(model, data):
    folder = data / "faces/dev/london"
    faces = {
        path.name: Tracker(model).update(read_image(path), 0)[0]
        for path in folder.glob("*-front.jpg")
    }
    errors = [
        np.linalg.norm(faces[name].irises - np.array(truth, float).reshape(2, 2), axis=1)
        / model.scheme.error_unit(faces[name].points)
        for name, *truth in map(str.split, (folder / "pupils.txt").read_text().splitlines()[1:])
    ]
    assert np.median(errors) < 0.01
    smiles = [face.expression["mouthSmileLeft"] for face in faces.values()]
    assert roc_auc_score(["smiling" in name for name in faces], smiles) > 0.92
    neutral = [[*face.expression.values()] for name, face in faces.items() if "neutral" in name]
    assert np.median(neutral, axis=0).max() < 0.2


def test_lowered_eyes_are_a_closure_and_not_a_blink(facefit, data, tmp_path):
    facefit("track", data / "videos/head-turns.mp4", "--events", "a.csv")
    events = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    longest = max(events, key=lambda event: float(event["duration"]))
    assert longest["event"] == "closure" and float(longest["duration"]) > 2
