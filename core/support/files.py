"""Opening and replacing files so that a failure names its cause and loses nothing."""

import csv
import errno
import io
import os
import re
import secrets
import sys
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path, PurePath

from .errors import FacefitError, require

MEGABYTE = 1 << 20


def check_readable(path: Path, max_bytes: int | None = None) -> None:
    """Refuse anything but an existing file that is neither empty nor past `max_bytes`."""
    require(path.exists(), f"{path}: no such file")
    require(path.is_file(), f"{path}: not a file")
    require(os.access(path, os.R_OK), f"{path}: permission denied")
    size = path.stat().st_size
    require(size > 0, f"{path}: the file is empty")
    if max_bytes is not None:
        require(size <= max_bytes, f"{path}: larger than the limit of {max_bytes // MEGABYTE} MB")


class FileExists(FacefitError):
    """An output would replace a file, and nobody has agreed to that."""


class OverwriteGuard:
    """Refuses outputs that would destroy an input, each other, or (unless `force`) any file."""

    def __init__(self, inputs: Iterable[Path], *, force: bool) -> None:
        self._inputs = {_identity(path) for path in inputs}
        self._claims: dict[Path, Path] = {}
        self._force = force

    def spare(self, path: Path) -> None:
        """Refuse a file or folder that is an input."""
        require(_identity(path) not in self._inputs, f"{path} is also an input")

    def claim(self, paths: Iterable[Path], objection: str = "exists") -> None:
        """Check paths that are about to be written. Any thread may call this."""
        for path in paths:
            self.spare(path)
            require(
                self._claims.setdefault(path.resolve(), path) is path,
                f"two outputs would both be written to {path}",
            )
            require(not path.is_dir(), f"{path} is a folder")
            if path.is_file() and not self._force:
                raise FileExists(f"{path} {objection}; pass --force to overwrite it")
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            require(folder.is_dir(), f"{folder} is not a folder")
            require(os.access(folder, os.W_OK), f"{folder}: cannot write to this folder")


def _identity(path: Path) -> object:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write. It becomes `path`, whole, only if the block succeeds."""
    temporary = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise FacefitError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        if temporary.exists():
            temporary.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 atomically."""
    with replacing(path) as temporary:
        temporary.write_text(text, newline="")


def cell_name(name: str) -> str:
    """A file's name for a table. A spreadsheet would run `=1+1.jpg`, but not `./=1+1.jpg`."""
    text = name if name[:1].isalnum() or name[:1] in ("", ".", "/") else f"./{name}"
    return text.encode(errors="backslashreplace").decode()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Lines of CSV."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def natural_order(path: Path) -> list[str]:
    """A sort key that puts `frame9` before `frame10`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part.lower()) for part in path.parts]


def files_in(folder: Path, suffixes: Iterable[str], *, deep: bool = False) -> list[Path]:
    """The visible files of a folder that end in one of `suffixes`, in any letter case.

    If `deep`, also those of its subfolders, linked or not, each once.
    """
    wanted, found, seen = set(suffixes), [], set()
    waiting = deque([folder])
    while waiting:
        if (identity := _identity(current := waiting.popleft())) in seen:
            continue
        seen.add(identity)
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError as error:
            raise FacefitError(f"{current}: {error.strerror}") from error
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            path = current / entry.name
            if os.path.isdir(entry):  # noqa: PTH112
                if deep:  # a link waits, so that a folder goes by its own name if it has one here
                    (waiting.append if entry.is_symlink() else waiting.appendleft)(path)
            elif path.suffix.lower() in wanted:
                found.append(path)
    return sorted(found, key=natural_order)


def path_from(folder: Path, path: Path) -> Path:
    """`path` relative to `folder`; or in full, if Windows has them on two drives."""
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
    except ValueError:
        return path.absolute()


def mirrored_folders(folders: Collection[Path], out: Path) -> dict[Path, Path]:
    """For each folder, one in `out` that lies as it does below what they all have in common."""
    parts = {folder: PurePath(os.path.abspath(folder)).parts for folder in folders}  # noqa: PTH100
    levels = zip(*parts.values(), strict=False)
    n_shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    # On Windows even the drives may differ, and then become folders.
    return {
        folder: out.joinpath(
            *names[n_shared:] if n_shared else (re.sub(r"\W", "", names[0]), *names[1:])
        )
        for folder, names in parts.items()
    }


def ignore_closed_pipe(error: OSError) -> bool:
    """Whether standard output's reader has left, as `head` does. If so, the rest goes nowhere."""
    # Windows gives EINVAL.
    closed = error.errno in (errno.EPIPE, errno.EINVAL) and error.filename is None
    if closed:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return closed
