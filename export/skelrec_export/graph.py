"""An embedder as an ONNX graph from `joints` and `duration_s` to `embedding`."""

import onnx
import torch
from torch import Tensor, nn

from skelrec.model.builder import Builder, port
from skelrec_export.folding import doubles
from skelrec_export.gru import add_gru
from skelrec_export.stgcn import add_stgcn
from skelrec_export.tracing import BATCH, traced
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.encoders.gru import BiGRU
from skelrec_pretrain.encoders.stgcn import STGCN


def encoder_graph(embedder: Embedder) -> onnx.ModelProto:
    """Return the graph of an embedder on the CPU, for any batch size.

    Normalising and the views are traced from the torch code that training runs, and so is the
    small convolution net. The papers' encoders are rebuilt in a faster form.
    """
    embedder.eval()
    shape = (embedder.frames, embedder.people, len(embedder.layout), embedder.layout.dims)
    inputs = {"joints": torch.ones(2, *shape), "duration_s": torch.ones(2)}
    if embedder.config.encoder == "tcn":
        return traced(embedder, inputs, ["embedding"])

    views = [f"{view}_view" for view in embedder.config.views]
    model = traced(_Views(embedder), inputs, views)
    add, features = Builder(model.graph, "encoder"), []
    for view, encoder in zip(views, embedder.encoders.values(), strict=True):
        if isinstance(encoder, STGCN):
            features.append(add_stgcn(add, view, encoder, shape))
        else:
            assert isinstance(encoder, BiGRU)
            features.append(add_gru(add, view, encoder, shape))
    x = add("Concat", *features, axis=1)
    if isinstance(embedder.hidden, nn.Sequential):
        layer = embedder.hidden[0]
        assert isinstance(layer, nn.Linear)
        x = add("Relu", add("Gemm", x, doubles(layer.weight).T, doubles(layer.bias)))
    add.rename(x, "embedding")
    del model.graph.output[:]
    model.graph.output.append(port("embedding", [BATCH, embedder.embedding_size]))
    return model


class _Views(nn.Module):
    """The part of an embedder before its encoders."""

    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self.normaliser, self.views = embedder.normaliser, embedder.views
        self.names = embedder.config.views

    def forward(self, joints: Tensor, duration_s: Tensor) -> tuple[Tensor, ...]:
        x = self.normaliser(joints)
        return tuple(self.views(x, name) for name in self.names)
