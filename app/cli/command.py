"""Turning a function into a command: its groups of options, and `--verbose`."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Annotated, Any

import typer

from .terminal import say

Verbose = Annotated[bool, typer.Option("--verbose", help="Say what is going on, for a bug report.")]
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


class _LogLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in self.format(record).splitlines():
            say(line)


_HANDLER = _LogLines()
_HANDLER.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))


def show_log() -> None:
    """Write facefit's log to standard error."""
    logging.getLogger("facefit").setLevel(logging.DEBUG)
    logging.getLogger("facefit").addHandler(_HANDLER)


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass stands for an option for each of its fields."""
    parameters = inspect.signature(function).parameters
    kinds: dict[str, Any] = {name: parameter.annotation for name, parameter in parameters.items()}
    groups = {
        n: inspect.signature(kinds[n]).parameters
        for n in kinds
        if is_dataclass(parameters[n].annotation)
    }

    @wraps(function)
    def command(*, verbose: bool, **options: Any) -> None:
        if verbose:
            show_log()
        grouped = {n: kinds[n](**{key: options.pop(key) for key in g}) for n, g in groups.items()}
        function(**options, **grouped)

    flat = [
        option.replace(kind=_KEYWORD)
        for name, parameter in parameters.items()
        for option in groups.get(name, {name: parameter}).values()
    ]
    flat.append(inspect.Parameter("verbose", _KEYWORD, default=False, annotation=Verbose))
    command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    command.__annotations__ = {option.name: option.annotation for option in flat}
    return command
