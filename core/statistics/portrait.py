"""A picture of an object with its surroundings, meshed so that it can take another shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..geometry.mesh import Contour, along_contours, delaunay
from ..geometry.patch import Patch
from ..geometry.pose import Pose
from ..geometry.warp import WarpMesh
from ..support.arrays import Image, Points, check_array

_ANGLES = np.arange(12) * np.pi / 6
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
HALO = np.vstack([_RING * (0.72, 0.86) - (0, 0.1), _RING[7:] * (0.55, 0.3) - (0, 0.42)])
"""A ring around a face and an arc over it, in the model's frame. They carry hair and ears along."""
FRAME = np.array([(x, y) for y in (-1.15, 0, 1.05) for x in (-1.0, 0, 1.0) if x or y])
"""The picture's corners and the middles of its sides."""
N_ANCHORS = len(HALO) + len(FRAME)


@dataclass(frozen=True, eq=False)
class Portrait:
    """An upright BGR picture. The vertices of `mesh` are the landmarks, `HALO` and `FRAME`."""

    pixels: Image
    mesh: WarpMesh

    def __post_init__(self) -> None:
        check_array("the portrait", self.pixels, np.uint8, self.mesh.height, self.mesh.width, 3)

    @staticmethod
    def mesh_around(shape: Points, contours: Sequence[Contour], size: float) -> WarpMesh:
        """The mesh for a shape in the model's frame, which is to be `size` pixels large."""
        vertices = _anchored(shape, Pose())
        return WarpMesh.around(
            vertices, along_contours(vertices, delaunay(vertices), contours), size
        )

    @classmethod
    def cut(cls, mesh: WarpMesh, image: Image, points: Points, pose: Pose) -> Self:
        """The part of a BGR image around an object at `pose`, warped into `mesh`."""
        return cls(mesh.sample(image, _anchored(points, pose)), mesh)

    @property
    def points(self) -> Points:
        """The landmarks."""
        return self.mesh.vertices[:-N_ANCHORS]

    @property
    def pose(self) -> Pose:
        """What takes the model's frame to the picture's pixels."""
        return Pose.between(FRAME, self.mesh.vertices[-len(FRAME) :])

    def moved(self, points: Points, pose: Pose, frame_pose: Pose, max_size: int) -> Patch:
        """The picture with its object at `points` and `pose`, and its frame at `frame_pose`.

        Each point of the halo goes along with the landmarks that are nearest to it.
        """
        rest = self.pose.inverse().apply(self.points)
        pulls = np.linalg.norm(HALO[:, None] - rest, axis=2) ** -4
        halo = HALO + pulls @ (pose.inverse().apply(points) - rest) / pulls.sum(1)[:, None]
        vertices = np.vstack([points, pose.apply(halo), frame_pose.apply(FRAME)])
        picture = cv2.cvtColor(self.pixels, cv2.COLOR_BGR2BGRA)
        return Patch.warped(self.mesh, picture, vertices, max_size)


def _anchored(points: Points, pose: Pose) -> Points:
    return np.vstack([points, pose.apply(HALO), pose.apply(FRAME)])
