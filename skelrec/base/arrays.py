"""Array types, and loading NumPy files without trusting their headers."""

import math
import zipfile
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.files import PathLike
from skelrec.base.limits import MAX_FILE_BYTES, check_size
from skelrec.errors import RecordingError

Floats = NDArray[np.float32]
Times = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Ids = NDArray[np.object_]

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_BLOCK_BYTES = 2**20  # a zip file copies all that is asked of it at once


def median(values: Iterable[float]) -> float:
    """Return the upper median without NaN. NumPy's is slower on few values, and slow to import."""
    seen = sorted([value for value in values if value == value])
    return float(seen[len(seen) // 2]) if seen else math.nan


def usual_step(values: Times) -> float:
    """Return the median step between the distinct values; NaN if there are not two."""
    ordered = np.sort(values)
    steps = ordered[1:] - ordered[:-1]
    steps = np.sort(steps[steps > 0])
    return float(steps[len(steps) // 2] + steps[~(len(steps) // 2)]) / 2 if len(steps) else math.nan


def npy_header(file: IO[bytes], size: int, source: str) -> tuple[tuple[int, ...], bool, Any]:
    """Return the shape, Fortran order and dtype of an open `.npy` file of `size` bytes."""
    formats = np.lib.format
    try:
        first_version = formats.read_magic(file) == (1, 0)
        header = formats.read_array_header_1_0 if first_version else formats.read_array_header_2_0
        shape, is_fortran, dtype = header(file)
    except (ValueError, EOFError, SyntaxError, TypeError, OverflowError, TokenError) as error:
        raise RecordingError(f"{source}: not a whole NumPy array ({error})") from error
    if dtype.hasobject:
        raise RecordingError(f"{source}: holds pickled objects; save a plain numeric array")
    if not 0 <= math.prod(shape) * dtype.itemsize <= size:
        raise RecordingError(f"{source}: cut off: too small for its stated shape {shape}")
    return shape, is_fortran, dtype


def read_npy(file: Any, size: int, source: str, are_joints: bool = False) -> NDArray[Any]:
    """Read one array from an open `.npy` file. Joints must be within a recording's limits."""
    shape, is_fortran, dtype = npy_header(file, size, source)
    if are_joints and len(shape) > 2:
        check_size(source, shape[0], math.prod(shape[1:-2]), shape[-2])
    elif are_joints and shape:
        check_size(source, shape[0], 1, math.prod(shape[1:]) // 5)  # five values a joint at most
    # NumPy's `read_array` would parse the header again, which is most of its time on a clip.
    data = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
    blocks = (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))
    if sum(map(file.readinto, blocks)) < len(data):
        raise RecordingError(f"{source}: cut off: too small for its stated shape {shape}")
    try:
        return np.ndarray(shape, dtype, data, order="F" if is_fortran else "C")
    except (ValueError, TypeError) as error:
        raise RecordingError(f"{source}: not a whole NumPy array ({error})") from error


def load_npz(path: PathLike, limit: int = MAX_FILE_BYTES) -> dict[str, NDArray[Any]]:
    """Read every array of an `.npz` file that unpacks to at most `limit` bytes."""
    with open_npz(path) as archive:
        return arrays_in(archive, str(path), limit)


@contextmanager
def open_npz(path: PathLike) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror or error}") from error
    except ZIP_ERRORS as error:
        raise RecordingError(f"{path}: not a whole .npz file ({error})") from error


def arrays_in(
    archive: zipfile.ZipFile, source: str, limit: int = MAX_FILE_BYTES, joints: Container[str] = ()
) -> dict[str, NDArray[Any]]:
    """Read an archive's arrays. Those named in `joints` must be within a recording's limits."""
    members = [item for item in archive.infolist() if item.filename.endswith(".npy")]
    if (size := sum(member.file_size for member in members)) > limit:
        raise RecordingError(f"{source}: unpacks to {size:,} bytes; the limit is {limit:,}")
    arrays = {}
    for member in members:
        with archive.open(member) as file:
            name = member.filename.removesuffix(".npy")
            arrays[name] = read_npy(file, member.file_size, source, name in joints)
    return arrays
