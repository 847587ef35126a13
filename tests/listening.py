"""A receiver on loopback, with parsers written from the two protocols' specifications."""

import socket
import struct
import threading
import time

import numpy as np


class Receiver:
    def __enter__(self):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._socket.getsockname())
        self.datagrams = []
        self.times = []
        self._thread = threading.Thread(target=self._listen)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._socket.sendto(b"", self._socket.getsockname())
        self._thread.join()
        self._socket.close()

    def _listen(self):
        while datagram := self._socket.recv(65536):
            self.datagrams.append(datagram)
            self.times.append(time.monotonic())

    @property
    def poses(self):
        """opentrack's x, y, z, yaw, pitch and roll."""
        return np.array([struct.unpack("<6d", datagram) for datagram in self.datagrams])


def osc_messages(bundle):
    """Each message's address and values."""
    assert bundle.startswith(b"#bundle\0")
    rest = bundle[16:]
    while rest:
        (size,) = struct.unpack(">i", rest[:4])
        body, rest = rest[4 : 4 + size], rest[4 + size :]
        address, body = _string(body)
        (tags, body), values = _string(body), []
        for tag in tags[1:]:
            value, body = (
                _string(body) if tag == "s" else (*struct.unpack(f">{tag}", body[:4]), body[4:])
            )
            values.append(value)
        assert not body
        yield address, values


def _string(data):
    end = data.index(0)
    return data[:end].decode(), data[end // 4 * 4 + 4 :]
