"""The pictures in folders, by name. Each folder is listed once."""

import os
import unicodedata
from collections.abc import Iterable, KeysView
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..media.images import IMAGE_SUFFIXES
from ..support.errors import FacefitError
from ..support.files import files_in


def folded(name: str) -> str:
    """A name without its letter case, or the way in which its accents are stored."""
    return unicodedata.normalize("NFC", name).casefold()


class Listing:
    """Some pictures, which go by their names with and without the suffix."""

    def __init__(self, pictures: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = {}
        for path in pictures:
            for name in (path.name, path.stem):
                self._by_name.setdefault(folded(name), []).append(path)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    @property
    def names(self) -> KeysView[str]:
        """Every name that a picture goes by, folded."""
        return self._by_name.keys()

    def named(self, name: str) -> list[Path]:
        """The pictures of exactly this name; or else those that differ from it only in case."""
        found = self._by_name.get(folded(name), [])
        return [path for path in found if name in (path.name, path.stem)] or found

    def numbered(self) -> set[str]:
        """The names, folded, that some picture's name continues with `_` and a number."""
        parts = (name.rpartition("_") for name in self._by_name)
        return {name for name, _, number in parts if name and number.isdecimal()}


class Folders:
    """Remembers what it has listed."""

    def __init__(self) -> None:
        self.pictures_in = cache(self._pictures_in)
        self.pictures_below = cache(self._pictures_below)
        self.subfolders = cache(self._subfolders)
        self._by_name = cache(self._subfolders_by_name)
        self.numbered_in = cache(lambda folder: self.pictures_in(folder).numbered())

    def entries(self, folder: Path) -> tuple[KeysView[str], ...]:
        """The folded names with which a path from a folder to a picture can begin."""
        return self._by_name(folder).keys(), self.pictures_in(folder).names, {"..": 0}.keys()

    def descend(self, folder: Path, names: Iterable[str]) -> Path | None:
        """The folder that some names lead to, in any letter case, if there is exactly one."""
        for name in names:
            if name == "..":
                folder = folder.resolve().parent
                continue
            found = self._by_name(folder).get(folded(name), [])
            if len(found := [path for path in found if path.name == name] or found) != 1:
                return None
            folder = found[0]
        return folder

    def _pictures_in(self, folder: Path) -> Listing:
        return self._listed(folder, deep=False)

    def _pictures_below(self, folder: Path) -> Listing:
        return self._listed(folder, deep=True)

    def _listed(self, folder: Path, *, deep: bool) -> Listing:
        with suppress(FacefitError):  # a folder that may not be read has no pictures to offer
            return Listing(files_in(folder, IMAGE_SUFFIXES, deep=deep))
        return Listing(())

    def _subfolders(self, folder: Path) -> list[Path]:
        return [folder / name for name in sorted(next(os.walk(folder), ("", [], []))[1])]

    def _subfolders_by_name(self, folder: Path) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for path in self.subfolders(folder):
            by_name.setdefault(folded(path.name), []).append(path)
        return by_name
