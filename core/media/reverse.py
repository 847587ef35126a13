"""Reading a source backwards, although video decodes only forwards."""

from collections.abc import Iterator
from dataclasses import replace

from ..geometry.pyramid import to_grey
from ..support.frame import Frame
from .sources import Source

MAX_BYTES = 50_000_000
FIRST_LENGTH = 8
"""Most readers want only a few frames, so the stretches begin short."""


def backwards(source: Source, last: int) -> Iterator[Frame]:
    """The frames from index `last` down to the first, in grey, decoded a stretch at a time."""
    end, length = last + 1, FIRST_LENGTH
    while end > 0:
        first = max(end - length, 0)
        source.seek(first)
        stretch = []
        while (frame := source.read()) and frame.index < end:
            stretch.append(replace(frame, image=to_grey(frame.image)))
        if stretch:
            length = min(max(MAX_BYTES // stretch[0].image.nbytes, 1), 4 * length)
        while stretch:
            yield stretch.pop()
        end = first
