import cv2
import numpy as np
import pytest
from generated import error, face_scene

from facefit.core import Tracker
from facefit.core.effects.effect import Effect, Mask, count_modes, open_photo
from facefit.core.effects.puppet import Puppet
from facefit.core.geometry.box import Box
from facefit.core.geometry.pose import Pose
from facefit.core.media.demo import Demo, render
from facefit.core.statistics.synthesis import Synthesis

FRAME = Box(0, 0, 640, 480)
SHUT_MOUTH, OPEN_MOUTH = 0, 18


def seen_at(model, index):
    points, texture = Demo(model).truth(index)
    return Synthesis.of(model.appearance.texture, render(model, points, texture), points)


def shown(patches):
    image = np.full((480, 640, 3), 20, np.uint8)
    for patch in patches:
        patch.paste(image)
    return image


def test_more_modes_lead_from_the_mean_to_the_face(model):
    params = np.random.default_rng(1).normal(0, model.appearance.pca.sigmas)
    shape, texture = model.appearance.split(params)
    points = Pose(320, 240, 200).apply(model.shape.instance(shape))
    image = render(model, points, model.appearance.texture.pca.instance(texture))
    seen, shares = Synthesis.of(model.appearance.texture, image, points), (0, 0.35, 0.7, 1)
    drawn = [shown(Puppet(model).draw(Effect(modes=share), seen, FRAME)) for share in shares]
    distances = [cv2.absdiff(picture, shown([seen.patch])).mean() for picture in drawn]
    assert distances == sorted(distances, reverse=True) and distances[-1] < 0.1 < distances[0]
    totals = [count_modes(model, share).total for share in shares]
    assert (
        totals[0] == 0 and totals[-1] == model.shape.n_modes + len(seen.params) + seen.details.size
    )


def test_a_caricature_moves_the_outline_in_proportion(model):
    longer = model.shape.mean.copy()
    longer[6:11, 1] += 0.08
    params = model.shape.project(longer)
    params -= model.shape.view_of(params)
    points = Pose(320, 240, 200).apply(model.shape.instance(params))
    seen = Synthesis.of(model.appearance.texture, face_scene(model)[0], points)
    heights = [
        len(patch.pixels) * patch.pose.scale
        for amount in (0, 1, 2)
        for patch in Puppet(model).draw(Effect(caricature=amount), seen, FRAME)
    ]
    assert heights[1] - heights[0] > 3
    assert heights[2] - heights[1] == pytest.approx(heights[1] - heights[0], abs=2.5)


@pytest.mark.parametrize("kind", ["mask", "photo"])
def test_another_face_opens_its_mouth_with_the_tracked_one(model, tmp_path, kind):
    other = Mask(*model.appearance.split(np.r_[0, 0, 0, 0, 1.5] * model.appearance.pca.sigmas[:5]))
    if kind == "photo":
        cv2.imwrite(str(tmp_path / "a.png"), face_scene(model, Pose(250, 200, 130, 0.2))[0])
        other = open_photo(model, tmp_path / "a.png")
    puppet, faces = Puppet(model), []
    for index in [SHUT_MOUTH] * 9 + [OPEN_MOUTH]:
        patches = puppet.draw(Effect(other=other), seen_at(model, index), FRAME)
        faces += Tracker(model).update(shown(patches), 0) if len(faces) < 1 or index else []
    assert faces[1].mouth_open > faces[0].mouth_open + 0.08
    assert kind == "photo" or error(model, faces[1].points, seen_at(model, OPEN_MOUTH).points) < 15


def test_effects_work_on_any_object_and_on_a_model_without_local_modes(kite_model):
    effect = Effect(modes=0.5, caricature=2, other=Mask.random(kite_model))
    (patch,) = Puppet(kite_model).draw(effect, seen_at(kite_model, 0), FRAME)
    assert (patch.pixels[..., 3] == 255).mean() > 0.1
