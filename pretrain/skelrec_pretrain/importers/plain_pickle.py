"""Loading a pickle of lists, dictionaries and numeric arrays without running anything in it.

NumPy's own constructors are never handed the file's arguments: with a forged dtype they can be
made to treat bytes as pointers.
"""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.limits import MAX_SET_BYTES
from skelrec.errors import DataError


class _Dtype:
    def __init__(self, code: str, *flags: object) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype.kind not in "biufU":
            raise pickle.UnpicklingError(f"it holds an array of {self.dtype}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Stands in for an array; `np.asarray` gives the real one."""

    def __init__(self, *placeholders: object) -> None:
        self.array: NDArray[Any] = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, is_fortran, data = state
        self.array = _from_buffer(data, dtype, shape, "F" if is_fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.array, dtype)


def _from_buffer(data: Any, dtype: _Dtype, shape: Any, order: Any) -> NDArray[Any]:
    if isinstance(data, str):  # written by Python 2
        data = data.encode("latin-1")
    return np.frombuffer(data, dtype.dtype).reshape(shape, order=order)


_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "ndarray"): _Array,
    ("numpy", "dtype"): _Dtype,
    ("numpy.core.multiarray", "_reconstruct"): _Array,
    ("numpy.core.multiarray", "scalar"): lambda kind, data: _from_buffer(
        data, kind, (), "C"
    ).item(),
    ("numpy.core.numeric", "_frombuffer"): _from_buffer,
    ("_codecs", "encode"): lambda text, codec: text.encode("latin-1"),
    ("__builtin__", "bytes"): lambda: b"",
    ("collections", "OrderedDict"): lambda: {},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        try:
            return _ALLOWED[module.replace("numpy._core", "numpy.core"), name]
        except KeyError:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}") from None


def load_plain_pickle(path: Path) -> Any:
    try:
        if (size := path.stat().st_size) > MAX_SET_BYTES:
            raise DataError(f"{path}: {size:,} bytes; the limit is {MAX_SET_BYTES:,}")
        with path.open("rb") as file:
            return _Unpickler(file, encoding="latin-1").load()
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except DataError:
        raise
    except Exception as error:  # a damaged pickle raises nearly anything
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise DataError(f"{path}: not a pickle of plain data: {cause}") from error
