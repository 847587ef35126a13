"""Which picture each record means.

One rule pairs all the records of a file, or all the files of a folder that go by their own names.
A record that the rule cannot pair is left out, and is never tried under another.
"""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, KeysView, Sequence
from functools import cache, partial
from itertools import count, takewhile
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..support.errors import FacefitError
from ..support.files import files_in
from .folders import Folders, folded

EDITS = "facefit-annotations"
"""The folder, beside the pictures, in which the annotator saves."""
MAX_DEPTH = 3
_OWN_NAME_SUFFIXES = (".pts", ".asf", ".ljson")
_log = logging.getLogger(__name__)

Found = dict[str, list[Path]]
"""For each name, every picture that it could mean."""


class Rule(NamedTuple):
    """What looking from one `folder` finds. Names that it does not find are absent."""

    folder: Path
    found: Found

    @classmethod
    def of(cls, folder: Path, names: Iterable[str], find: Callable[[str], list[Path]]) -> Rule:
        """Look for each name."""
        return cls(folder, {name: found for name in names if (found := find(name))})


class Index:
    """Names by a key, so that each of many folders is asked only for those that it could have."""

    def __init__(self, names: Iterable[str], key: Callable[[str], str] = str) -> None:
        self._names: dict[str, list[str]] = {}
        for name in names:
            self._names.setdefault(folded(key(name)), []).append(name)

    def under(self, *keys: KeysView[str]) -> list[str]:
        """The names that have any of some folded keys."""
        return [n for some in keys for key in self._names.keys() & some for n in self._names[key]]


class Pairer:
    """Pairs any number of files, and lists each folder once."""

    def __init__(self) -> None:
        self._folders = Folders()
        self._by_own_name = cache(self._pair_folder)
        self._is_annotated = cache(self._has_annotations)

    def by_own_name(self, annotation: Path) -> Path | FacefitError:
        """The picture of a file such as `photo.pts`, or of `photo_2.pts` for a second object."""
        paired = self._by_own_name(annotation.parent, annotation.suffix.lower())
        return paired.get(annotation.stem) or _missing(annotation.stem, annotation.parent)

    def by_names(self, annotation: Path, names: Iterable[str]) -> dict[str, Path | FacefitError]:
        """The picture of each name that a file gives."""
        wanted = list(dict.fromkeys(names))
        return self._pair(wanted, self._rules_for_paths(annotation.parent, wanted))

    def _pair_folder(self, folder: Path, suffix: str) -> dict[str, Path | FacefitError]:
        stems = [path.stem for path in files_in(folder, [suffix])]
        if folder.name == EDITS:
            beside = self._folders.pictures_in(folder.parent)
            found = {s: beside.named(s) or beside.named(re.sub(r"_\d+$", "", s)) for s in stems}
            return {s: _only(s, paths, folder.parent) for s, paths in found.items()}
        paired = self._pair(stems, self._rules_for_names(folder, stems))
        # `photo_3.pts` is a third object in `photo.jpg` only after `photo.pts` and `photo_2.pts`,
        # and not among pictures such as `photo_4.jpg`.
        for stem in stems:
            first, _, number = stem.rpartition("_")
            if number.isdecimal() and len(number) < 4 and isinstance(paired[stem], FacefitError):
                picture = paired.get(first) or paired.get(first.rpartition(".")[0])
                if not isinstance(picture, Path):
                    continue
                follows = number == "2" or paired.get(f"{first}_{int(number) - 1}") == picture
                among_others = folded(first) in self._folders.numbered_in(picture.parent)
                if follows and not among_others and (first in paired or first == picture.name):
                    paired[stem] = picture
        return paired

    def _pair(
        self, names: Sequence[str], tiers: Iterable[Sequence[Rule]]
    ) -> dict[str, Path | FacefitError]:
        """Use the rule that finds the most names, among the nearest rules that find any."""
        home = None
        for rules in tiers:
            home = home or next((rule.folder for rule in rules), None)
            if most := max((len(rule.found) for rule in rules), default=0):
                best = [rule for rule in rules if len(rule.found) == most]
                _log.debug("Pairing %d names with the pictures of %s", len(names), best[0].folder)
                # Where several rules do equally well, whatever they differ on is unclear.
                found: Found = {name: [] for name in names}
                for name, paths in (pair for rule in best for pair in rule.found.items()):
                    found[name] += paths
                return _one_to_one(
                    {n: [*dict.fromkeys(f)] for n, f in found.items()}, best[0].folder
                )
        return {name: _missing(name, home or Path()) for name in names}

    def _rules_for_paths(self, folder: Path, names: Sequence[str]) -> Iterator[list[Rule]]:
        """The paths as written; then from other folders, with ever less of what they all share."""
        paths = {name: PureWindowsPath(name) for name in names}  # which splits at both slashes
        if all(len(path.parts) == 1 for path in paths.values()):
            yield from self._rules_for_names(folder, names)
            return
        yield [Rule.of(folder, names, partial(self._as_written, folder))]
        levels = zip(*(path.parts[:-1] for path in paths.values()), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        foreign = all(path.anchor for path in paths.values())

        @cache
        def index(n_dropped: int) -> Index:
            return Index(names, lambda name: "".join(paths[name].parts[n_dropped:][:1]))

        def rule(base: Path, n_dropped: int) -> Rule:
            possible = index(n_dropped).under(*self._folders.entries(base))
            return Rule.of(base, possible, lambda n: self._at(base, paths[n].parts[n_dropped:]))

        for n_dropped in range(shared + 1):
            yield [rule(folder, n_dropped)]
            # `anna/1.jpg` may be `images/anna/1.jpg`, but never `bob/1.jpg`.
            if n_dropped < shared or not shared or foreign:
                for bases in self._neighbours(folder):
                    yield [rule(base, n_dropped) for base in bases]
        yield [rule(folder, -1)]

    def _rules_for_names(self, folder: Path, names: Sequence[str]) -> Iterator[list[Rule]]:
        """Beside the annotations; or else in or below one other folder."""
        folders = self._folders
        yield [Rule.of(folder, names, partial(self._as_written, folder))]
        beside, index = bool(folders.pictures_in(folder)), Index(names)

        def rules(bases: Iterable[Path], *, deep: bool) -> list[Rule]:
            listings = (
                (b, (folders.pictures_below if deep else folders.pictures_in)(b)) for b in bases
            )
            found = [Rule.of(base, index.under(some.names), some.named) for base, some in listings]
            if not beside:
                return found
            # Where the annotations have pictures of their own, others must fit much better.
            return [rule for rule in found if len(rule.found) > max(len(names) / 2, 1)]

        yield rules([folder], deep=True)
        parent = folder.resolve().parent
        yield rules([parent], deep=False)
        for top in folder.resolve().parents[1:MAX_DEPTH]:  # labels/A and images/A
            tail = folder.resolve().relative_to(top).parts[1:]
            twins = (folders.descend(base, tail) for base in (top, *folders.subfolders(top)))
            yield rules(filter(None, twins), deep=False)
        # Beside a folder with pictures of its own, an annotated one is another data set.
        siblings = [f for f in folders.subfolders(parent) if not (beside and self._is_annotated(f))]
        yield rules(siblings, deep=False)
        inner = (f for sibling in siblings for f in folders.subfolders(sibling))
        yield rules((f for f in inner if not self._is_annotated(f)), deep=False)

    def _neighbours(self, folder: Path) -> Iterator[list[Path]]:
        parent = folder.resolve().parent
        yield self._folders.subfolders(folder)
        yield [parent]
        yield self._folders.subfolders(parent)

    def _as_written(self, folder: Path, name: str) -> list[Path]:
        exact = folder / name.replace("\\", "/")
        found = self._at(folder, PureWindowsPath(name).parts)
        return found or ([exact] if exact.suffix and os.path.isfile(exact) else [])  # noqa: PTH113

    def _at(self, base: Path, parts: Sequence[str]) -> list[Path]:
        folder = self._folders.descend(base, parts[:-1])
        return self._folders.pictures_in(folder).named(parts[-1]) if folder and parts else []

    def _has_annotations(self, folder: Path) -> bool:
        files = next(os.walk(folder), ("", [], []))[2]
        return any(name.lower().endswith(_OWN_NAME_SUFFIXES) for name in files)


def _one_to_one(found: Found, folder: Path) -> dict[str, Path | FacefitError]:
    """Where names that differ lead to one picture, only one that spells it exactly keeps it."""
    paired = {name: _only(name, paths, folder) for name, paths in found.items()}
    uses = Counter(paired.values())
    for name, picture in paired.items():
        if isinstance(picture, Path) and uses[picture] > 1:
            written = [part for part in PureWindowsPath(name).parts if part != ".."]
            tails = (path.parts[-len(written) :] for path in (picture, picture.with_suffix("")))
            if tuple(written) not in tails:
                paired[name] = FacefitError(
                    f"the picture {name} is missing; {picture} is another's"
                )
    return paired


def _only(name: str, found: list[Path], folder: Path) -> Path | FacefitError:
    if len(found) > 1:
        return FacefitError(f"the picture {name} could be {found[0]} or {found[-1]}")
    return found[0] if found else _missing(name, folder)


def _missing(name: str, folder: Path) -> FacefitError:
    cause = "; its name is not UTF-8, so save the file as UTF-8" if "\ufffd" in name else ""
    return FacefitError(f"the picture {name} is missing from {folder}{cause}")


class PtsNames:
    """Names `.pts` files so that they are read back as their own picture's."""

    def __init__(self) -> None:
        self._folders = Folders()

    def path(self, folder: Path, image: Path, ordinal: int) -> Path:
        """`photo.pts`, then `photo_2.pts`; or `photo.jpg_2.pts`, if that could be another's."""
        twins = self._folders.pictures_in(image.parent).named(image.stem)
        unclear = len(twins) > 1 or (
            ordinal > 1 and folded(image.stem) in self._folders.numbered_in(image.parent)
        )
        stem = image.name if unclear else image.stem
        return folder / f"{stem}{f'_{ordinal}' if ordinal > 1 else ''}.pts"

    def existing(self, folder: Path, image: Path) -> list[Path]:
        """The files that a folder already has of a picture's objects, in order."""
        paths = (self.path(folder, image, ordinal) for ordinal in count(1))
        return list(takewhile(Path.is_file, paths))
