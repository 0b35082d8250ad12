"""Samples of embeddings that a model carries for `fit`, as constants that no node reads.

The *reference* is varied motion, which new classes are told apart from. The *examples* are of the
classes that `fit` taught, so that classes added later do not take them over.
"""

from typing import Literal

import numpy as np
import onnx
from onnx import numpy_helper

from skelrec.base.arrays import Floats, Ints

PREFIX = "skelrec.reference."

Reference = tuple[Floats, Ints]
"""Embeddings, each with the index of its class or -1."""
Kind = Literal["", "examples."]


def reference_of(model: onnx.ModelProto, kind: Kind = "") -> Reference | None:
    """Return the reference that a model carries, or its examples, if it has any."""
    stored = _tensors(model.graph, kind)
    if not stored:
        return None
    levels, step, mean, labels = map(numpy_helper.to_array, stored)
    return levels * step + mean, labels


def store_reference(graph: onnx.GraphProto, sample: Reference, kind: Kind = "") -> None:
    """Keep a sample with one byte a value, in the place of any earlier one."""
    for tensor in _tensors(graph, kind):
        graph.initializer.remove(tensor)
    embeddings, labels = sample
    mean = embeddings.mean(axis=0)
    step = np.abs(embeddings - mean).max(axis=0).clip(min=1e-20) / 127
    levels = ((embeddings - mean) / step).round().astype(np.int8)
    for name, array in zip(_names(kind), (levels, step, mean, labels), strict=True):
        graph.initializer.append(numpy_helper.from_array(array, name))


def forget_classes(graph: onnx.GraphProto) -> None:
    """Take the labels off the reference, for a graph whose classes are replaced."""
    for labels in _tensors(graph, "")[-1:]:
        labels.CopyFrom(numpy_helper.from_array(np.full(labels.dims[0], -1), labels.name))


def _names(kind: Kind) -> list[str]:
    return [PREFIX + kind + part for part in ("levels", "step", "mean", "labels")]


def _tensors(graph: onnx.GraphProto, kind: Kind) -> list[onnx.TensorProto]:
    by_name = {tensor.name: tensor for tensor in graph.initializer}
    names = _names(kind)
    return [by_name[name] for name in names] if by_name.keys() >= set(names) else []
