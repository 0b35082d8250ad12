"""Torch's ONNX exporter, made quiet, with a free batch size and no trace of the machine."""

import contextlib
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import onnx
import onnx_ir as ir
import torch
from onnx_ir.passes import common as passes
from onnxscript import optimizer
from torch import Tensor, nn

BATCH = "batch"
OPSET = 20


def traced(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> onnx.ModelProto:
    """Return the module's graph. The example batch must not be 1, which torch would make fixed."""
    batch = torch.export.Dim(BATCH)
    with _quiet():
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[{0: batch} for _ in inputs],
            opset_version=OPSET,
            external_data=False,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    _simplify(program.model)
    model = program.model_proto
    graph = model.graph
    del graph.value_info[:]
    # These fields hold stack traces, with the paths of the machine that exported.
    items: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for item in items:
        item.ClearField("metadata_props")
        item.ClearField("doc_string")
    return model


def _simplify(model: ir.Model) -> None:
    """Fold constants, without the exporter's rewrite rules.

    One of those takes `x + 1e-12` for `x`, and a frame with no joint in it then gives NaN.
    """
    optimizer.inline(model)
    optimizer.fold_constants(model, onnx_shape_inference=True)
    for node in model.graph:
        if node.op_type == "Reshape":
            _fix_shape(node)
    ir.passes.Sequential(
        passes.RemoveUnusedNodesPass(),
        passes.RemoveUnusedOpsetsPass(),
        passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0),
        passes.DeduplicateInitializersPass(),
        passes.CommonSubexpressionEliminationPass(),
        passes.NameFixPass(),
    )(model)


def _fix_shape(reshape: ir.Node) -> None:
    """Give a Reshape a constant shape, in place of the nodes that compute one from the batch."""
    shape = reshape.outputs[0].shape
    sizes = [size if isinstance(size, int) else -1 for size in shape or ()]
    if sizes.count(-1) == 1:
        constant = ir.node("Constant", [], {"value": ir.tensor(sizes, ir.DataType.INT64)})
        reshape.prepend(constant)
        reshape.replace_input_with(1, constant.outputs[0])
        reshape.attributes.pop("allowzero", None)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
