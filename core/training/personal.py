"""\"Learn my face\": the textures and the classic AAM of one person, from a few seconds of video.

The fast fitters stay as they are. Their points stand in for annotations.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..fitting.methods import Method
from ..geometry.patch import Patch
from ..model.model import Model
from ..statistics.synthesis import Synthesis
from ..support.arrays import Array, Points
from ..support.errors import require
from ..tracking.attempt import FrameFitter
from .aam_classic_trainer import PERSONAL, train_aam_classic
from .appearance import train_appearance
from .augment import plain
from .samples import Sample

MIN_FRAMES = 15
DISPLACEMENTS_EACH = 25
MAX_TEXTURES = 35
"""Colour textures are large, and neighbouring frames have much the same one."""


def personalise(
    model: Model, seen: Sequence[Sample], tick: Callable[[float], None] = lambda _: None
) -> Model:
    """The same model, with the appearance of the one object in `seen`.

    `tick` takes the share that is done. It may raise, to cancel.
    """
    require(len(seen) >= MIN_FRAMES, f"learning a face takes at least {MIN_FRAMES} frames")
    shape, scheme, general = model.shape, model.scheme, model.appearance.texture
    triangles, rng = general.mesh.triangles, np.random.default_rng(0)
    variants = [plain(sample, scheme, mirrored=False) for sample in seen]
    count = DISPLACEMENTS_EACH * len(seen)
    levels = train_aam_classic(shape, triangles, variants, count, rng, tick, PERSONAL)
    del variants
    some = seen[:: -(-len(seen) // MAX_TEXTURES)]
    appearance = train_appearance(shape, general.mesh, some, scheme, general)
    card = replace(model.card, personal=True)
    return replace(model, card=card, appearance=appearance, aam_classic=levels)


class Trial(NamedTuple):
    """How a model does on some frames of one person."""

    patches: list[Patch]
    """The synthesized faces."""
    residual: float
    fits: list[Points]
    """The classic AAM's, each from the mean shape in the right pose."""
    errors: Array
    """Their distance from the frames' own points, in per cent."""


def try_out(model: Model, frames: Sequence[Sample]) -> Trial:
    """Synthesize and fit frames. For an honest figure, the model has not learned from them."""
    patches, residuals, fits = [], [], []
    for frame in frames:
        image, start = frame.colour(), model.shape.pose_of(frame.points)
        synthesis = Synthesis.of(model.appearance.texture, image, frame.points)
        patches.append(synthesis.patch)
        residuals.append(synthesis.residual)
        fits.append(FrameFitter.of(model, Method.AAM_CLASSIC, image).attempt(start).fit.points)
    errors = model.scheme.point_errors(np.array(fits), np.array([f.points for f in frames]))
    return Trial(patches, float(np.mean(residuals)), fits, errors.mean(1))
