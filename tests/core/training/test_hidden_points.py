import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from generated import error, kite
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from facefit.core import Box, FacefitError
from facefit.core.datasets.annotations import read_dataset
from facefit.core.geometry.pose import Pose
from facefit.core.statistics.head import shipped_head
from facefit.core.tracking.stills import fit_box
from facefit.core.training.completion import completed_faces, fill_in
from facefit.core.training.loading import choose_scheme, load_samples
from facefit.core.training.plan import Plan
from facefit.core.training.samples import Label, Sample
from facefit.core.training.trainer import train_model
from facefit.core.training.training_set import TURNED


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_hidden_points_of_a_linear_family_are_recovered_in_any_pose(seed):
    rng = np.random.default_rng(seed)
    mean, modes = rng.uniform(-0.5, 0.5, (20, 2)), rng.normal(0, 0.04, (2, 20, 2))
    poses = [Pose(*rng.uniform(50, 300, 3), rng.uniform(-3, 3)) for _ in range(60)]
    shapes = np.array([p.apply(mean + np.tensordot(rng.normal(size=2), modes, 1)) for p in poses])
    hidden = rng.random((60, 20)) < 0.2
    filled = fill_in(np.where(hidden[..., None], np.nan, shapes))
    misses = np.linalg.norm(filled - shapes, axis=2) / [[pose.scale] for pose in poses]
    assert not misses[~hidden].any() and misses[hidden].mean() < 0.01


def test_a_point_that_is_never_labelled_is_named():
    shapes = np.array([kite(seed)[1] for seed in range(8)])
    shapes[:, 3] = np.nan
    with pytest.raises(FacefitError, match="point 3 is hidden in every picture"):
        fill_in(shapes)


def test_the_far_side_of_a_turned_face_is_filled_in_and_its_yaw_found():
    head, blank = shipped_head().neutral[:68], Sample.cut("", *kite(0))
    yaws, samples, truths = np.linspace(-80, 80, 161), [], []
    for yaw in yaws:
        truths.append(Rotation.from_euler("y", yaw, degrees=True).apply(head)[:, :2])
        far = (head[:, 0] * np.sign(yaw) < -10) & (abs(yaw) > 50)
        labels = np.where(far, Label.MISSING, Label.IN_VIEW)
        points = np.where(far[:, None], np.nan, truths[-1])
        samples.append(replace(blank, points=points, labels=labels))
    filled = completed_faces(samples)
    found = np.array([sample.yaw for sample in filled])
    misses, whole = np.abs(abs(found) - abs(yaws)), abs(yaws) <= 50
    assert misses[whole].max() < 4 and found[0] * found[-1] < 0
    assert (abs(found[~whole]) > TURNED).all() and misses[~whole].mean() < 12
    for k in (0, -1):
        assert Label.TURNED_AWAY in filled[k].labels and Label.MISSING not in filled[k].labels
        assert np.linalg.norm(filled[k].points - truths[k], axis=1)[17:].mean() < 3  # millimetres


def test_a_set_in_which_no_record_is_whole_trains(tmp_path):
    images, records = [], []
    for seed in range(15):
        image, points = kite(seed)
        cv2.imwrite(str(tmp_path / f"{seed}.png"), image)
        keypoints = np.column_stack([points, np.full(10, 2)])
        keypoints[[seed % 10, (3 * seed + 1) % 10]] = 0
        images.append({"id": seed, "file_name": f"{seed}.png"})
        records.append({"image_id": seed, "keypoints": keypoints.ravel().tolist()})
    (tmp_path / "kites.json").write_text(json.dumps({"images": images, "annotations": records}))
    dataset = read_dataset([tmp_path])
    loaded = load_samples(dataset)
    assert len(loaded.samples) == 15 and not loaded.problems
    assert dataset.annotations[4].where.endswith("kites.json:4.png")
    model = train_model(loaded.samples, choose_scheme(dataset, loaded.samples), effort=0.15)
    image, truth = kite(40)
    assert error(model, fit_box(model, "asm", image, Box.around(truth)).fit.points, truth) < 2.5


def test_a_larger_set_gets_more_training_in_the_same_memory():
    small, large = Plan.of(1600, 1), Plan.of(200_000, 1)
    assert large.n_variants == small.n_variants
    assert large.n_variants * large.n_rounds > 200_000 and large.n_steps > 3 * small.n_steps
