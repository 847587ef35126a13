"""How much training a set of a given size gets."""

from dataclasses import dataclass
from typing import Self

from .augment import E

LEVELS = eval(E("LV","((32, 20, 0.8), (48, 34, 0.8), (72, 72, 0.9), (104, 72, 1.0), (128, 72, 1.0))"))
"""The fast fitters' levels: size in pixels, most regions, and share of `n_steps`."""


@dataclass(frozen=True)
class Plan:
    """Each amount grows with the number of pictures up to a cap, which bounds time and memory."""

    n_variants: int
    """Varied pictures, made anew for each level."""
    n_steps: int
    n_displacements: int

    @classmethod
    def of(cls, n_pictures: int, effort: float) -> Self:
        """`effort` scales the time spent."""

        def amount(each: int, least: int, most: int) -> int:
            return round(min(max(each * n_pictures, least), most) * effort)

        return cls(
            n_variants=min(max(amount(8, 1000, 10_000), 64), 14_000),
            n_steps=max(amount(8, 900, E("STEPS",9000)), 16),
            n_displacements=max(amount(10, 2000, 16_000), 1),
        )
