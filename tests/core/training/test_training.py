from dataclasses import replace

import cv2
import numpy as np
import pytest
from generated import error, kite, write_kites

from facefit.core import Box, FacefitError, Tracker, load_model, save_model
from facefit.core.datasets.annotations import read_dataset
from facefit.core.datasets.formats import pts
from facefit.core.detection.building import build_detector
from facefit.core.fitting.methods import Method
from facefit.core.geometry.mesh import delaunay
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import synthetic_people
from facefit.core.model.face68 import FACE68
from facefit.core.model.scheme import Scheme
from facefit.core.tracking.stills import fit_box, fit_picture
from facefit.core.training.augment import vary
from facefit.core.training.evaluation import evaluate
from facefit.core.training.learner import Weights, slopes
from facefit.core.training.loading import choose_scheme, load_samples
from facefit.core.training.samples import Sample
from facefit.core.training.trainer import train_model


def train(folder, **options):
    dataset = read_dataset([folder])
    samples = load_samples(dataset).samples
    return train_model(samples, choose_scheme(dataset, samples), **options)


def test_fifteen_pictures_give_a_model_that_finds_fits_and_tracks(kites, tmp_path):
    shares = []
    save_model(
        train(kites, effort=0.4, progress=lambda _, done: shares.append(done)), tmp_path / "m.npz"
    )
    model = load_model(tmp_path / "m.npz")
    assert shares[-1] == 1 and max(shares) == 1 and len(shares) > 20
    assert model.scheme.face is False and model.scheme.contours == ((*range(10), 0),)

    evaluation = evaluate(
        model, read_dataset([write_kites(tmp_path / "new", 10, first=50)]), list(Method)
    )
    assert len(evaluation.fitted) == 10
    for method in Method:
        assert evaluation.figures(method)["median_error"] < (3.5 if "classic" in method else 1.5)
    tracker = Tracker(model)
    for k in range(8):
        image, truth = kite(70, Pose(100 + 5 * k, 120, 120, 0.04 * k))
        (found,) = tracker.update(image, k / 30)
        assert error(model, found.points, truth) < 2.5
        assert found.head is None and found.blink is None


def test_the_seed_decides_the_model(kites, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        save_model(train(kites, effort=0.03, seed=seed), tmp_path / name)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_faces_start_from_the_face_detector_and_get_the_face_measures(model):
    samples = [Sample.cut(*picture) for picture in synthetic_people(model, 4, 4)]
    trained = train_model(samples, replace(FACE68, face=None), effort=0.15)
    assert trained.detector is None and trained.head is not None and len(trained.irises) == 2
    _, image, truth = next(synthetic_people(model, seed=9))
    assert (
        error(
            model, fit_picture(trained, "aam", image, build_detector(trained))[0].fit.points, truth
        )
        < 6
    )


def test_raising_from_progress_cancels(kites):
    def cancel(stage, _):
        if stage.startswith("Level"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(kites, effort=50, progress=cancel)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (kite(0)[1], "identical"),
        (np.linspace((20, 20), (200, 100), 10), "one line"),
        (np.full((10, 2), 50.0), "coincide"),
        (kite(0)[1] + 900, "outside"),
    ],
)
def test_degenerate_shapes_are_refused_with_their_cause(kites, points, cause):
    for path in kites.glob("*.pts"):
        path.write_text(pts.dumps(points))
    with pytest.raises(FacefitError) as refusal:
        train(kites)
    assert cause in f"{refusal.value} {load_samples(read_dataset([kites])).problems}"


def test_one_picture_is_refused(tmp_path):
    with pytest.raises(FacefitError, match="at least 5"):
        train(write_kites(tmp_path, 1))


def test_two_points_that_always_coincide_do_no_harm(kites):
    for seed in range(15):
        (kites / f"kite{seed:02}.pts").write_text(pts.dumps(kite(seed)[1][[*range(10), 0]]))
    model, (image, truth) = train(kites, effort=0.1), kite(40)
    for method in Method:
        tried = fit_box(model, method, image, Box.around(truth))
        assert error(model, tried.fit.points[:10], truth) < 6


def test_wrong_annotations_are_listed_and_bad_pictures_left_out(kites):
    (kites / "kite03.pts").write_text(pts.dumps(kite(3)[1][[0, 1, 8, 3, 4, 5, 6, 7, 2, 9]]))
    (kites / "kite04.pts").write_text(pts.dumps(kite(4)[1] + (110, 0)))
    (kites / "kite05.png").write_text("not a picture")
    loaded = load_samples(read_dataset([kites]))
    assert sorted((p.where[-12:], p.kind) for p in loaded.doubts) == [
        ("kite03.pts:1", "odd shape"),
        ("kite04.pts:1", "outside"),
    ]
    assert [p.kind for p in loaded.problems] == ["unreadable picture"] and len(loaded.samples) == 14


def test_a_sample_is_small_however_large_its_picture():
    image, points = kite(0)
    sample = Sample.cut("", cv2.resize(image, None, fx=20, fy=20), points * 20 + 9.5)
    assert max(sample.grey().shape) < 420 and sample.jpeg.nbytes < 100_000


@pytest.mark.parametrize("pairs", [(), ((1, 9), (2, 8), (3, 7), (4, 6))])
def test_variants_keep_their_points_on_the_object_and_mirror_only_with_pairs(pairs):
    _, points = kite(0)
    image = np.zeros((240, 240, 3), np.uint8)
    cv2.circle(
        image, np.rint(points[2] * 16).astype(int).tolist(), 80, (255,) * 3, -1, cv2.LINE_AA, 4
    )
    rng, samples, nearest = np.random.default_rng(0), [Sample.cut("", image, points)], []
    for _ in range(60):
        variant = vary(samples, 0, Scheme(10, mirror_pairs=pairs), delaunay(points), rng)
        grey = variant.pyramid.octaves[0]
        distances = np.linalg.norm(
            variant.points - np.argwhere(grey >= 0.6 * grey.max()).mean(0)[::-1], axis=1
        )
        nearest += [int(distances.argmin())] if distances.min() < 0.6 else []
    assert len(nearest) > 35 and set(nearest) == ({2, 8} if pairs else {2})


def test_backpropagation_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    weights = Weights(*(rng.normal(0, 0.2, a.shape) for _, a in Weights.random(2, rng).items()))
    batch = rng.normal(size=(2, 5, 145))
    params = rng.normal(size=(5, 60))
    keep = rng.random((2, 5, 1))
    losses = []

    def gradient(outputs, moves, _):
        losses.append((outputs**2).sum() / 2 + (moves**2).sum() / 2)
        return outputs, moves

    found = slopes(weights, batch, params, None, keep, gradient)
    for (_, array), (_, slope) in zip(weights.items(), found.items(), strict=True):
        change = rng.normal(0, 1e-7, array.shape)
        for sign in (1, -2):
            array += sign * change
            slopes(weights, batch, params, None, keep, gradient)
        array += change
        assert losses[-2] - losses[-1] == pytest.approx(2 * (slope * change).sum(), rel=1e-3)
