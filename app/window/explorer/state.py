"""The face on show in the Explore workspace."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....core.effects.effect import Mask
from ....core.statistics.pca import Pca
from ....core.statistics.synthesis import Synthesis
from ....core.support.arrays import Array
from ...drawing.modes import Part
from ..session import Session


class ExplorerState(QObject):
    """Shape and texture parameters. The combined ones are another view of the same face."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.part, self.share = Part.SHAPE, 1.0
        self.reset()
        session.model_changed.connect(self.reset)

    def pca(self, part: Part) -> Pca:
        """The PCA that the sliders move: of shape, of texture, or of both combined."""
        return part.pca(self._session.model)

    @property
    def n_kept(self) -> int:
        """How many modes of the part on show the variance cut keeps."""
        return self._n_kept(self.part)

    def _n_kept(self, part: Part) -> int:
        pca = self.pca(part)
        return pca.n_modes_for(self.share * pca.variances.sum() / pca.total_variance)

    @property
    def sigmas(self) -> Array:
        """The parameters of the part on show, in standard deviations."""
        params = {Part.SHAPE: self._shape, Part.TEXTURE: self._texture}.get(self.part)
        if params is None:
            params = self._session.model.appearance.join(self._shape, self._texture)
        return np.asarray(params / self.pca(self.part).sigmas)

    def set_mode(self, mode: int, sigma: float) -> None:
        """Move one mode of the part on show."""
        sigmas = self.sigmas
        sigmas[mode] = sigma
        params = sigmas * self.pca(self.part).sigmas
        if self.part == Part.COMBINED:
            self._set(*self._session.model.appearance.split(params))
        else:
            self._set(
                *((params, self._texture) if self.part == Part.SHAPE else (self._shape, params))
            )

    def choose(self, part: Part, share: float) -> None:
        """Show a part, and keep only the modes that hold `share` of the model's variance."""
        self.part, self.share = part, share
        self.changed.emit()

    def reset(self) -> None:
        """Back to the mean: the person's own, if the model has learned one."""
        if self._session.model.card.personal:
            self._set(*self._session.model.appearance.split(np.zeros(0)))
            return
        self._set(np.zeros(self.pca(Part.SHAPE).n_modes), np.zeros(self.pca(Part.TEXTURE).n_modes))

    def randomise(self) -> None:
        """Draw a face from the combined model."""
        self._set(*Mask.random(self._session.model))

    def take(self, synthesis: Synthesis) -> None:
        """Copy a tracked face."""
        self._set(self._session.model.shape.params_of(synthesis.points), synthesis.params)

    def mask(self) -> Mask:
        """The face's parameters, of the modes that are kept."""
        model = self._session.model
        shape = self._shape[: self._n_kept(Part.SHAPE)]
        texture = self._texture[: self._n_kept(Part.TEXTURE)]
        if self.part == Part.COMBINED and self.share < 1:
            shape, texture = model.appearance.split(
                model.appearance.join(self._shape, self._texture)[: self.n_kept]
            )
        return Mask(shape, texture)

    def _set(self, shape: Array, texture: Array) -> None:
        self._shape, self._texture = shape, texture
        self.changed.emit()
