"""Array types, and loading NumPy files without trusting their headers."""

import math
import zipfile
import zlib
from collections.abc import Container, Iterator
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


def npy_shape(file: IO[bytes], size: int, source: str) -> tuple[int, ...]:
    """Return the shape that an open `.npy` file of `size` bytes states, if it can hold it."""
    formats = np.lib.format
    with _reading_npy(source):
        first_version = formats.read_magic(file) == (1, 0)
        header = formats.read_array_header_1_0 if first_version else formats.read_array_header_2_0
        shape, _, dtype = header(file)
    if dtype.hasobject:
        raise RecordingError(f"{source}: holds pickled objects; save a plain numeric array")
    if math.prod(shape) * dtype.itemsize > size:
        raise RecordingError(f"{source}: cut off: too small for its stated shape {shape}")
    return shape


def read_npy(file: IO[bytes], size: int, source: str, are_joints: bool = False) -> NDArray[Any]:
    """Read one array from an open `.npy` file. Joints must be within a recording's limits."""
    shape = npy_shape(file, size, source)
    if are_joints and len(shape) > 2:
        check_size(source, shape[0], math.prod(shape[1:-2]), shape[-2])
    elif are_joints and shape:
        check_size(source, shape[0], 1, math.prod(shape[1:]) // 5)  # five values a joint at most
    file.seek(0)
    with _reading_npy(source):
        return np.lib.format.read_array(file, allow_pickle=False)


@contextmanager
def _reading_npy(source: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, SyntaxError, TypeError, OverflowError, TokenError) as error:
        raise RecordingError(f"{source}: not a whole NumPy array ({error})") from error


def load_npz(
    path: PathLike, limit: int = MAX_FILE_BYTES, joints: Container[str] = ()
) -> dict[str, NDArray[Any]]:
    """Read every array of an `.npz` file that unpacks to at most `limit` bytes.

    The arrays named in `joints` must be within a recording's limits.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = [item for item in archive.infolist() if item.filename.endswith(".npy")]
            size = sum(member.file_size for member in members)
            if size > limit:
                raise RecordingError(f"{path}: unpacks to {size:,} bytes; the limit is {limit:,}")
            arrays = {}
            for member in members:
                with archive.open(member) as file:
                    name = member.filename.removesuffix(".npy")
                    arrays[name] = read_npy(file, member.file_size, str(path), name in joints)
            return arrays
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror or error}") from error
    except ZIP_ERRORS as error:
        raise RecordingError(f"{path}: not a whole .npz file ({error})") from error
