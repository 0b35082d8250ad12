"""An encoder's graph with its later layers in 8 bits."""

from functools import partial

import numpy as np
import onnx

from skelrec.base.arrays import Floats
from skelrec.model.builder import Builder
from skelrec.model.session import open_session
from skelrec_export.graph import ENCODER, AddEncoder, add_encoders, views_of
from skelrec_export.gru import GRUWeights, add_gru, fused_layer
from skelrec_export.int8.equalising import measure_gains
from skelrec_export.int8.gru import stepped_layer
from skelrec_export.int8.static import feeds, statically_quantised
from skelrec_export.int8.stgcn import plain_features
from skelrec_export.stgcn import add_stgcn
from skelrec_pretrain.encoders.embedder import Embedder

MIN_WIDTH = 64  # in a narrower network, converting to bytes and back costs more than it saves
_MARKED = f"{ENCODER}.int8"


def layer_count(exact: onnx.ModelProto, embedder: Embedder) -> int:
    """Return how many of the encoder's layers `quantised` can turn to 8 bits."""
    config = embedder.config
    if config.width < MIN_WIDTH:
        return 0
    if config.encoder == "tcn":
        return len(_time_blocks(exact))
    return config.gru_layers if config.encoder == "gru" else len(config.stgcn_widths) + 1


def quantised(
    exact: onnx.ModelProto, embedder: Embedder, joints: Floats, duration_s: Floats, first: int = 0
) -> onnx.ModelProto:
    """Return the INT8 form of an `encoder_graph`, calibrated on these resampled clips.

    The layers before `first` stay in float32.
    """
    if embedder.config.encoder == "tcn":
        model, marked = exact, _time_blocks(exact)[first:]
    else:
        model = views_of(exact)
        encoders = _encoders(Builder(model.graph, _MARKED), embedder, joints, duration_s, first)
        add_encoders(Builder(model.graph, ENCODER), embedder, encoders)
        marked = [node.name for node in model.graph.node if node.name.startswith(_MARKED)]
    model = statically_quantised(model, marked, joints, duration_s)

    # Much of the rounding error is the same for every clip, and is taken off the embedding.
    shift = _mean(exact, joints, duration_s) - _mean(model, joints, duration_s)
    add = Builder(model.graph, "shift")
    (last,) = (node for node in model.graph.node if "embedding" in node.output)
    last.output[0] = add.name("input")
    add.rename(add("Add", last.output[0], shift), "embedding")
    return model


def _encoders(
    to_int8: Builder, embedder: Embedder, joints: Floats, duration_s: Floats, first: int
) -> AddEncoder:
    """Return what adds one view's encoder, with the nodes to quantise added through `to_int8`."""

    def add_layer(add: Builder, x: str, weights: GRUWeights, frames: int, index: int) -> str:
        if index < first:
            return fused_layer(add, x, weights, frames, index)
        return stepped_layer(add, to_int8, x, weights, frames)

    if embedder.config.encoder == "gru":
        return partial(add_gru, add_layer=add_layer)
    gains = measure_gains(embedder, joints, duration_s)
    features = partial(plain_features, gains=gains, to_int8=to_int8, first=first)
    return partial(add_stgcn, add_features=features)


def _mean(model: onnx.ModelProto, joints: Floats, duration_s: Floats) -> Floats:
    session = open_session(model.SerializeToString(), "the exported graph")
    embeddings = [session.run(["embedding"], feed)[0] for feed in feeds(joints, duration_s)]
    return np.concatenate(embeddings).mean(axis=0)


def _time_blocks(traced: onnx.ModelProto) -> list[str]:
    """Return the small convolution net's inner layers, which alone are traced as `Gemm`."""
    return [node.name for node in traced.graph.node if node.op_type == "Gemm"]
