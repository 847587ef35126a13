"""What opentrack and VMC share: one datagram for each frame, whether anyone listens or not."""

import socket
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from ..support.errors import FacefitError, require
from ..support.files import OverwriteGuard
from ..tracking.result import Result
from .output import Output, Run, Sink
from .sending import Address, Gains
from .steering import Signals, Steering


@dataclass(frozen=True)
class Sender(Output):
    """Sends to the address `target`. A datagram holds numbers, and never a picture."""

    target: str
    gains: Gains = Gains()  # noqa: RUF009
    in_real_time = True
    protocol: ClassVar[str]
    usual_port: ClassVar[int]

    @property
    def address(self) -> Address:
        """The receiver's host and port."""
        return Address.parse(self.target, self.usual_port)

    def claim(self, guard: OverwriteGuard) -> None:
        _resolve(self.address)

    def open(self, run: Run) -> SenderSink:
        require(run.model.is_face68, f"{self.protocol} needs a model of a 68-point face")
        return SenderSink(self, run)

    @abstractmethod
    def datagram(self, signals: Signals, seconds: float) -> bytes:
        """One frame in the protocol's form."""


def _resolve(address: Address) -> tuple[socket.AddressFamily, Any]:
    """IPv4 comes first, since most receivers listen on nothing else."""
    try:
        found = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)
    except OSError as error:
        raise FacefitError(f"{address}: no such host") from error
    family, *_, place = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, place


class SenderSink(Sink):
    """Any thread may set `gains`. The last datagram leaves the receiver at rest."""

    verb, backlog = "Sent", 4

    def __init__(self, sender: Sender, run: Run) -> None:
        self.name, self.gains = f"{sender.protocol} at {sender.address}", sender.gains
        self._sender, self._source, self._steering = sender, run.source, Steering(run.model)
        self._socket: socket.socket | None = None
        self._seconds, self._failing = 0.0, False

    def prepare(self, result: Result) -> tuple[Signals, float]:
        return self._steering.follow(result, self.gains), result.frame.timestamp

    def write(self, item: tuple[Signals, float]) -> None:
        if self._socket is None:
            family, self._place = _resolve(self._sender.address)
            self._socket = socket.socket(family, socket.SOCK_DGRAM)
            self._socket.setblocking(False)
        signals, self._seconds = item
        try:
            self._socket.sendto(self._sender.datagram(signals, self._seconds), self._place)
        except OSError as error:  # the network may come back, and tracking goes on meanwhile
            if not self._failing:
                self._source.notify(f"{self.name} cannot be reached: {error.strerror}")
            self._failing = True

    def close(self) -> None:
        if self._socket is not None:
            with self._socket:
                self.write((self._steering.rest, self._seconds))
