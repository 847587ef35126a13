"""How small an object is looked for. This module imports nothing heavy, so help text can use it."""

from ..support.errors import require

USUAL_SIZE = 1 / 6
"""The smallest that every search looks for, as a share of the frame's height."""
MIN_SIZE = 0.05
"""The smallest that is looked for now and then, while a place is free."""


def check_min_size(min_size: float) -> None:
    """Refuse a smallest size that is out of range."""
    require(0.01 <= min_size <= 1, "the smallest face must be 0.01 to 1 of the frame's height")
