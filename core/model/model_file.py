"""The model file: one `.npz` of arrays and a JSON header, read without pickle."""

import hashlib
import json
import math
import os
import zipfile
import zlib
from importlib import resources
from pathlib import Path
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np

from ..support.arrays import Array
from ..support.errors import FacefitError, require
from ..support.files import MEGABYTE, check_readable, replacing
from ..support.limits import MAX_MODEL_BYTES
from ..support.typed import typed
from . import file_format
from .migrations import migrate
from .model import Model

MAX_VALUE = 1e12
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    OverflowError,
    SyntaxError,
    TokenError,
)


def shipped_model_path() -> Path:
    """Where the face model that comes with facefit is."""
    return Path(str(resources.files("facefit.models") / "face68.npz"))


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model in the newest format.

    The write is atomic: if it fails or is killed, a file that was at `path` stays whole.

    Parameters
    ----------
    model
        The model to write.
    path
        The file, by custom `NAME.npz`. It is replaced if it exists, and its folder is created.

    Raises
    ------
    FacefitError
        If the file cannot be written.
    """
    with replacing(Path(path)) as temporary, temporary.open("wb") as file:
        members = {name: _narrowed(array) for name, array in _members(model).items()}
        np.savez_compressed(file, allow_pickle=False, **members)


def model_id(model: Model) -> str:
    """Twelve hexadecimal digits that differ between any two models whose files would."""
    digest = hashlib.sha256()
    for array in _members(model).values():
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:12]


def _members(model: Model) -> dict[str, Array]:
    """The arrays of a model's file, with the header last."""
    arrays: dict[str, Array] = {}

    def plain(value: Any, *path: object) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := ".".join(map(str, path))] = value
            return name
        if isinstance(value, file_format.Stored):
            return {
                field.encode_name: plain(getattr(value, field.name), *path, field.encode_name)
                for field in msgspec.structs.fields(value)
            }
        if isinstance(value, tuple):
            return [plain(item, *path, index) for index, item in enumerate(value)]
        return value

    stored = plain(typed(model, file_format.Model))
    header = {"format": file_format.NAME, "version": file_format.VERSION, "model": stored}
    return arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}


def _narrowed(array: Array) -> Array:
    """float32 as float16 where that loses nothing."""
    if array.dtype != np.float32:
        return array
    with np.errstate(over="ignore"):
        half = array.astype(np.float16)
    return half if np.array_equal(half, array) else array


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """Read and check a model of any released format. Nothing in the file is ever executed.

    Parameters
    ----------
    path
        A file from `facefit train` or `save_model`. By default, the shipped face model.

    Returns
    -------
    Model
        Immutable, so any number of trackers and threads may share it.

    Raises
    ------
    FacefitError
        If the file is missing, damaged, too large, or of a newer format.
    """
    path = shipped_model_path() if path is None else Path(path)
    check_readable(path, MAX_MODEL_BYTES)

    def array_named(name: object) -> Array | None:
        require(name is None or name in arrays, f"the array `{name}` is missing")
        return arrays.get(str(name))

    try:
        arrays = _read_arrays(path)
        header = json.loads(arrays["header"].tobytes())
        require(header["format"] == file_format.NAME, "not a facefit model")
        migrate(header["version"], header["model"], arrays)
        return typed(typed(header["model"], file_format.Model, array_named), Model)
    except FacefitError as error:
        raise FacefitError(f"{path}: cannot use this model: {error}") from error
    except _DAMAGE as error:
        raise FacefitError(f"{path}: not a facefit model, or a damaged one") from error


def _read_arrays(path: Path) -> dict[str, Array]:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require(
            unpacked <= MAX_MODEL_BYTES, f"it unpacks to more than {MAX_MODEL_BYTES // MEGABYTE} MB"
        )
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as file:
                # NumPy allocates whatever an array's own header claims, so check that first.
                np.lib.format.read_magic(file)
                shape, _, dtype = np.lib.format.read_array_header_1_0(file)
                require(
                    dtype.kind in "fiu", f"`{name}` holds objects or text, which are never loaded"
                )
                require(
                    math.prod(shape) * dtype.itemsize <= member.file_size, f"`{name}` is cut short"
                )
                file.seek(0)
                array = np.lib.format.read_array(file, allow_pickle=False)
            array = np.ascontiguousarray(array, np.float32 if dtype == np.float16 else None)
            require(
                dtype.kind != "f" or np.all(np.abs(array) < MAX_VALUE),
                f"`{name}` holds NaN or infinite values",
            )
            arrays[name] = array
    return arrays
