"""How small an object is looked for. This module imports nothing heavy, so help text can use it."""

from ..support.errors import require

MIN_SIZE = 1 / 6
"""As a share of the frame's height."""


def check_min_size(min_size: float) -> None:
    """Refuse a smallest size that is out of range."""
    require(0.01 <= min_size <= 1, "the smallest face must be 0.01 to 1 of the frame's height")
