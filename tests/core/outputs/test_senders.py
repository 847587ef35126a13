"""What opentrack and a VMC receiver get, decoded on loopback."""

from types import SimpleNamespace

import numpy as np
import pytest
from generated import face_scene
from hypothesis import given
from hypothesis import strategies as st
from listening import Receiver, osc_messages
from scipy.spatial.transform import Rotation

from facefit.core import FacefitError, HeadPose
from facefit.core.geometry.pose import Pose
from facefit.core.measures.measure import Readings
from facefit.core.media.demo import Demo
from facefit.core.outputs.opentrack import OpentrackOutput
from facefit.core.outputs.output import Run
from facefit.core.outputs.sending import Address, Gains
from facefit.core.outputs.vmc import VmcOutput
from facefit.core.pipeline.stage import Stage
from facefit.core.support.frame import Frame
from facefit.core.tracking.settings import Settings

AHEAD = HeadPose(0, 0, 0, 0, 0, 600)


def sent(model, kind, heads, *, neutral=None, shapes=None, **options):
    """What arrives for a head in each frame, or for none, at 30 fps."""
    with Receiver() as receiver:
        sink = kind(receiver.address, **options).open(Run(Demo(model), model, None))
        for index, head in enumerate(heads):
            readings = Readings({"head": head, "expression": shapes or {"jawOpen": 0.5}})
            faces = [SimpleNamespace(id=0, head=head, measures=readings)] if head else []
            frame = SimpleNamespace(timestamp=index / 30)
            sink.write(sink.prepare(SimpleNamespace(frame=frame, faces=faces, neutral=neutral)))
        sink.close()
    return receiver


@pytest.mark.parametrize(
    ("change", "axis", "expected"),
    [
        ({"x": 50}, 0, 5),  # to the person's left
        ({"y": -50}, 1, 5),  # up
        ({"z": 650}, 2, 5),  # back
        ({"yaw": 20}, 3, 20),  # to the person's right
        ({"pitch": -20}, 4, 20),  # up
        ({"roll": 20}, 5, 20),
    ],
)
def test_opentrack_gets_centimetres_and_degrees_with_its_own_signs(model, change, axis, expected):
    heads = [AHEAD, AHEAD._replace(**change)]
    first, second, last = sent(model, OpentrackOutput, heads).poses
    assert not first.any() and not last.any()
    assert second[axis] == pytest.approx(expected) and np.count_nonzero(second[3:].round(6)) == (
        axis > 2
    )
    gains = Gains.parse(f"{Gains._fields[axis].upper()} = 2", Gains._fields[axis])
    assert sent(model, OpentrackOutput, heads, gains=gains).poses[1, axis] == pytest.approx(
        -2 * expected
    )


def test_recentring_makes_a_pose_zero(model):
    askew = HeadPose(25, 10, -5, 80, -40, 700)
    assert sent(model, OpentrackOutput, [AHEAD, askew], neutral=askew).poses[1] == pytest.approx(
        np.zeros(6), abs=1e-9
    )


def test_a_lost_face_eases_to_rest_and_a_found_one_eases_back(model):
    turned = AHEAD._replace(yaw=30)
    yaws = sent(model, OpentrackOutput, [turned] * 3 + [None] * 60 + [turned] * 20).poses[:-1, 3]
    assert yaws[:6] == pytest.approx(30) and yaws[62] < 0.1 and yaws[-1] > 29.9
    assert np.abs(np.diff(yaws[:63])).max() < 4 and np.diff(yaws).max() < 11


@given(*[st.floats(-70, 70)] * 3)
def test_an_avatar_turns_as_the_head_does(model, yaw, pitch, roll):
    shapes = {"eyeBlinkLeft": 0.75, "eyeBlinkRight": 0.0, "jawOpen": 0.5, "eyeLookOutRight": 0.5}
    datagram = sent(
        model, VmcOutput, [HeadPose(yaw, pitch, roll, 0, 0, 600)], shapes=shapes
    ).datagrams[0]
    messages = list(osc_messages(datagram))
    assert messages[0] == ("/VMC/Ext/OK", [1]) and messages[-1] == ("/VMC/Ext/Blend/Apply", [])
    bones = {v[0]: Rotation.from_quat(v[4:]) for a, v in messages if a == "/VMC/Ext/Bone/Pos"}
    blends = dict(values for address, values in messages if address == "/VMC/Ext/Blend/Val")
    assert blends.items() >= {**shapes, "Blink_L": 0.75, "Blink_R": 0, "A": 0.5}.items()
    assert all(isinstance(value, float) for value in blends.values())
    # In Unity an avatar's right is +x, its top +y and its nose +z. It faces the camera.
    head = Rotation.from_euler("XYZ", [pitch, yaw, roll], degrees=True)
    for unity, camera in (((0, 0, 1), (0, 0, -1)), ((0, 1, 0), (0, -1, 0))):
        assert bones["Head"].apply(unity) == pytest.approx(-head.apply(camera), abs=1e-5)
    assert bones["LeftEye"].apply((0, 0, 1))[0] == pytest.approx(np.sin(np.radians(15)), abs=1e-5)


def test_the_stage_takes_the_next_face_as_neutral(model):
    stage, (image, _) = Stage(model, Settings()), face_scene(model, Pose(300, 240, 150, 0.2))
    stage.set_neutral()
    assert next(stage.process(Frame(np.zeros_like(image), 0, 0))).neutral is None
    result = next(stage.process(Frame(image, 1, 1)))
    assert result.neutral == result.faces[0].head
    assert max(result.faces[0].expression.values()) < 0.03


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("127.0.0.1:9", ("127.0.0.1", 9)),
        (" LocalHost ", ("localhost", 4242)),
        ("5000", ("127.0.0.1", 5000)),
        (":5000", ("127.0.0.1", 5000)),
        ("[::1]:7", ("::1", 7)),
    ],
)
def test_addresses_as_people_type_them(text, address):
    assert Address.parse(text, 4242) == address


@pytest.mark.parametrize(
    "text", ["a:b", "a:0", "a:70000", "udp://a:1", "a b:1", "a:1/x", "u@a:1", "a..b"]
)
def test_a_bad_address_is_refused(text):
    with pytest.raises(FacefitError, match="HOST:PORT"):
        Address.parse(text, 4242)


@pytest.mark.parametrize("arguments", [("yaw",), ("yaw=nan",), ("jaw=1",), ("yaw=11",), ("", "up")])
def test_a_bad_gain_is_refused(arguments):
    with pytest.raises(FacefitError):
        Gains.parse(*arguments)


def test_the_command_plays_a_file_at_its_own_rate_to_both(facefit, clip, tmp_path):
    with Receiver() as game, Receiver() as avatar:
        addresses = "--opentrack", game.address, "--vmc", avatar.address
        done = facefit("track", clip, *addresses, "--invert", "yaw", "--csv", "a.csv")
    assert f"Sending to opentrack at {game.address}" in done.stderr
    assert (
        len(game.datagrams) == len(avatar.datagrams) == 31 and game.times[29] - game.times[5] > 0.4
    )
    rows = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    assert game.poses[:30, 3] == pytest.approx(-np.degrees(rows["pose_Ry"]), abs=0.5)


def test_an_absent_receiver_stalls_nothing_and_a_kite_cannot_be_sent(
    facefit, clip, kite_model_path
):
    with Receiver() as gone:
        pass
    assert "Sent 30 frames" in facefit("track", clip, "--vmc", gone.address).stderr
    refused = facefit("track", clip, "--vmc", gone.address, "--model", kite_model_path, status=1)
    assert "68-point face" in refused.stderr
