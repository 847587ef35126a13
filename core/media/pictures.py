"""Picture files as a source: unrelated photographs, or the frames of a film."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from ..support.arrays import Image
from ..support.errors import FacefitError
from ..support.frame import Frame
from .images import count_pages, read_pages
from .sources import Source, SourceKind

MIN_FILM = 10
PAGE_BYTES = 64 << 20
"""Pages are decoded this many bytes at a time, since each decoding begins at the file's start."""


class Pictures(Source):
    """Each page of each file. One that cannot be read is reported and passed over.

    With a `rate` they are a video, and a gap in their numbers is missing frames. Without one they
    are unrelated, and a second apart.
    """

    def __init__(self, path: Path, files: Sequence[Path], rate: float | None = None) -> None:
        super().__init__(path.absolute().name)
        self.kind, self.rate = (SourceKind.VIDEO, rate) if rate else (SourceKind.PICTURES, 1.0)
        film, self._path = _numbered(files), path
        self._places = [
            (file, page)
            for file in (film if rate and film else files)
            for page in range(count_pages(file) if file else 1)
        ]
        self.paths, self.n_frames = [file for file, _ in self._places], len(self._places)
        self._looks_like_film = not rate and self.n_frames >= MIN_FILM and (film or len(files) == 1)
        self._decoded: dict[int, Image] = {}
        self._index = self._n_read = 0
        self._n_pages = 1

    def read(self) -> Frame | None:
        if self._looks_like_film:
            self._looks_like_film = False
            self.notify(
                f"{self.name}: its pictures are taken to be unrelated. If they are the frames of a "
                "film, give their rate (--rate) to get steady ids, smoothing and blinks"
            )
        while self._index < len(self._places):
            index, self._index = self._index, self._index + 1
            if (file := self.paths[index]) is None:
                self._index = next(k for k in range(index, len(self.paths)) if self.paths[k])
                self.report_missing(self._path, index, self._index - 1)
                continue
            try:
                image = self._picture(file, index)
            except FacefitError as error:
                if not self._n_read and self._index == len(self._places):
                    raise
                self.report(str(error))
            else:
                self._n_read += 1
                return Frame(image, index, index / self.rate, file)
        return None

    def seek(self, index: int) -> None:
        self._index = index

    def _picture(self, file: Path, index: int) -> Image:
        if index not in self._decoded:
            pages = read_pages(file, self._places[index][1], self._n_pages)
            self._decoded = {
                k: p for k, p in enumerate(pages, index) if self.paths[k : k + 1] == [file]
            }
            self._n_pages = max(PAGE_BYTES // pages[0].nbytes, 1)
        return self._decoded.pop(index)


def _numbered(files: Sequence[Path]) -> list[Path | None]:
    """Files whose names differ only in a number that rises evenly, with `None` for each gap."""
    matches = [re.fullmatch(r"(.*?)(\d+)(\D*)", file.name) for file in files]
    numbers = [int(match[2]) for match in matches if match]
    if len(numbers) < max(len(files), 2) or len({(m[1], m[3]) for m in matches if m}) > 1:
        return []
    steps = [after - before for before, after in pairwise(numbers)]
    step = Counter(steps).most_common(1)[0][0]
    if min(steps) < 1 or any(other % step for other in steps) or sum(steps) > 2 * step * len(steps):
        return []
    by_number = dict(zip(numbers, files, strict=True))
    return [by_number.get(number) for number in range(numbers[0], numbers[-1] + 1, step)]
