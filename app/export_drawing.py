"""How an export's pictures are drawn, as a value that loads Qt only if it is used."""

from dataclasses import dataclass
from functools import partial

from ..core.outputs.output import Draw
from .overlays import DEFAULT_OPACITY, Overlay
from .qt import start_qt
lazy from .drawing.overlay import annotated


@dataclass(frozen=True)
class OverlayDrawing:
    """The overlays to draw on an export's pictures, and the opacity of the texture."""

    overlays: tuple[str, ...]
    opacity: float = DEFAULT_OPACITY

    @property
    def shows_texture(self) -> bool:
        return Overlay.TEXTURE in self.overlays

    def prepare(self) -> Draw:
        start_qt(display=False)

        return partial(annotated, overlays=self.overlays, opacity=self.opacity)
