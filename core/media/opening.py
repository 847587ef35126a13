"""From what a user types to a source of frames."""

import logging
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..model.model import Model
from ..support.errors import require
from ..support.files import check_readable, files_in
from ..support.limits import MAX_RATE
from .camera import Camera
from .capture import CameraMode, ask_permission
from .demo import Demo
from .images import IMAGE_SUFFIXES, images_in
from .pictures import Pictures
from .sources import Source
lazy from .video_file import VideoFile  # only videos need PyAV

DEMO = "demo"
_VIDEO_KINDS = "3gp avi dv flv gif h264 m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv"
VIDEO_SUFFIXES = tuple(f".{kind}" for kind in _VIDEO_KINDS.split())
"""What counts as a video in a folder. A file that is named may have any suffix."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SourceSpec:
    """A camera number, a video, a picture, a folder of pictures, or `demo`, as the user gave it."""

    text: str
    camera_mode: CameraMode = CameraMode()  # noqa: RUF009
    rate: float | None = None
    """Frames a second, which makes pictures the frames of a video."""

    def __post_init__(self) -> None:
        require(
            self.rate is None or 0 < self.rate <= MAX_RATE,
            f"a rate must be above 0 and at most {MAX_RATE:g}",
        )

    @property
    def camera(self) -> int | None:
        """The camera's number, if it names one."""
        is_number = self.text.isdecimal() and len(self.text) < 4
        return int(self.text) if is_number and not Path(self.text).exists() else None

    @property
    def path(self) -> Path | None:
        """The file or folder, if it names one."""
        return None if self.text == DEMO or self.camera is not None else Path(self.text)

    @property
    def is_video(self) -> bool:
        """Whether it names a video, or the frames of one."""
        if (path := self.path) is None:
            return False
        return self.rate is not None or not (path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES)

    def videos(self) -> list[Path]:
        """The videos in or below it, if it names a folder."""
        is_folder = self.path is not None and self.path.is_dir()
        return files_in(Path(self.text), VIDEO_SUFFIXES, deep=True) if is_folder else []

    def ask_permission(self) -> None:
        """Call this on the main thread before `open`: macOS asks the user only from there."""
        if self.camera is not None:
            ask_permission(self.camera)

    def open(self, model: Model, *, patient: bool = False) -> Source:
        """The source. A `patient` camera that does not work at first is waited for."""
        _log.info("Opening %s", self.text)
        if self.camera is not None:
            return Camera(self.camera, self.camera_mode, patient=patient)
        return Demo(model) if self.path is None else self._open_path(self.path)

    def check(self) -> None:
        """Refuse a file or folder that gives no frame."""
        if self.path is not None:
            with closing(self._open_path(self.path)) as source:
                source.read()

    def _open_path(self, path: Path) -> Source:
        if path.is_dir():
            require(
                files_in(path, IMAGE_SUFFIXES) or not self.videos(),
                f"{path}: a folder of videos is tracked with `--out DIR`, or with "
                "File > Track a folder of videos",
            )
            return Pictures(path, images_in(path), self.rate)
        if path.suffix.lower() in IMAGE_SUFFIXES:
            check_readable(path)
            return Pictures(path, [path], self.rate)

        return VideoFile(path)
