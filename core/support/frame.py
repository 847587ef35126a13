"""One picture of a source, with its place in time."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .arrays import Image


@dataclass(frozen=True, eq=False)
class Frame:
    """`index` counts from 0, and `timestamp` is in seconds from the source's start."""

    image: Image
    index: int
    timestamp: float
    path: Path | None = None
    """Set for a picture of its own, which owes nothing to the frame before."""
    taken_at: float = field(default_factory=time.perf_counter)
