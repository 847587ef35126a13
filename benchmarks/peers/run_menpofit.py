"""menpofit's patch AAM by its makers' recipe: `run_menpofit.py stills JOB.npz RESULT.npz`."""

import sys
import time

import menpo.io
import numpy as np
from menpo.feature import fast_dsift
from menpo.shape import PointCloud, bounding_box
from menpofit.aam import LucasKanadeAAMFitter, PatchAAM, WibergInverseCompositional

PATCH, EVERY = 13, 4


def picture(path, points=None):
    image = menpo.io.import_image(str(path), landmark_resolver=None)
    image = image.as_greyscale() if image.n_channels == 3 else image
    if points is not None:
        image.landmarks["truth"] = PointCloud(points[:, ::-1])
    return image


def stills(job):
    training = menpo.base.LazyList.init_from_iterable(
        list(zip(job["train_paths"], job["train_points"], strict=True)), lambda pair: picture(*pair)
    )
    aam = PatchAAM(
        training,
        group="truth",
        holistic_features=fast_dsift,
        diagonal=110,
        scales=(0.5, 1.0),
        patch_shape=[(PATCH, PATCH)] * 2,
        max_shape_components=20,
        max_appearance_components=150,
    )
    sampling = np.zeros((PATCH, PATCH), bool)
    sampling[::EVERY, ::EVERY] = True
    fitter = LucasKanadeAAMFitter(
        aam, WibergInverseCompositional, [5, 20], [30, 150], [sampling] * 2
    )
    points, seconds = [], []
    for path, (x, y, width, height) in zip(job["paths"], job["tight_boxes"], strict=True):
        image, began = picture(path), time.perf_counter()
        result = fitter.fit_from_bb(image, bounding_box((y, x), (y + height, x + width)))
        seconds.append(time.perf_counter() - began)
        points.append(result.final_shape.points[:, ::-1])
    return {"points": points, "seconds": seconds}


if __name__ == "__main__":
    np.savez(sys.argv[3], **stills(np.load(sys.argv[2])))
