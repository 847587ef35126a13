"""Each fit here is built to end in one way, without the help of any verdict."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from facefit.core.datasets.annotations import read_dataset
from facefit.core.fitting.trace import FitOptions
from facefit.core.geometry.pose import Pose
from facefit.core.inspection.history import History
from facefit.core.inspection.lessons import LESSONS
from facefit.core.inspection.traced_fit import Inspection, Scene
from facefit.core.inspection.verdict import Kind, verdict_on
from facefit.core.media.demo import Demo, render
from facefit.core.media.images import read_image
from facefit.core.pipeline.stage import Stage
from facefit.core.support.errors import FacefitError
from facefit.core.tracking.settings import DEFAULTS

NEAR = Pose(0.05, -0.04, 1.03, 0.04)


def masked(image, points):
    outline = np.rint(points[[*range(1, 16), 28]]).astype(np.int32)
    return cv2.fillPoly(image.copy(), [outline], (200, 170, 90))


def built(model, image, points):
    """Each kind, with a fit that should earn it."""
    pose = model.shape.pose_of(points)

    def fit(method, offset, picture=image, **options):
        scene = Scene("", picture, pose.after(offset), points)
        return Inspection(model, method, scene, FitOptions(**options))

    return [
        (Kind.CONVERGED, fit("aam", NEAR)),
        (Kind.CONVERGED, fit("asm", Pose(-0.2, 0.1))),
        (Kind.OUT_OF_RANGE, fit("aam-classic", Pose(0.55, 0.1))),
        (Kind.OUT_OF_RANGE, fit("asm-classic", Pose(-0.5, 0.2))),
        (Kind.LOCAL_MINIMUM, fit("asm-classic", Pose(0.04, 0.1), levels=(3,))),
        (Kind.HELD_BACK, fit("aam", NEAR, n_modes=0)),
        (Kind.COVERED, fit("aam", NEAR, masked(image, points))),
    ]


def test_on_the_demo(model):
    points, texture = Demo(model).truth(165)
    for kind, inspection in built(model, render(model, points, texture), points):
        assert verdict_on(inspection).kind == kind


def test_on_real_faces(model, data):
    annotations = read_dataset([data / "faces/test/lfpw"]).annotations[::12]
    right = [
        [
            verdict_on(fit).kind == kind
            for kind, fit in built(model, read_image(a.image), a.points())
        ]
        for a in annotations
    ]
    assert np.mean(right, 0).min() > 0.8, np.mean(right, 0)


def test_a_fit_that_only_lacks_steps_is_not_called_stuck(model):
    points, texture = Demo(model).truth(20)
    start = model.shape.pose_of(points).after(Pose(0.15, 0))
    scene = Scene("", render(model, points, texture), start, points)
    hurried = Inspection(model, "asm-classic", scene, FitOptions(max_steps=1))
    assert verdict_on(hurried).kind == Kind.CUT_SHORT


def test_lessons_work_on_a_remembered_frame_and_say_when_there_is_no_object(model):
    demo, history = Demo(model), History()
    demo.seek(165)
    history.add(next(Stage(model, DEFAULTS).process(demo.read())))
    inspection = history.past_fits()[0].inspection()
    assert [verdict_on(lesson.on(inspection)).kind for lesson in LESSONS] == [
        lesson.shows for lesson in LESSONS
    ]
    empty = replace(inspection, scene=Scene("", np.zeros((99, 99, 3), np.uint8), Pose(50, 50, 40)))
    assert verdict_on(empty).kind == Kind.OUT_OF_RANGE
    with pytest.raises(FacefitError, match="No object"):
        LESSONS[0].on(empty)
