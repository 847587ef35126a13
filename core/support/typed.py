"""Plain values, as JSON and TOML give them, into typed ones."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from .errors import FacefitError

_T = TypeVar("_T")


def typed(value: Any, kind: type[_T], custom: Callable[[Any], Any] = lambda value: value) -> _T:
    """Build a `kind` from a mapping, or from any object with its attributes, checking every type.

    `custom` gives the value of each field whose type is not a plain one, such as an array.
    """
    try:
        return msgspec.convert(
            value, kind, from_attributes=True, dec_hook=lambda _, plain: custom(plain)
        )
    except msgspec.ValidationError as error:
        raise FacefitError(str(error).replace("`$.", "`")) from error
