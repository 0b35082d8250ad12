"""Attaching a head and metadata to an encoder's graph, and writing the model file."""

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from skelrec.base.files import PathLike, atomic_write
from skelrec.fitting.solver import NEAREST, SHARPNESS, Head
from skelrec.model.info import ModelInfo

_PREFIX = "skelrec.head."
_OUTPUTS = ("scores", "familiarity")


def write_model(
    path: PathLike, encoder: onnx.ModelProto, info: ModelInfo, head: Head | None = None
) -> None:
    """Write the model that `assemble_model` returns."""
    with atomic_write(path) as partial:
        partial.write_bytes(assemble_model(encoder, info, head).SerializeToString())


def assemble_model(
    encoder: onnx.ModelProto, info: ModelInfo, head: Head | None = None
) -> onnx.ModelProto:
    """Return a graph with the output `embedding` under this head, in place of any that it had."""
    model = onnx.ModelProto()
    model.CopyFrom(encoder)
    graph = model.graph
    for items in (graph.node, graph.initializer, graph.output):
        for index in reversed(range(len(items))):
            if items[index].name.startswith(_PREFIX) or items[index].name in _OUTPUTS:
                del items[index]
    if head is not None:
        _attach(graph, head)
    helper.set_model_props(model, info.to_metadata())
    model.producer_name = "skelrec"
    return model


def _attach(graph: onnx.GraphProto, head: Head) -> None:
    def constant(value: ArrayLike, dtype: type = np.float32) -> str:
        name = f"{_PREFIX}constant{len(graph.initializer)}"
        graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def node(kind: str, *inputs: str, output: str = "", **attributes: int) -> str:
        name = f"{_PREFIX}{kind}{len(graph.node)}"
        graph.node.append(helper.make_node(kind, inputs, [output or name], name, None, None, None))
        graph.node[-1].attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        return output or name

    logits = node("Gemm", "embedding", constant(head.weight), constant(head.bias))
    node("Softmax", logits, output="scores")

    known, last_axis = head.known, constant([1], np.int64)
    point = node("Sub", "embedding", constant(known.origin))
    along = node("MatMul", point, constant(known.directions))
    if known.damping is None:
        point = along
    else:
        point = node("Sub", point, node("MatMul", along, constant(known.damping)))
    products = node("MatMul", point, constant(known.centres.T))
    length = node("Add", node("ReduceL2", point, last_axis), constant(1e-12))
    distances = node("Sub", constant(1), node("Div", products, length))
    ratios = node("Div", constant(head.limits), node("Max", distances, constant(NEAREST)))
    margin = node("Log", node("ReduceMax", ratios, last_axis, keepdims=0))
    node("Sigmoid", node("Mul", margin, constant(SHARPNESS)), output="familiarity")

    shapes: list[list[str | int]] = [["batch", len(head.bias)], ["batch"]]
    for name, shape in zip(_OUTPUTS, shapes, strict=True):
        graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
