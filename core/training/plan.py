"""How much training a set of a given size gets."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

MAX_VARIANTS = 11_000
"""The most varied pictures that are in memory at once."""
VARIANTS_EACH = 1.6
"""A large set gets this many variants of each picture, on average, for each level."""
BENDING, FEW = 0.35, 10
MANY = 1000
"""From this many pictures on, a set has shapes enough, and a few can be spared to measure on."""
LARGE = 14_000
"""Past this many pictures, the number of steps grows with their square root."""


class LevelPlan(NamedTuple):
    """A level of the fast fitters."""

    size: int
    """The object's, in pixels."""
    max_regions: int
    effort: float
    """The coarse levels have most to learn from a set with many views, and cost least."""
    sharpness: float
    """A picture is drawn in proportion to its object's size to this power."""
    steadiness: float = 0.0
    """How much the distance between the fits of two noisy copies counts, beside their errors."""
    softening: float = 0.0
    """What is added to each feature before its square root is taken, which steadies a fit."""


LEVELS = (
    LevelPlan(32, 20, 2, 1.0),
    LevelPlan(48, 34, 2, 1.0),
    LevelPlan(72, 72, 1, 1.6),
    LevelPlan(104, 72, 1, 2.5, 1.0, 0.008),
    LevelPlan(128, 72, 1, 2.5, 1.1, 0.008),
)


@dataclass(frozen=True)
class Plan:
    """Memory levels off at `MAX_VARIANTS`. A larger set gets more rounds of that many."""

    n_variants: int
    """Varied pictures, made anew for each round."""
    n_rounds: int
    """How many rounds of varied pictures each level is trained on."""
    n_steps: int
    n_confidence_steps: int
    """Has a higher floor, since a model whose confidence is unsure never starts a track."""
    n_displacements: int
    bending: float
    """How far the pictures are bent at random. The fewer they are, the more they are bent."""

    @classmethod
    def of(cls, n_pictures: int, effort: float, *, is_draft: bool = False) -> Self:
        """`effort` scales the time spent."""

        def amount(each: int, least: int, most: float) -> int:
            return round(min(max(each * n_pictures, least), most) * effort)

        n_steps = amount(8, 900, 12_000 * math.sqrt(max(n_pictures / LARGE, 1)))
        return cls(
            n_variants=min(max(amount(8, 1000, MAX_VARIANTS), 64), MAX_VARIANTS),
            n_rounds=max(round(VARIANTS_EACH * n_pictures * effort / MAX_VARIANTS), 1),
            n_steps=max(n_steps, 16),
            n_confidence_steps=max(n_steps, 400 if is_draft else 900),
            n_displacements=1 if is_draft else max(amount(10, 2000, 16_000), 1),
            bending=BENDING * min(math.sqrt(FEW / n_pictures), 1) * (n_pictures < MANY),
        )
