"""Array types, and loading NumPy files without trusting their headers."""

import math
import zipfile
import zlib
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.files import PathLike
from skelrec.base.limits import MAX_FILE_BYTES
from skelrec.errors import RecordingError

Floats = NDArray[np.float32]
Times = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Ids = NDArray[np.object_]

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def read_npy(file: IO[bytes], size: int, source: str) -> NDArray[Any]:
    """Read one array from an open `.npy` file of `size` bytes. No pickle is run."""
    formats = np.lib.format
    try:
        first_version = formats.read_magic(file) == (1, 0)
        header = formats.read_array_header_1_0 if first_version else formats.read_array_header_2_0
        shape, _, dtype = header(file)
        if dtype.hasobject:
            raise RecordingError(f"{source}: holds pickled objects; save a plain numeric array")
        if math.prod(shape) * dtype.itemsize > size:
            raise RecordingError(f"{source}: cut off: too small for its stated shape {shape}")
        file.seek(0)
        return formats.read_array(file, allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, TypeError, OverflowError, TokenError) as error:
        raise RecordingError(f"{source}: not a whole NumPy array ({error})") from error


def load_npz(path: PathLike, limit: int = MAX_FILE_BYTES) -> dict[str, NDArray[Any]]:
    """Read every array of an `.npz` file that unpacks to at most `limit` bytes."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [item for item in archive.infolist() if item.filename.endswith(".npy")]
            size = sum(member.file_size for member in members)
            if size > limit:
                raise RecordingError(f"{path}: unpacks to {size:,} bytes; the limit is {limit:,}")
            arrays = {}
            for member in members:
                with archive.open(member) as file:
                    arrays[member.filename[:-4]] = read_npy(file, member.file_size, str(path))
            return arrays
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror or error}") from error
    except ZIP_ERRORS as error:
        raise RecordingError(f"{path}: not a whole .npz file ({error})") from error
