"""An embedder as an ONNX graph from `joints` and `duration_s` to `embedding`."""

import onnx
import torch

from skelrec_export.tracing import traced
from skelrec_pretrain.embedder import Embedder


def encoder_graph(embedder: Embedder) -> onnx.ModelProto:
    """Return the graph of an embedder on the CPU, for any batch size."""
    layout = embedder.layout
    joints = torch.ones(2, embedder.frames, embedder.people, len(layout), layout.dims)
    return traced(embedder, {"joints": joints, "duration_s": torch.ones(2)}, "embedding")
