"""Attaching a head and metadata to an encoder's graph, and writing the model file."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from skelrec.base.arrays import Floats, Ints
from skelrec.base.files import PathLike, atomic_write
from skelrec.fitting.solver import NEAREST, SHARPNESS, Head
from skelrec.model.info import ModelInfo

_PREFIX = "skelrec.head."
_OUTPUTS = ("scores", "familiarity", "window_scores")
_REFERENCE = "skelrec.reference."

Reference = tuple[Floats, Ints]
"""Embeddings of varied motion, each with its class or -1: what `fit` tells new classes from."""


def write_model(
    path: PathLike,
    encoder: onnx.ModelProto,
    info: ModelInfo,
    head: Head | None = None,
    reference: Reference | None = None,
) -> None:
    """Write the model that `assemble_model` returns."""
    with atomic_write(path) as partial:
        partial.write_bytes(assemble_model(encoder, info, head, reference).SerializeToString())


def assemble_model(
    encoder: onnx.ModelProto,
    info: ModelInfo,
    head: Head | None = None,
    reference: Reference | None = None,
) -> onnx.ModelProto:
    """Return a graph with the output `embedding` under this head, or else under its own."""
    model = onnx.ModelProto()
    model.CopyFrom(encoder)
    graph = model.graph
    if head is not None or not info.class_names:
        _discard(graph.output, lambda port: port.name in _OUTPUTS)
        _prune(graph)
    if head is not None:
        _attach(graph, head)
    if reference is not None:
        _store_reference(graph, *reference)
    helper.set_model_props(model, info.to_metadata())
    model.producer_name = "skelrec"
    return model


def reference_of(model: onnx.ModelProto) -> Reference | None:
    """Return the reference sample that a model carries, if any."""
    stored = {
        tensor.name.removeprefix(_REFERENCE): numpy_helper.to_array(tensor)
        for tensor in model.graph.initializer
        if tensor.name.startswith(_REFERENCE)
    }
    if not stored:
        return None
    return stored["levels"] * stored["step"] + stored["mean"], stored["labels"]


def _store_reference(graph: onnx.GraphProto, embeddings: Floats, labels: Ints) -> None:
    """Keep the sample in bytes, as constants that no node reads and onnxruntime drops."""
    _discard(graph.initializer, lambda tensor: tensor.name.startswith(_REFERENCE))
    mean = embeddings.mean(axis=0)
    step = np.abs(embeddings - mean).max(axis=0).clip(min=1e-20) / 127
    levels = ((embeddings - mean) / step).round().astype(np.int8)
    for name, array in {"levels": levels, "step": step, "mean": mean, "labels": labels}.items():
        graph.initializer.append(numpy_helper.from_array(array, _REFERENCE + name))


def _prune(graph: onnx.GraphProto) -> None:
    """Remove the nodes and constants that no output needs."""
    needed = {port.name for port in graph.output}
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(_inputs_of(node), filter(None, node.output))
    _discard(graph.node, lambda node: needed.isdisjoint(filter(None, node.output)))
    for items in (graph.initializer, graph.value_info):
        _discard(items, lambda one: not (one.name in needed or one.name.startswith(_REFERENCE)))


def _inputs_of(node: onnx.NodeProto) -> Iterator[str]:
    """Yield what a node reads, also from inside its branches and loops."""
    yield from filter(None, node.input)
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _inputs_of(inner)


def _discard(items: Any, unwanted: Callable[[Any], bool]) -> None:
    for index in reversed(range(len(items))):
        if unwanted(items[index]):
            del items[index]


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
    for name, shape in zip(_OUTPUTS, shapes, strict=False):
        graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
