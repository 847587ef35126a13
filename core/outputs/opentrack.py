"""The head's pose, for opentrack's input "UDP over network"."""

import struct

from .sender import Sender
from .sending import OPENTRACK_PORT
from .steering import Signals


class OpentrackOutput(Sender):
    """Centimetres and degrees, with the signs of opentrack's own webcam tracker.

    Positive is to the person's left, up and back; and turned to their right, up, and leaning left.
    """

    protocol, usual_port = "opentrack", OPENTRACK_PORT

    def datagram(self, signals: Signals, seconds: float) -> bytes:
        x, y, z, yaw, pitch, roll, _ = signals
        return struct.pack("<6d", x / 10, -y / 10, z / 10, yaw, -pitch, roll)
