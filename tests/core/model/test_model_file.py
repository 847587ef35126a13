import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from generated import error, kite
from hypothesis import given, settings
from hypothesis import strategies as st

from facefit.core import Box, FacefitError, Tracker, load_model, save_model
from facefit.core.detection.building import build_detector
from facefit.core.fitting.methods import Method
from facefit.core.geometry.pose import Pose
from facefit.core.media.images import read_image
from facefit.core.model import file_format, migrations
from facefit.core.model.model_file import model_id, shipped_model_path
from facefit.core.statistics.synthesis import Synthesis
from facefit.core.support.typed import typed
from facefit.core.tracking.stills import fit_box, fit_picture


@pytest.fixture(scope="module")
def arrays(kite_model_path):
    with np.load(kite_model_path) as archive:
        return dict(archive)


def load_changed(path, arrays, **changes):
    np.savez(path, **{name: a for name, a in {**arrays, **changes}.items() if a is not None})
    return load_model(path)


def header_of(arrays, change):
    header = json.loads(arrays["header"].tobytes())
    change(header)
    return np.frombuffer(json.dumps(header).encode(), np.uint8)


@pytest.mark.parametrize("method", Method)
def test_a_model_of_format_1_opens_and_fits(kite_model, method):
    """The fixture is never regenerated: every later version must pass this with the same file."""
    image, truth = kite(99)
    (tried,) = fit_picture(kite_model, method, image, build_detector(kite_model))
    assert error(kite_model, tried.fit.points, truth) < (3.5 if "classic" in method else 1.2)


@pytest.mark.parametrize("method", Method)
def test_a_personal_face_of_format_1_gives_the_points_that_it_gave(kite_model_path, method):
    """0.1.0 wrote this model, cut down to its first levels, and these results."""
    path = kite_model_path.with_name("personal-format-1.npz")
    model, image = load_model(path), read_image(path.with_suffix(".png"))
    then = json.loads(path.with_suffix(".json").read_text())
    tracker = Tracker(model, method)
    tracker.start_from(then["box"])
    (face,) = tracker.update(image, 0)
    assert face.points == pytest.approx(np.array(then[method]["points"]), abs=0.02)
    assert face.confidence == pytest.approx(then[method]["confidence"], abs=0.002)
    assert face.head.yaw == pytest.approx(then[method]["yaw"], abs=5)
    assert model.card.personal and face.visible is None and face.covered is None
    synthesis = Synthesis.of(model.appearance.texture, image, np.array(then["aam"]["points"]))
    assert synthesis.residual == pytest.approx(then["residual"], abs=0.001)


def test_saving_loses_nothing(kite_model, arrays, tmp_path):
    save_model(kite_model, tmp_path / "copy")
    with np.load(tmp_path / "copy") as copy:
        for name in arrays.keys() - {"header"}:
            assert np.array_equal(copy[name.replace("texture.frame", "texture.mesh")], arrays[name])


def test_the_shipped_model_is_small_and_says_its_terms(model):
    assert shipped_model_path().stat().st_size < 15e6
    assert "non-commercial" in model.card.licence.lower()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (lambda a: {"header": header_of(a, lambda h: h.update(version=3))}, "version 3"),
        (lambda a: {"header": None}, "not a facefit model"),
        (lambda a: {"shape.pca.mean": None}, "missing"),
        (lambda a: {"shape.pca.modes": a["shape.pca.modes"] * np.nan}, "NaN"),
        (lambda a: {"shape.pca.modes": a["shape.pca.modes"][:, :-2]}, "does not fit"),
        (lambda a: {"aam.0.layout.landmarks": a["aam.0.layout.landmarks"] + 5}, "missing point"),
        (lambda a: {"aam.0.layout.triangles": a["aam.0.layout.triangles"] - 1}, "missing point"),
        (lambda a: {"extra": np.array([print], object)}, "never loaded"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(arrays, tmp_path, changes, cause):
    with pytest.raises(FacefitError, match=cause):
        load_changed(tmp_path / "m.npz", arrays, **changes(arrays))


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_truncated_model_is_refused(kite_model_path, tmp_path, share):
    whole = kite_model_path.read_bytes()
    (tmp_path / "m.npz").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(FacefitError, match=r"empty|damaged"):
        load_model(tmp_path / "m.npz")


def test_a_model_that_would_unpack_to_too_much_is_refused(tmp_path):
    with (
        zipfile.ZipFile(
            tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("a.npy", "w") as member,
    ):
        for _ in range(520):
            member.write(bytes(1 << 20))
    with pytest.raises(FacefitError, match="unpacks"):
        load_model(tmp_path / "big.npz")
    claim = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        claim, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    with zipfile.ZipFile(tmp_path / "liar.npz", "w") as archive:
        archive.writestr("a.npy", claim.getvalue())
    with pytest.raises(FacefitError, match="cut short"):
        load_model(tmp_path / "liar.npz")


@settings(max_examples=150)
@given(st.data())
def test_a_mangled_model_is_refused_or_works(arrays, tmp_path, data):
    def mangle(header):
        node = header
        while True:
            key = data.draw(
                st.sampled_from(list(node) if isinstance(node, dict) else range(len(node)))
            )
            if not (node[key] and isinstance(node[key], dict | list)):
                break
            node = node[key]
        node[key] = data.draw(
            st.sampled_from([None, -1, 0, 10**30, 0.5, "x", [], {}, "shape.pca.mean"])
        )

    name = data.draw(st.sampled_from(["header"] * 100 + sorted(set(arrays) - {"detector"})))
    damages = [
        lambda a: a[:0],
        lambda a: a[1:],
        lambda a: a.T,
        lambda a: a[None],
        lambda a: a.astype(np.int16),
        lambda a: a * 0,
    ]
    changed = (
        header_of(arrays, mangle)
        if name == "header"
        else data.draw(st.sampled_from(damages))(arrays[name])
    )
    image, truth = kite(0)
    try:
        model = load_changed(tmp_path / "m.npz", arrays, **{name: changed})
    except FacefitError:
        return
    for method in Method:
        assert np.isfinite(fit_box(model, method, image, Box.around(truth)).fit.points).all()
    assert Synthesis.of(model.appearance.texture, image, truth).patch.pixels.size


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_while_saving_leaves_the_old_file_whole(kite_model_path, tmp_path):
    target = tmp_path / "m.npz"
    target.write_bytes(kite_model_path.read_bytes())
    script = (
        "import os, sys, numpy; from facefit.core import load_model, save_model\n"
        "def die(file, **_): file.write(b'PK'); file.flush(); os.kill(os.getpid(), 9)\n"
        "numpy.savez_compressed = die; save_model(load_model(sys.argv[1]), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, target]).returncode == -9
    assert target.read_bytes() == kite_model_path.read_bytes()


def test_the_id_survives_saving_and_changes_with_any_part(kite_model, arrays, tmp_path):
    save_model(kite_model, tmp_path / "m.npz")
    ids = [model_id(kite_model)]
    assert model_id(load_model(tmp_path / "m.npz")) == ids[0]
    for name in (
        "confidence.network.joint.biases",
        "aam.0.network.units.gains",
        "asm_classic.1.means",
        "appearance.texture.pca.mean",
    ):
        ids.append(model_id(load_changed(tmp_path / "m.npz", arrays, **{name: arrays[name] + 1})))
    ids.append(model_id(replace(kite_model, box_start=Pose(0.1))))
    assert len(set(ids)) == len(ids)


def test_the_format_stores_every_field_of_every_part(model):
    def compare(part, stored):
        if is_dataclass(part):
            assert {field.name for field in fields(part)} == set(stored.__struct_fields__)
            for field in fields(part):
                compare(getattr(part, field.name), getattr(stored, field.name))
        elif isinstance(part, tuple) and part:
            compare(part[0], stored[0])

    compare(model, typed(model, file_format.Model))


def test_an_older_file_goes_through_each_later_migration_in_turn(monkeypatch):
    steps = {v: lambda model, _, v=v: model["steps"].append(v) for v in (1, 2, 3)}
    monkeypatch.setattr(migrations, "MIGRATIONS", steps)
    monkeypatch.setattr(file_format, "VERSION", 4)
    migrations.migrate(2, model := {"steps": []}, {})
    assert model["steps"] == [2, 3]
