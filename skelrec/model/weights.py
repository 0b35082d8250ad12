"""Looking at a model file's weights without the `onnx` package, whose import takes a second."""

from collections.abc import Iterator

import numpy as np

# Field numbers and tensor types, from onnx.proto.
_GRAPH, _INITIALIZER, _DATA_TYPE, _FLOAT_DATA, _RAW_DATA = 7, 5, 2, 4, 9
_FLOAT_TYPES: dict[int, np.dtype[np.floating]] = {1: np.dtype("<f4"), 10: np.dtype("<f2")}
_VARINT, _FIXED_SIZES = 0, {1: 8, 5: 4}


def has_nan_weights(model: bytes) -> bool:
    """Return whether any weight is NaN, in a file that onnxruntime has accepted.

    The outputs would not always show it, since a ReLU or a maximum can swallow a NaN.
    """
    for graph in _messages(memoryview(model), _GRAPH):
        for tensor in map(dict, map(_fields, _messages(graph, _INITIALIZER))):
            data, kind = tensor.get(_RAW_DATA, tensor.get(_FLOAT_DATA)), tensor.get(_DATA_TYPE)
            if isinstance(data, memoryview) and isinstance(kind, int) and kind in _FLOAT_TYPES:
                dtype = _FLOAT_TYPES[kind]
                if np.isnan(np.frombuffer(data, dtype, len(data) // dtype.itemsize)).any():
                    return True
    return False


def _messages(message: memoryview, number: int) -> list[memoryview]:
    return [item for key, item in _fields(message) if key == number and not isinstance(item, int)]


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    """Yield each field of a protobuf message: its number, and an integer or its bytes."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        if key & 7 in _FIXED_SIZES:
            at += _FIXED_SIZES[key & 7]
            continue
        value, at = _varint(message, at)
        if key & 7 == _VARINT:
            yield key >> 3, value
        else:
            yield key >> 3, message[at : at + value]
            at += value


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[at : at + 10]):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, at + index + 1
    return 0, len(message)
