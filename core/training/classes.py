"""The model's parameters for labelled pictures, reduced by PCA and by LDA."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..datasets.annotations import read_dataset
from ..datasets.groups import groups_of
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
    """Annotated pictures, labelled by their group; see `groups_of`. If none can be told, alike."""
    annotations = read_dataset([folder]).uniform(complete=False).annotations
    groups = groups_of([item.image for item in annotations], largest_share=1.0)
    labels = {path: name for name, paths in groups.members.items() for path in paths}
    for item in annotations:
        with suppress(FacefitError):
            image = read_image(item.image)
            yield (
                labels[item.image] if groups.are_told else folder.name,
                image,
                usable_points(item, image),
            )


def class_parameters(model: Model, pictures: Iterable[Labelled]) -> tuple[Array, Array]:
    """Each picture's label, and its combined parameters c.

    Pictures in another scheme than the model's get a combined model of their own.
    """
    labels, crops = [], []
    for label, image, points in pictures:
        labels.append(label)
        crops.append(Sample.cut(label, image, points))
    require(len(labels) > 2, "at least three annotated pictures are needed")
    crops = completed(crops)
    shapes = np.array([crop.points for crop in crops])
    shape = model.shape
    appearance = model.appearance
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
    has_classes = 1 < len(set(labels.tolist())) < len(labels)
    by_pca = Pca.fit(params, max_modes=2).project(params)
    by_lda = Lda.fit(params, labels).project(params) if has_classes else params[:, :0]
    by_pca, by_lda = (np.pad(plane, ((0, 0), (0, 2)))[:, :2] for plane in (by_pca, by_lda))
    return by_pca, by_lda
