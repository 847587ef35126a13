"""Compiling functions with numba. NaN keeps its meaning in them, since clamping relies on it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from numba import njit
from numba.extending import register_jitable

_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that Python calls. It frees the GIL, and is compiled once, at its first call."""
    compiled = njit(**_OPTIONS, nogil=True)(function)
    with suppress(RuntimeError):  # with no folder to write to, every run compiles afresh
        compiled.enable_caching()
    return cast(Function, compiled)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call. It takes less time to compile than a kernel."""
    return cast(Function, register_jitable(**_OPTIONS)(function))
