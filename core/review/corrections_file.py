"""The file beside a video that holds its corrections. It names the video by its contents."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from ..datasets.formats.record import parse_json, read_text
from ..media.images import images_in
from ..model.model import Model
from ..support.errors import FacefitError, require
from ..support.files import MEGABYTE, check_readable, write_text
from ..support.limits import MAX_COORDINATE
from ..support.typed import typed
from ..tracking.track import SUBJECT_ID
from .corrections import NO_CORRECTIONS, Corrections

NAME, VERSION, SUFFIX = "facefit-corrections", 2, ".corrections.json"
MAX_BYTES = 16 * MEGABYTE
MAX_CORRECTIONS = 2000


@dataclass(frozen=True)
class _Video:
    name: str
    sha256: str


class CorrectionsFile:
    """The corrections file of a video or a folder of frames, for one thread at a time."""

    def __init__(self, video: Path, path: Path | None = None) -> None:
        """`path` is by default the video's own, with `SUFFIX` added."""
        self._video = Path(os.path.abspath(video))  # noqa: PTH100
        self.path = path or Path(f"{self._video if video.is_dir() else video}{SUFFIX}")
        self._is_foreign = False

    def read(self, model: Model) -> Corrections:
        """What the file holds, if there is one, or an error that names it and the cause."""
        if not self.path.exists():
            return NO_CORRECTIONS
        self._is_foreign = True
        check_readable(self.path, MAX_BYTES)
        try:
            stored = parse_json(read_text(self.path))
            require(stored.get("format") == NAME, "not a file of corrections")
            require(
                stored.get("version") in (1, VERSION),
                f"its version is {stored.get('version')!r}; upgrade facefit",
            )
            video, own = typed(stored.get("video"), _Video), self._fingerprint
            cause = "has changed since" if video.name == own.name else f"is not {own.name}"
            require(video.sha256 == own.sha256, f"they were made for {video.name}, which {cause}")
            corrections = _checked(typed(stored, Corrections), model)
            if stored["version"] == 1:
                corrections = _from_version_1(corrections)
        except FacefitError as error:
            raise FacefitError(f"{self.path}: cannot use these corrections: {error}") from error
        self._is_foreign = False
        return corrections

    def write(self, corrections: Corrections) -> None:
        """Replace the file atomically, or remove it if there are none.

        If `read` refused the file, it is first renamed, so that nothing in it is lost.
        """
        if self._is_foreign and self.path.exists():
            names = (self.path.with_suffix(f".refused-{number}") for number in count(1))
            self.path.rename(next(name for name in names if not name.exists()))
        self._is_foreign = False
        if not corrections:
            self.path.unlink(missing_ok=True)
            return
        head = {"format": NAME, "version": VERSION, "video": asdict(self._fingerprint)}
        lines = (
            f"{json.dumps(key)}: {json.dumps(value)}"
            for key, value in (head | asdict(corrections)).items()
        )
        write_text(self.path, "{\n  " + ",\n  ".join(lines) + "\n}\n")

    @cached_property
    def _fingerprint(self) -> _Video:
        digest = hashlib.sha256()
        for path in images_in(self._video) if self._video.is_dir() else [self._video]:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return _Video(self._video.name, digest.hexdigest())


def _from_version_1(stored: Corrections) -> Corrections:
    """Name the faces of restarts that were saved without any.

    A box meant the subject, if there was one. Dragged points meant the face that they lie on.
    """
    restarts = (
        replace(restart, face=SUBJECT_ID) if stored.subject and not restart.points else restart
        for restart in stored.restarts
    )
    return replace(stored, restarts=tuple(restarts))


def _checked(stored: Corrections, model: Model) -> Corrections:
    """The corrections in the order of their frames, or an error if a value is out of range."""
    n_stored = len(stored.restarts) + len(stored.exclusions)
    require(n_stored <= MAX_CORRECTIONS, f"it has over {MAX_CORRECTIONS} corrections")
    corrections = replace(stored, restarts=(), exclusions=())
    for first, last in stored.exclusions:
        require(0 <= first <= last, f"the excluded frames {first} to {last} are out of order")
        corrections = corrections.excluding(first, last)
    for place in filter(None, (stored.subject, *stored.restarts)):
        numbers = [
            *asdict(place.pose).values(),
            *(v for point in getattr(place, "points", ()) for v in point),
        ]
        sane = all(abs(number) < MAX_COORDINATE for number in numbers) and place.pose.scale >= 1
        require(sane and place.index >= 0, f"the place at index {place.index} is out of range")
    for restart in stored.restarts:
        n_points, wanted = len(restart.points), model.shape.n_points
        require(n_points in (0, wanted), f"a restart has {n_points} points, not {wanted}")
        require(len(set(restart.points)) != 1, f"the points at index {restart.index} coincide")
        require((restart.face or 0) >= 0, f"the face at index {restart.index} is out of range")
        corrections = corrections.restarted(restart)
    return corrections
