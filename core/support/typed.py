"""Plain values, as JSON and TOML give them, into typed ones."""

from collections.abc import Callable
from typing import Any

import msgspec

from .errors import FacefitError


def typed[T](value: Any, kind: type[T], custom: Callable[[Any], Any] = lambda value: value) -> T:
    """Build a `kind` from a mapping, or from any object with its attributes, checking every type.

    `custom` gives the value of each field whose type is not a plain one, such as an array.
    """
    try:
        return msgspec.convert(
            value, kind, from_attributes=True, dec_hook=lambda _, plain: custom(plain)
        )
    except msgspec.ValidationError as error:
        raise FacefitError(str(error).replace("`$.", "`")) from error
