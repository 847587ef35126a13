"""The names of the fitting methods. This module imports nothing heavy, so help text can use it."""

from enum import StrEnum


class Method(StrEnum):
    """A way to fit the model."""

    AAM = "aam"
    ASM = "asm"
    AAM_CLASSIC = "aam-classic"
    ASM_CLASSIC = "asm-classic"


DEFAULT_METHOD = Method.AAM
FAST_METHODS = (Method.AAM, Method.ASM)
"""The others are the textbook pair."""
