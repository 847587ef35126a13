"""The model's parameters for labelled pictures, reduced by PCA and by LDA."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ..datasets.annotations import read_dataset
from ..geometry.mesh import delaunay
from ..geometry.warp import WarpMesh
from ..media.images import read_image
from ..model.model import Model
from ..statistics.lda import Lda
from ..statistics.pca import Pca
from ..statistics.shape import ShapeModel
from ..support.arrays import Array, Image, Points
from ..support.errors import FacefitError, require
from .appearance import SIZE, train_appearance
from .completion import completed
from .loading import usable_points
from .samples import Sample

Labelled = tuple[str, Image, Points]


def labelled_pictures(folder: Path) -> Iterator[Labelled]:
    """Annotated pictures, labelled by their subfolder or else by the start of their name."""
    annotations = read_dataset([folder]).uniform(complete=False).annotations
    by_folder = len({item.image.parent for item in annotations}) > 1
    for item in annotations:
        prefix = re.match(r"[^\W\d_]+\d*(?=[-_. ])|[^\W\d_]+|\d+|", item.image.stem)
        try:
            image = read_image(item.image)
            yield (
                item.image.parent.name if by_folder else prefix[0] if prefix else "",
                image,
                usable_points(item, image),
            )
        except FacefitError:
            continue


def class_parameters(model: Model, pictures: Iterable[Labelled]) -> tuple[Array, Array]:
    """Each picture's label, and its combined parameters c.

    Pictures in another scheme than the model's get a combined model of their own.
    """
    labels, crops = [], []
    for label, image, points in pictures:
        labels.append(label)
        crops.append(Sample.cut(label, image, points))
    require(
        1 < len(set(labels)) < len(labels),
        "two or more classes are needed, with several pictures each: put them in subfolders, or "
        "begin their names alike, as in anna_1.jpg",
    )
    crops = completed(crops)
    shapes, shape, appearance = (
        np.array([crop.points for crop in crops]),
        model.shape,
        model.appearance,
    )
    if shapes.shape[1] != shape.n_points:
        shape = ShapeModel.fit(shapes, share=0.99)
        mesh = WarpMesh.around(shape.mean, delaunay(shape.mean), SIZE)
        appearance = train_appearance(shape, mesh, crops)
    texture = appearance.texture
    textures = np.array(
        [texture.pca.project(texture.sample(c.colour(), c.points)[0]) for c in crops]
    )
    return np.array(labels), appearance.join(shape.params_of(shapes), textures)


def scatter(labels: Array, params: Array) -> tuple[Array, Array]:
    """The first two principal components, and the first two discriminants, of each picture."""
    planes = Pca.fit(params, max_modes=2).project(params), Lda.fit(params, labels).project(params)
    by_pca, by_lda = (np.pad(plane, ((0, 0), (0, 1)))[:, :2] for plane in planes)
    return by_pca, by_lda
