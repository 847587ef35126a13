"""The head, eyes and expression, as the Virtual Motion Capture protocol's OSC messages."""

from collections.abc import Mapping

lazy from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
lazy from pythonosc.osc_message_builder import build_msg
lazy from scipy.spatial.transform import Rotation

from ..measures.expression import FULL_LOOK
from .sender import Sender
from .sending import VMC_PORT
from .steering import Signals

_HEAD, _EYE = (0.0, 0.07, 0.0), (0.015, 0.06, 0.02)
"""A receiver takes a bone's position too, so each is sent where a usual avatar has it: metres
from its parent."""
JOY_FROM = 0.5
"""An avatar's `Joy` often shuts its eyes, so only a broad smile gives any."""


class VmcOutput(Sender):
    """Unity's axes are the camera's, each reversed. So a turn is the same in both."""

    protocol, usual_port = "VMC", VMC_PORT

    def datagram(self, signals: Signals, seconds: float) -> bytes:
        x, y, z, yaw, pitch, roll, shapes = signals
        right = shapes.get("eyeLookOutRight", 0.0) - shapes.get("eyeLookInRight", 0.0)
        down = shapes.get("eyeLookDownRight", 0.0) - shapes.get("eyeLookUpRight", 0.0)
        eyes = _quaternion(FULL_LOOK * right, FULL_LOOK * down, 0.0)
        messages = [
            ("OK", 1),
            ("T", float(seconds)),
            ("Root/Pos", "root", -x / 1000, -y / 1000, -z / 1000, *_quaternion(0.0, 0.0, 0.0)),
            ("Bone/Pos", "Head", *_HEAD, *_quaternion(yaw, pitch, roll)),
            ("Bone/Pos", "LeftEye", -_EYE[0], *_EYE[1:], *eyes),
            ("Bone/Pos", "RightEye", *_EYE, *eyes),
            *(("Blend/Val", *shape) for shape in {**_presets(shapes), **shapes}.items()),
            ("Blend/Apply",),
        ]
        bundle = OscBundleBuilder(IMMEDIATELY)
        for address, *values in messages:
            bundle.add_content(build_msg(f"/VMC/Ext/{address}", values))
        return bundle.build().dgram


def _quaternion(yaw: float, pitch: float, roll: float) -> list[float]:
    """x, y, z and w of Ry(yaw) · Rx(pitch) · Rz(roll)."""
    return Rotation.from_euler("YXZ", [yaw, pitch, roll], degrees=True).as_quat().tolist()  # type: ignore[no-any-return]


def _presets(shapes: Mapping[str, float]) -> dict[str, float]:
    """VRM 0's own shapes, which every avatar has."""

    def mean(*names: str) -> float:
        return sum(shapes.get(name, 0.0) for name in names) / len(names)

    smile = mean("mouthSmileLeft", "mouthSmileRight")
    return {
        "Blink_L": mean("eyeBlinkLeft"),
        "Blink_R": mean("eyeBlinkRight"),
        "A": mean("jawOpen"),
        "U": mean("mouthPucker"),
        "Fun": smile,
        "Joy": max(smile - JOY_FROM, 0.0),
    }
