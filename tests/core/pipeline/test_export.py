import numpy as np
import pytest
from generated import face_scene
from listening import Receiver

from facefit.app.export_drawing import OverlayDrawing
from facefit.core.geometry.pose import Pose
from facefit.core.media import reverse
from facefit.core.media.opening import SourceSpec
from facefit.core.media.playback import Playback
from facefit.core.media.video_file import VideoFile
from facefit.core.media.video_writer import VideoWriter
from facefit.core.outputs.csv_file import CsvOutput
from facefit.core.outputs.opentrack import OpentrackOutput
from facefit.core.pipeline.export import Export, run_export
from facefit.core.review.corrections import Corrections
from facefit.core.support.monitor import Monitor
from facefit.core.tracking.guidance import Subject
from facefit.core.tracking.settings import Settings

LARGE = Pose(140, 240, 150)


def small(k):
    return Pose(400 + 3 * k, 240, 110)


@pytest.fixture(scope="module")
def visit(model, tmp_path_factory):
    """Ten seconds of a large face, and of a small one that comes late and leaves early."""
    path = tmp_path_factory.mktemp("visit") / "visit.mp4"
    writer = VideoWriter(path, 5)
    for k in range(50):
        writer.write(face_scene(model, LARGE, *[small(k)] * (10 <= k < 25))[0], k / 5)
    writer.close()
    return path


@pytest.mark.parametrize("max_faces", [1, 2])
def test_an_export_follows_the_subject_from_its_first_frame_and_nobody_in_its_place(
    model, visit, tmp_path, max_faces
):
    export = Export(
        SourceSpec(str(visit)),
        model,
        Settings(max_faces=max_faces),
        (CsvOutput(tmp_path / "a.csv"),),
        OverlayDrawing(()),
        corrections=Corrections(Subject(20, small(20))),
    )
    report = run_export(export, Monitor())
    rows = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    own, others = (rows[(rows["success"] == 1) & (rows["face_id"] == k)] for k in (0, 1))
    assert (report.n_frames, report.problems) == (50, ())
    assert own["frame"].tolist() == list(range(11, 26))
    assert own["x_30"] == pytest.approx([small(k).x for k in range(10, 25)], abs=4)
    assert others["x_30"] == pytest.approx([LARGE.x] * 50 * (max_faces - 1), abs=4)


def test_reading_backwards_gives_every_frame_once(clip, monkeypatch):
    monkeypatch.setattr(reverse, "MAX_BYTES", 7 * 640 * 480)
    frames = list(iter(VideoFile(clip).read, None))[:26]
    for got, frame in zip(reverse.backwards(VideoFile(clip), 25), frames[::-1], strict=True):
        assert (got.index, got.timestamp) == (frame.index, frame.timestamp)
        assert np.array_equal(got.image, reverse.to_grey(frame.image))


def test_a_file_begins_to_play_to_a_game_only_once_the_kernels_are_loaded(model, monkeypatch):
    order, read = [], Playback.read

    def warm_up(_):
        yield order.append("loaded")

    monkeypatch.setattr("facefit.core.pipeline.export.warm_up", warm_up)
    monkeypatch.setattr(Playback, "read", lambda self: order.append("read") or read(self))
    with Receiver() as game:
        outputs = (OpentrackOutput(game.address),)
        export = Export(
            SourceSpec("demo"), model, Settings(), outputs, OverlayDrawing(()), seconds=0.1
        )
        assert run_export(export, Monitor()).n_frames == 3
    assert order[:2] == ["loaded", "read"]
