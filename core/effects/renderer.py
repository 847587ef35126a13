"""Drawing a source's tracked faces with the model, as they are or with an effect."""

from ..geometry.box import Box
from ..statistics.portrait import Portrait
from ..statistics.synthesis import Synthesis
from ..tracking.result import Rendering, Result
from .effect import Effect
from .puppet import Puppet


class Renderer:
    """Serves one model and one source, on one thread. Rendering does not affect any fit."""

    def __init__(self) -> None:
        self.effect = Effect()
        self._puppets: dict[int, Puppet] = {}

    def render(self, result: Result) -> Rendering:
        """Synthesize the texture of each face in the next frame, and apply the effect."""
        image, model, faces = result.frame.image, result.model, result.faces
        syntheses = tuple(Synthesis.of(model.appearance.texture, image, f.points) for f in faces)
        if self.effect.is_plain or not faces:
            patches = tuple(synthesis.patch for synthesis in syntheses)
            return Rendering(syntheses, patches, has_effect=not self.effect.is_plain)
        driving = faces[:1] if isinstance(self.effect.other, Portrait) else faces
        self._puppets = {face.id: self._puppets.get(face.id) or Puppet(model) for face in driving}
        bounds = Box(0, 0, *image.shape[1::-1])
        pairs = zip(self._puppets.values(), syntheses, strict=False)
        patches = tuple(*puppet.draw(self.effect, seen, bounds) for puppet, seen in pairs)
        return Rendering(syntheses, patches, has_effect=True)
