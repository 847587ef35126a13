import cv2
import numpy as np
import pytest
from acting import drop, pixels, press


@pytest.fixture
def explorer(window):
    press(window, "Ctrl+3")
    return window.explorer


@pytest.mark.parametrize(
    ("key", "moves_shape", "moves_texture"),
    [("1", True, False), ("2", False, True), ("3", True, True)],
)
def test_a_slider_redraws_its_own_part_of_the_face(
    window, explorer, key, moves_shape, moves_texture
):
    press(window, key)
    before, drawn = explorer.state.mask(), pixels(explorer.view)
    explorer.modes.sliders[0].slider.setValue(40)
    changed = [not np.allclose(a, b) for a, b in zip(before, explorer.state.mask(), strict=True)]
    assert changed == [moves_shape, moves_texture]
    assert explorer.state.sigmas[:2] == pytest.approx([2, 0], abs=0.05)
    assert np.abs(pixels(explorer.view) - drawn).mean() > 0.5


def test_the_variance_cut_really_drops_modes(window, explorer, model):
    press(window, "R")
    state, counts = explorer.state, []
    for share in (1, 0.99, 0.95):
        state.choose(state.part, share)
        counts.append(np.count_nonzero(np.abs(state.mask().shape) > 1e-9))
        assert counts[-1] == state.n_kept
    assert counts[0] > counts[1] > counts[2]
    assert model.shape.pca.variances[: counts[2]].sum() >= 0.95 * model.shape.pca.variances.sum()


def test_animating_and_taking_the_tracked_face(window, explorer, until):
    press(window, "K")
    until(lambda: explorer.state.sigmas[0] > 1)
    press(window, "K", "T")
    shape, (face,) = window.session.model.shape, window.live.player.result.faces
    assert explorer.state.sigmas * shape.pca.sigmas == pytest.approx(face.params * shape.spreads)


def test_classes_come_from_the_demo_or_from_a_folder(window, explorer, kites, until):
    explorer.tabs.setCurrentIndex(2)
    until(lambda: "6 classes" in explorer.classes.caption.text())
    for number, path in enumerate(sorted(kites.iterdir())):
        path.rename(kites / f"{'abc'[number // 10]}_{path.name}")
    drop(window, kites)
    until(lambda: "15 faces in 3 classes" in explorer.classes.caption.text())
    assert [series.name for series in explorer.classes.views[1].chart.series] == ["a", "b", "c"]
    assert [explorer.classes.legend.item(k).text() for k in range(3)] == ["● a", "● b", "● c"]


def test_the_exported_grid_has_the_mean_between_two_ends(window, explorer, tmp_path, answer):
    answer(tmp_path / "modes.png")
    press(window, "E")
    figure = cv2.imread(str(tmp_path / "modes.png")).astype(int)
    cells = figure[-5 * 260 :, -3 * 260 :].reshape(5, 260, 3, 260, 3).transpose(0, 2, 1, 3, 4)
    differences = np.abs(cells - cells[0, 1]).mean((2, 3, 4))
    assert (differences[:, 1] < 0.1).all() and (differences[:, ::2] > 2).all()
