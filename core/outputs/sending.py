"""Where to send, and how strongly. This module imports nothing heavy, so help text can use it."""

import re
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from ..support.errors import FacefitError, require

THIS_MACHINE = "127.0.0.1"
OPENTRACK_PORT, VMC_PORT = 4242, 39539
MAX_GAIN = 10.0


class Address(NamedTuple):
    """A receiver's host and port."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str, usual_port: int) -> Self:
        """`HOST:PORT`, or either alone. The host is this machine unless it is given."""
        bad = f"an address is HOST:PORT, such as {THIS_MACHINE}:{usual_port}, not {text!r}"
        text = text.strip()
        try:
            parts = urlsplit(f"//:{text}" if text.isdecimal() else f"//{text}")
            host, port = parts.hostname or THIS_MACHINE, parts.port
            host.encode("idna")
        except ValueError as error:
            raise FacefitError(bad) from error
        require(parts.netloc.endswith(text) and re.fullmatch(r"[\w.:%-]+", host) and port != 0, bad)
        require("@" not in text, bad)
        return cls(host, port or usual_port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Gains(NamedTuple):
    """What each axis of the head's pose is multiplied by. A negative one inverts it."""

    x: float = 1.0
    y: float = 1.0
    z: float = 1.0
    yaw: float = 1.0
    pitch: float = 1.0
    roll: float = 1.0

    @classmethod
    def parse(cls, gains: str, inverted: str = "") -> Self:
        """Read gains such as `yaw=2,pitch=1.5`, and axes to invert such as `pitch,x`."""
        values, axes = cls()._asdict(), ", ".join(cls._fields)
        for item in _items(re.sub(r"\s*=\s*", "=", gains)):
            axis, _, number = item.partition("=")
            require(
                axis in values and re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", number),
                f"a gain is AXIS=NUMBER, with an axis of {axes}, not {item!r}",
            )
            values[axis] = float(number)
        for axis in set(_items(inverted)):
            require(axis in values, f"there is no axis {axis!r} to invert; choose from {axes}")
            values[axis] *= -1
        return cls(**values).checked()

    def checked(self) -> Self:
        """These gains, or an error if one is out of range."""
        require(all(abs(gain) <= MAX_GAIN for gain in self), f"a gain is at most {MAX_GAIN:g}")
        return self


def _items(text: str) -> list[str]:
    return re.findall(r"[^,;\s]+", text.lower())
