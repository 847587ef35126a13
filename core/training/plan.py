"""How much training a set of a given size gets."""

from dataclasses import dataclass
from typing import Self

LEVELS = ((32, 20), (48, 34), (72, 72), (104, 72), (128, 72))
"""The fast fitters' levels: size in pixels, and most regions."""


@dataclass(frozen=True)
class Plan:
    """Each amount grows with the number of pictures up to a cap, which bounds time and memory."""

    n_variants: int
    """Varied pictures, made anew for each level."""
    n_steps: int
    n_confidence_steps: int
    """Has a higher floor, since a model whose confidence is unsure never starts a track."""
    n_displacements: int

    @classmethod
    def of(cls, n_pictures: int, effort: float) -> Self:
        """`effort` scales the time spent."""

        def amount(each: int, least: int, most: int) -> int:
            return round(min(max(each * n_pictures, least), most) * effort)

        return cls(
            n_variants=min(max(amount(8, 1000, 11_000), 64), 11_000),
            n_steps=max(amount(8, 900, 12_000), 16),
            n_confidence_steps=max(amount(8, 900, 12_000), 900),
            n_displacements=max(amount(10, 2000, 16_000), 1),
        )
