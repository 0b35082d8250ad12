"""Turning a graph's large matrix products into 8-bit ones, in standard ONNX operators.

Every scale is fixed here, from real clips, so a clip's result never depends on its batch.
"""

from dataclasses import dataclass

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from skelrec.base.arrays import Floats
from skelrec.base.parallel import Progress, silent
from skelrec.model.builder import Builder
from skelrec_export.calibration import Activity, rounded_weight, watched
from skelrec_export.gru import with_gru_steps

MIN_SIDE = 64  # with fewer rows or columns, converting to bytes and back costs more than it saves


@dataclass(frozen=True, eq=False)
class _Product:
    """A product's weight, and the tensor of the outer graph that shows its input."""

    weight: Floats
    source: str


def quantised(
    encoder: onnx.ModelProto, joints: Floats, duration_s: Floats, progress: Progress = silent
) -> onnx.ModelProto:
    """Return the INT8 form of an `encoder_graph`, calibrated on these resampled clips.

    An encoder with no layer large enough to gain is returned as it is.
    """
    model = with_gru_steps(encoder)
    products = _large_products(model, joints[:1], duration_s[:1])
    if not products:
        return encoder
    activities: dict[str, Activity] = {}
    for tensors in watched(model, (item.source for item in products.values()), joints, duration_s):
        for name, values in tensors.items():
            seen = Activity.of(values)
            activities[name] = activities[name].joined(seen) if name in activities else seen

    done = 0
    for graph in (*(body for _, body in _scans(model.graph)), model.graph):
        rewritten = onnx.GraphProto(initializer=graph.initializer)
        add = Builder(rewritten, f"{graph.name}.int8")
        inputs: dict[str, _Bytes] = {}
        for node in graph.node:
            if product := products.get(node.output[0]):
                if (x := node.input[0]) not in inputs:
                    inputs[x] = _Bytes(add, x, activities[product.source], x != product.source)
                add.rename(inputs[x].times(product.weight), node.output[0])
                progress(done := done + 1, len(products), "quantising")
            else:
                rewritten.node.append(node)
        _fill_with_needed(graph, rewritten)
    _shift(model, _mean(encoder, joints, duration_s) - _mean(model, joints, duration_s))
    return model


class _Bytes:
    """A tensor as bytes, converted once for all the products that read it."""

    def __init__(self, add: Builder, x: str, activity: Activity, in_step: bool) -> None:
        self.in_step, self.gains = in_step, np.ones_like(activity.high)
        if not in_step:  # in a GRU's step, evening would cost more time than it is worth
            self.gains, activity = activity.evened()
            x = add("Mul", x, self.gains)
        self.add, self.activity = add, activity
        self.step, zero = activity.grid()
        self.zero = add.constant(np.array(zero, np.uint8))
        self.levels = add("QuantizeLinear", x, self.step, self.zero)

    def times(self, weight: Floats) -> str:
        whole, steps = rounded_weight(weight / self.gains[:, None], self.activity)
        if not self.in_step:  # onnxruntime fuses these, which pays for all but a single row
            x = self.add("DequantizeLinear", self.levels, self.step, self.zero)
            zeros = np.zeros(len(steps), np.int8)
            return self.add("MatMul", x, self.add("DequantizeLinear", whole, steps, zeros, axis=1))
        sums = self.add("MatMulInteger", self.levels, whole, self.zero)
        return self.add("Mul", self.add("Cast", sums, to=TensorProto.FLOAT), self.step * steps)


def _mean(model: onnx.ModelProto, joints: Floats, duration_s: Floats) -> Floats:
    batches = watched(model, ["embedding"], joints, duration_s)
    return np.concatenate([batch["embedding"] for batch in batches]).mean(axis=0)


def _shift(model: onnx.ModelProto, offset: Floats) -> None:
    """Add to the embedding; the part of the rounding error that all clips share goes this way."""
    add = Builder(model.graph, "shift")
    (last,) = (node for node in model.graph.node if "embedding" in node.output)
    last.output[0] = add.name("input")
    add.rename(add("Add", last.output[0], offset), "embedding")


def _large_products(
    model: onnx.ModelProto, joints: Floats, duration_s: Floats
) -> dict[str, _Product]:
    """Return the products worth quantising, by the name of their result."""
    graph = model.graph
    constants = {tensor.name for tensor in graph.initializer}
    for node in graph.node:
        if constants.issuperset(node.input):
            constants.update(node.output)
    operands = {
        result: (x, weight)
        for result, (x, weight) in _operands(graph).items()
        if x not in constants and weight in constants
    }
    found = {}
    for weights in watched(model, (weight for _, weight in operands.values()), joints, duration_s):
        found = {result: _Product(weights[weight], x) for result, (x, weight) in operands.items()}
    for scan, body in _scans(graph):
        weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in body.initializer}
        for result, (_, weight) in _operands(body).items():
            found[result] = _Product(weights[weight], scan.output[1])  # each reads the state
    layers = {result: product for result, product in found.items() if _is_layer(product.weight)}
    # The first layer stays in float: it may read positions, which have no bound.
    first = next((product.source for product in layers.values()), None)
    return {
        result: product
        for result, product in layers.items()
        if product.source != first and len(product.weight) >= MIN_SIDE
    }


def _is_layer(weight: Floats) -> bool:
    """Whether these are learned weights with many outputs; geometry's matrices are sparse."""
    return weight.ndim == 2 and weight.shape[1] >= MIN_SIDE and bool((weight != 0).mean() > 0.9)


def _operands(graph: onnx.GraphProto) -> dict[str, list[str]]:
    return {node.output[0]: list(node.input) for node in graph.node if node.op_type == "MatMul"}


def _scans(graph: onnx.GraphProto) -> list[tuple[onnx.NodeProto, onnx.GraphProto]]:
    return [
        (node, attribute.g)
        for node in graph.node
        for attribute in node.attribute
        if node.op_type == "Scan" and attribute.name == "body"
    ]


def _fill_with_needed(graph: onnx.GraphProto, source: onnx.GraphProto) -> None:
    """Give the graph those of the source's nodes and constants that its outputs depend on."""
    needed, nodes = {port.name for port in graph.output}, []
    for node in reversed(source.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    del graph.node[:], graph.initializer[:]
    graph.node.extend(reversed(nodes))
    graph.initializer.extend(tensor for tensor in source.initializer if tensor.name in needed)
