"""Opening and replacing files so that a failure names its cause and loses nothing."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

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


class OverwriteGuard:
    """Refuses outputs that would destroy an input, each other, or (unless `force`) any file."""

    def __init__(self, inputs: Iterable[Path], *, force: bool) -> None:
        self._inputs = {_identity(path) for path in inputs}
        self._claims: dict[Path, Path] = {}
        self._force = force

    def spare(self, path: Path) -> None:
        """Refuse a file or folder that is an input."""
        require(_identity(path) not in self._inputs, f"{path} is also an input")

    def claim(self, paths: Iterable[Path]) -> None:
        """Check paths that are about to be written. Any thread may call this."""
        for path in paths:
            self.spare(path)
            require(
                self._claims.setdefault(path.resolve(), path) is path,
                f"two outputs would both be written to {path}",
            )
            require(not path.is_dir(), f"{path} is a folder")
            require(
                self._force or not path.is_file(), f"{path} exists; pass --force to overwrite it"
            )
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
        temporary.write_text(text, encoding="utf-8", newline="")


def natural_order(path: Path) -> list[str]:
    """A sort key that puts `frame9` before `frame10`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part.lower()) for part in path.parts]


def files_in(folder: Path, suffixes: Iterable[str], *, deep: bool = False) -> list[Path]:
    """The visible files of a folder that end in one of `suffixes`, in any letter case."""
    wanted = set(suffixes)
    found = [
        path
        for path in (folder.rglob("*") if deep else folder.iterdir())
        if path.suffix.lower() in wanted
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    ]
    return sorted(found, key=natural_order)
