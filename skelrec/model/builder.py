"""Adding nodes to an ONNX graph by hand."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Operand = str | float | Sequence[int] | NDArray[Any]
"""The name of a tensor in the graph, or a constant."""


class Builder:
    """Appends to a graph; every name that it makes begins with `prefix`."""

    def __init__(self, graph: onnx.GraphProto, prefix: str) -> None:
        self.graph, self._prefix, self._count = graph, prefix, 0

    def __call__(self, kind: str, *inputs: Operand, **attributes: Any) -> str:
        """Add a node with one output, and return that output's name."""
        return self.several(1, kind, *inputs, **attributes)[0]

    def several(self, outputs: int, kind: str, *inputs: Operand, **attributes: Any) -> list[str]:
        names = [self.name(kind) for _ in range(outputs)]
        sources = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        self.graph.node.append(helper.make_node(kind, sources, names, names[0], **attributes))
        return names

    def split(self, x: str, parts: int, axis: int) -> list[str]:
        return self.several(parts, "Split", x, axis=axis, num_outputs=parts)

    def rename(self, x: str, name: str) -> None:
        self.graph.node.append(helper.make_node("Identity", [x], [name], self.name("Identity")))

    def constant(self, value: Operand) -> str:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32)
        self.graph.initializer.append(numpy_helper.from_array(array, self.name("constant")))
        return self.graph.initializer[-1].name

    def name(self, kind: str) -> str:
        self._count += 1
        return f"{self._prefix}.{kind}{self._count}"


def port(name: str, shape: Sequence[int | str] | None = None) -> onnx.ValueInfoProto:
    """Describe a float32 input or output of a graph."""
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
