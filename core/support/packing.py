"""Nested dataclasses as JSON values plus named arrays, and back with every type checked."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np

from .arrays import Array
from .errors import require

_T = TypeVar("_T")


def pack(value: Any, arrays: dict[str, Array], name: str = "") -> Any:
    """`value` as JSON values. Each array moves into `arrays`, and its name takes its place."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    if is_dataclass(value):
        return {
            f.name: pack(getattr(value, f.name), arrays, f"{name}.{f.name}".lstrip("."))
            for f in fields(value)
        }
    if isinstance(value, tuple):
        return [pack(item, arrays, f"{name}.{index}") for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def unpack(kind: type[_T], value: Any, arrays: Mapping[str, Array]) -> _T:
    """The inverse of `pack`. Only what the type hints of `kind` name is ever built."""
    return cast(_T, _unpack(kind, value, arrays, kind.__name__.lower()))


def _unpack(kind: Any, value: Any, arrays: Mapping[str, Array], name: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    wrong = f"`{name}` has the wrong type"
    if origin in (Union, UnionType):
        return None if value is None else _unpack(arguments[0], value, arrays, name)
    if kind == Array:
        require(isinstance(value, str) and value in arrays, f"the array `{name}` is missing")
        return arrays[value]
    if origin is tuple:
        require(
            isinstance(value, list) and (... in arguments or len(value) == len(arguments)), wrong
        )
        return tuple(_unpack(arguments[0], item, arrays, name) for item in value)
    if isinstance(kind, type) and is_dataclass(kind):
        require(isinstance(value, dict), wrong)
        hints = get_type_hints(kind)
        for key in value:
            require(key in hints, f"`{key}` is unknown; the keys are {', '.join(hints)}")
        for field in fields(kind):
            require(
                field.name in value or field.default is not MISSING, f"`{field.name}` is missing"
            )
        return kind(**{key: _unpack(hints[key], item, arrays, key) for key, item in value.items()})
    if kind is float:
        require(type(value) in (int, float) and math.isfinite(value), f"`{name}` is not a number")
        return float(value)
    require(type(value) is kind, wrong)
    return value
