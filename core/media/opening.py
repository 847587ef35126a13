"""From what a user types to a source of frames."""

from contextlib import closing
from pathlib import Path

from ..model.model import Model
from ..support.files import check_readable
from .camera import Camera, CameraMode
from .demo import Demo
from .images import IMAGE_SUFFIXES, images_in
from .sources import Pictures, Source

DEMO = "demo"


def camera_number(spec: str) -> int | None:
    """The camera that `spec` names, if it names one."""
    return int(spec) if spec.isdecimal() and len(spec) < 4 and not Path(spec).exists() else None


def open_source(
    spec: str, model: Model, mode: CameraMode | None = None, *, patient: bool = False
) -> Source:
    """Open a camera number, a video, a picture, a folder of pictures, or `demo`."""
    if spec == DEMO:
        return Demo(model)
    if (index := camera_number(spec)) is not None:
        return Camera(index, mode, patient=patient)
    return _open_path(Path(spec))


def check_source(spec: str) -> None:
    """Refuse a file or folder that gives no frame."""
    if spec != DEMO and camera_number(spec) is None:
        with closing(_open_path(Path(spec))) as source:
            source.read()


def _open_path(path: Path) -> Source:
    if path.is_dir():
        return Pictures(path.absolute().name, images_in(path))
    if path.suffix.lower() in IMAGE_SUFFIXES:
        check_readable(path)
        return Pictures(path.name, [path])
    from .video_file import VideoFile  # only videos need PyAV

    return VideoFile(path)
