"""onnxruntime's static quantiser, with the settings that are safe on any CPU.

Every scale is fixed from real clips, so a clip's result never depends on its batch.
"""

import contextlib
import logging
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from types import SimpleNamespace

import onnx

import skelrec.model.session  # noqa: F401 (It turns telemetry off, so it must come first.)
from skelrec.base.arrays import Floats
from skelrec.errors import DataError

# isort: split
from onnxruntime.quantization import QuantType, quantize_static

_BATCH_SIZE = 4
_OPERATORS = ["Add", "Conv", "Gemm", "MatMul", "Relu", "Reshape", "Transpose"]


def feeds(joints: Floats, duration_s: Floats) -> Iterator[dict[str, Floats]]:
    """Yield a graph's inputs, a few clips at a time."""
    for start in range(0, len(joints), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        yield {"joints": joints[rows], "duration_s": duration_s[rows]}


def statically_quantised(
    model: onnx.ModelProto, names: Collection[str], joints: Floats, duration_s: Floats
) -> onnx.ModelProto:
    """Return the model with the named nodes in 8 bits, calibrated on these resampled clips."""
    # The kernel for a matrix on the left, as ST-GCN's graph is, wants it unsigned and on one scale.
    unsigned = {"quant_type": QuantType.QUInt8, "reduce_range": False, "symmetric": False}
    stored = {tensor.name for tensor in model.graph.initializer}
    on_the_left = [
        node.input[0]
        for node in model.graph.node
        if node.op_type == "MatMul" and node.name in names and node.input[0] in stored
    ]
    with _quiet_scratch() as scratch:
        onnx.save(model, scratch / "float.onnx")  # given the model itself, it would strip it
        quantize_static(
            scratch / "float.onnx",
            scratch / "int8.onnx",
            SimpleNamespace(get_next=partial(next, feeds(joints, duration_s), None)),
            op_types_to_quantize=_OPERATORS,
            nodes_to_quantize=list(names),
            activation_type=QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # with 8-bit weights, a CPU without VNNI saturates
            calibration_providers=["CPUExecutionProvider"],
            extra_options={
                "OpTypesToExcludeOutputQuantization": ["Gemm"],
                "TensorQuantOverrides": {name: [dict(unsigned)] for name in on_the_left},
            },
        )
        result = onnx.load(scratch / "int8.onnx")
    del result.graph.value_info[:], result.metadata_props[:], result.opset_import[:]
    result.opset_import.extend(model.opset_import)
    return result


@contextlib.contextmanager
def _quiet_scratch() -> Iterator[Path]:
    """Yield a temporary folder. The quantiser logs to the root logger, which would then print."""
    root, handler = logging.getLogger(), logging.NullHandler()
    root.addHandler(handler)
    try:
        with TemporaryDirectory() as scratch:
            yield Path(scratch)
    except OSError as error:
        raise DataError(f"{gettempdir()}: cannot write: {error.strerror or error}") from error
    finally:
        root.removeHandler(handler)
