"""Attaching a head and metadata to an encoder's graph, and writing the model file."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper

from skelrec.base.arrays import Floats
from skelrec.base.files import PathLike, atomic_write
from skelrec.model.builder import Builder, port
from skelrec.model.head import BREVITY, SHARPNESS, Head
from skelrec.model.info import ModelInfo
from skelrec.model.reference import PREFIX, Reference, forget_classes, reference_of, store_reference

_BASE_LEAD = 0.3  # how much more familiar an added class must be where the base knows a clip too
_OUTPUTS = ("scores", "familiarity", "window_scores")


def write_model(
    path: PathLike,
    encoder: onnx.ModelProto,
    info: ModelInfo,
    head: Head | None = None,
    reference: Reference | None = None,
    merged: tuple[str, ...] = (),
) -> None:
    """Write the model that `assemble_model` returns."""
    model = assemble_model(encoder, info, head, reference, merged)
    with atomic_write(path) as partial:
        partial.write_bytes(model.SerializeToString())


def assemble_model(
    encoder: onnx.ModelProto,
    info: ModelInfo,
    head: Head | None = None,
    reference: Reference | None = None,
    merged: tuple[str, ...] = (),
) -> onnx.ModelProto:
    """Return a graph with the output `embedding` under this head, or else under its own.

    Args:
        merged: to keep both heads, the classes of the graph's own and then those of `head`.
    """
    model = onnx.ModelProto()
    model.CopyFrom(encoder)
    graph = model.graph
    if head is not None:
        _attach(graph, head, info.class_names, merged)
        _keep_examples(model, head, info.class_names, merged)
    elif not info.class_names:
        _discard(graph.output, lambda one: one.name in _OUTPUTS)
    _prune(graph)
    if reference is not None:
        store_reference(graph, reference)
    helper.set_model_props(model, info.to_metadata())
    model.producer_name = "skelrec"
    return model


def _keep_examples(
    model: onnx.ModelProto, head: Head, names: tuple[str, ...], merged: tuple[str, ...]
) -> None:
    embeddings, labels = head.examples
    if not merged:
        forget_classes(model.graph)
    else:
        labels = np.array([names.index(name) for name in merged[-len(head.ranking.bias) :]])[labels]
        if earlier := reference_of(model, "examples."):
            embeddings, labels = np.vstack([earlier[0], embeddings]), np.r_[earlier[1], labels]
    store_reference(model.graph, (embeddings, labels), "examples.")


def _prune(graph: onnx.GraphProto) -> None:
    """Remove the nodes and constants that no output needs."""
    needed = set(_outputs_of(graph))
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(_inputs_of(node), filter(None, node.output))
    _discard(graph.node, lambda node: needed.isdisjoint(filter(None, node.output)))
    for items in (graph.initializer, graph.value_info):
        _discard(items, lambda one: not (one.name in needed or one.name.startswith(PREFIX)))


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


def _head_nodes(node: Builder, head: Head) -> tuple[str, str, str, str]:
    """Add the formulas of `Head`. Return its three outputs, and the share that any class fills."""
    scores = node("Softmax", node("Gemm", "embedding", *head.ranking))
    # The whitening is folded into the weights, so only the length has to be worked out.
    mean, directions, gains = head.whitening
    centred = node("Sub", "embedding", mean)
    removed = node("MatMul", centred, directions * np.sqrt(1 - gains**2))
    squares = node("Sub", *(node("ReduceSumSquare", rows, [1]) for rows in (centred, removed)))
    length = node("Sqrt", node("Max", squares, 1e-24))
    clips, windows = (
        node("Add", node("Div", node("MatMul", centred, head.whitening.muted(w.T).T), length), b)
        for w, b in (head.clips, head.windows)
    )
    likeness = node("ReduceSum", node("Mul", scores, clips), [1], keepdims=0)
    familiarity = node("Sigmoid", node("Mul", node("Sub", likeness, 1.0), SHARPNESS))
    sizes = [len(head.ranking.bias), 1]
    window_scores, filled = node.several(2, "Split", node("Clip", windows, 0.0, 1.0), sizes, axis=1)
    duration_s = node("Unsqueeze", "duration_s", [1])
    brevity = node("Pow", node("Div", duration_s, node("Max", duration_s, head.usual_s)), BREVITY)
    window_scores = node("Mul", node("Mul", window_scores, node("Sqrt", scores)), brevity)
    return scores, familiarity, window_scores, filled


def _joined_nodes(
    node: Builder, base: list[str], added: tuple[str, ...], columns: Floats
) -> tuple[str, ...]:
    """Return the outputs over both heads' classes. Where the added head knows a clip, it wins."""
    scores, familiarity, window_scores, filled = added
    bar = node("Add", node("Mul", base[1], _BASE_LEAD), 0.5)
    wins = node("Sigmoid", node("Mul", node("Sub", familiarity, bar), 8 * SHARPNESS))
    wins = node("Unsqueeze", wins, [1])
    shares = node("Mul", base[0], node("Sub", 1.0, wins)), node("Mul", scores, wins)
    free = node("Clip", node("Sub", 1.5, node("Mul", filled, 2.0)), 0.0, 1.0)
    if len(base) == 2:  # A model of format 1 has no window scores of its own.
        base = [*base, node("Mul", base[0], node("Unsqueeze", base[1], [1]))]
    windows = node("Concat", node("Mul", base[2], free), window_scores, axis=1)
    return (
        node("MatMul", node("Concat", *shares, axis=1), columns),
        node("Max", base[1], familiarity),
        node("Min", node("MatMul", windows, columns), 1.0),
    )


def _attach(
    graph: onnx.GraphProto, head: Head, names: tuple[str, ...], merged: tuple[str, ...]
) -> None:
    # A model may be fitted again and again, so every head needs names of its own.
    prefix = f"skelrec.head{len(graph.node)}"
    node = Builder(graph, prefix)
    base = {name: f"{prefix}.{name}" for name in _OUTPUTS if name in _outputs_of(graph)}
    for one in graph.node:
        for tensors in (one.input, one.output):
            tensors[:] = [base.get(name, name) for name in tensors]
    _discard(graph.output, lambda one: one.name in _OUTPUTS)
    _discard(graph.value_info, lambda one: one.name in _OUTPUTS)
    outputs: tuple[str, ...] = _head_nodes(node, head)
    if merged:
        columns = np.equal.outer(merged, names).astype(np.float32)
        outputs = _joined_nodes(node, list(base.values()), outputs, columns)
    for name, tensor in zip(_OUTPUTS, outputs, strict=False):
        node.rename(tensor, name)
        graph.output.append(port(name, ["batch", *([] if name == "familiarity" else [len(names)])]))


def _outputs_of(graph: onnx.GraphProto) -> list[str]:
    return [one.name for one in graph.output]
