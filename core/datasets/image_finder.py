"""Finding the picture that an annotation means, however its name was written."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ..media.images import IMAGE_SUFFIXES
from ..support.errors import FacefitError

MAX_DEPTH = 3


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class ImageFinder:
    """Looks beside the annotation, then in folders below and next to it. Lists each one once."""

    def __init__(self) -> None:
        self._listings: dict[Path, tuple[dict[str, list[Path]], list[Path]]] = {}

    def find(self, annotation: Path, name: str) -> Path:
        """The picture called `name`, or the one called as the annotation is if `name` is empty."""
        folder = annotation.parent
        written = PureWindowsPath(name)  # which splits at both kinds of slash
        if name and os.path.isfile(exact := folder / name.replace("\\", "/")):  # noqa: PTH113
            return exact
        # `photo_2.pts` is the second object in `photo.jpg`, unless there is a `photo_2.jpg`.
        names = [written.name] if name else [annotation.stem, re.sub(r"_\d+$", "", annotation.stem)]
        for wanted in names:
            for folders in self._rings(folder):
                found = [
                    path for f in folders for path in self._listing(f)[0].get(_key(wanted), ())
                ]
                if len(found) > 1 and len(written.parts) > 1:
                    found = [
                        p for p in found if _key(p.parent.name) == _key(written.parent.name)
                    ] or found
                if len({path.parent for path in found}) > 1:
                    raise FacefitError(f"the picture {wanted} could be {found[0]} or {found[-1]}")
                if found:
                    return found[0]
        raise FacefitError(f"the picture {name or annotation.stem + '.*'} is missing")

    def _rings(self, folder: Path) -> Iterator[list[Path]]:
        """Groups of folders to search, nearest first."""
        yield [folder]
        children = self._listing(folder)[1]
        yield children
        parent = folder.resolve().parent
        yield [parent]
        whole = any(self._listing(folder)[0].values())
        for top in () if whole else folder.resolve().parents[1:MAX_DEPTH]:  # labels/A and images/A
            tail = folder.resolve().relative_to(top).parts[1:]
            yield [other.joinpath(*tail) for other in (top, *self._listing(top)[1])]
        # Beside a folder with pictures of its own, an annotated one is another data set, whose
        # names may be the same.
        siblings = [f for f in self._listing(parent)[1] if not (whole and self._is_annotated(f))]
        yield siblings
        deeper = (inner for f in (*children, *siblings) for inner in self._listing(f)[1])
        yield [inner for inner in deeper if not self._is_annotated(inner)]

    def _is_annotated(self, folder: Path) -> bool:
        return "" in self._listing(folder)[0]

    def _listing(self, folder: Path) -> tuple[dict[str, list[Path]], list[Path]]:
        """Pictures by name and by stem (and annotations under ""), and the subfolders."""
        if folder not in self._listings:
            pictures: dict[str, list[Path]] = {}
            _, folders, files = next(os.walk(folder), ("", [], []))
            for path in sorted(folder / name for name in files):
                if path.suffix.lower() in IMAGE_SUFFIXES:
                    for name in (path.name, path.stem):
                        pictures.setdefault(_key(name), []).append(path)
                elif path.suffix.lower() in (".pts", ".asf", ".ljson"):
                    pictures[""] = []
            self._listings[folder] = pictures, [folder / n for n in sorted(folders) if n[0] != "."]
        return self._listings[folder]
