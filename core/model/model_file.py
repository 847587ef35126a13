"""The model file: one `.npz` of arrays and a JSON header, read without pickle."""

import json
import math
import os
import zipfile
import zlib
from importlib import resources
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ..support.arrays import Array
from ..support.errors import FacefitError, require
from ..support.files import MEGABYTE, check_readable, replacing
from ..support.limits import MAX_MODEL_BYTES
from ..support.packing import pack, unpack
from .model import Model

FORMAT = "facefit-model"
FORMAT_VERSION = 1
MAX_VALUE = 1e12
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    KeyError,
    OverflowError,
    SyntaxError,
    TokenError,
)


def shipped_model_path() -> Path:
    """Where the face model that comes with facefit is."""
    return Path(str(resources.files("facefit.models") / "face68.npz"))


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model atomically."""
    arrays: dict[str, Array] = {}
    header = {"format": FORMAT, "version": FORMAT_VERSION, "model": pack(model, arrays)}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(Path(path)) as temporary, temporary.open("wb") as file:
        np.savez_compressed(
            file, allow_pickle=False, **{k: _narrowed(v) for k, v in arrays.items()}
        )


def _narrowed(array: Array) -> Array:
    """float32 as float16 where that loses nothing."""
    if array.dtype != np.float32:
        return array
    with np.errstate(over="ignore"):
        half = array.astype(np.float16)
    return half if np.array_equal(half, array) else array


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """Read and check a model; without a path, the shipped face model."""
    path = shipped_model_path() if path is None else Path(path)
    check_readable(path, MAX_MODEL_BYTES)
    try:
        arrays = _read_arrays(path)
        header = json.loads(arrays["header"].tobytes())
        require(isinstance(header, dict) and header.get("format") == FORMAT, "not a facefit model")
        require(
            header["version"] == FORMAT_VERSION,
            f"its format is version {header['version']}, and this facefit reads up to version "
            f"{FORMAT_VERSION}; upgrade facefit",
        )
        return unpack(Model, header["model"], arrays)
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
