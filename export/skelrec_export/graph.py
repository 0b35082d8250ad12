"""An embedder as an ONNX graph from `joints` and `duration_s` to `embedding`."""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from onnx import helper
from torch import Tensor, nn

from skelrec.model.builder import Builder, port
from skelrec_export.folding import ClipShape, doubles
from skelrec_export.gru import add_gru
from skelrec_export.stgcn import add_stgcn
from skelrec_export.tracing import BATCH, traced
from skelrec_pretrain.encoders.embedder import Embedder

ENCODER = "encoder"  # begins the name of all that follows the views

AddEncoder = Callable[[Builder, str, Any, ClipShape], str]
"""Takes the name of a view and its encoder, and returns the name of the features."""


def encoder_graph(embedder: Embedder) -> onnx.ModelProto:
    """Return the graph of an embedder on the CPU, for any batch size.

    Normalising and the views are traced from the torch code that training runs, and so is the
    small convolution net. The papers' encoders are rebuilt in a faster form.
    """
    embedder.eval()
    inputs = {"joints": torch.ones(2, *_clip_shape(embedder)), "duration_s": torch.ones(2)}
    if embedder.config.encoder == "tcn":
        return traced(embedder, inputs, ["embedding"])
    model = traced(_Views(embedder), inputs, [f"{view}_view" for view in embedder.config.views])
    add_encoder: AddEncoder = add_gru if embedder.config.encoder == "gru" else add_stgcn
    add_encoders(Builder(model.graph, ENCODER), embedder, add_encoder)
    return model


def add_encoders(add: Builder, embedder: Embedder, add_encoder: AddEncoder) -> None:
    """Complete a graph that computes the views, making `embedding` its output."""
    features = [
        add_encoder(add, f"{view}_view", encoder, _clip_shape(embedder))
        for view, encoder in embedder.encoders.items()
    ]
    x = add("Concat", *features, axis=1)
    if isinstance(embedder.hidden, nn.Sequential):
        layer = embedder.hidden[0]
        assert isinstance(layer, nn.Linear)
        x = add("Relu", add("Gemm", x, doubles(layer.weight).T, doubles(layer.bias)))
    add.rename(x, "embedding")
    del add.graph.output[:]
    add.graph.output.append(port("embedding", [BATCH, embedder.embedding_size]))


def views_of(model: onnx.ModelProto) -> onnx.ModelProto:
    """Return a graph without what `add_encoders` added, which saves tracing the views again."""
    graph = model.graph
    nodes = [node for node in graph.node if not node.name.startswith(ENCODER)]
    constants = [tensor for tensor in graph.initializer if not tensor.name.startswith(ENCODER)]
    views = helper.make_graph(nodes, graph.name, graph.input, [], constants)
    return helper.make_model(views, opset_imports=model.opset_import, ir_version=model.ir_version)


def _clip_shape(embedder: Embedder) -> ClipShape:
    return embedder.frames, embedder.people, len(embedder.layout), embedder.layout.dims


class _Views(nn.Module):
    """The part of an embedder before its encoders."""

    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self.normaliser, self.views = embedder.normaliser, embedder.views
        self.names = embedder.config.views

    def forward(self, joints: Tensor, duration_s: Tensor) -> tuple[Tensor, ...]:
        x = self.normaliser(joints)
        return tuple(self.views(x, name) for name in self.names)
