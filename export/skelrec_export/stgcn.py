"""ST-GCN for inference: batch norms and edge weights folded, and no empty body computed.

Activations are (frames * bodies * joints, channels). In that order the graph, the 1 x 1
convolutions and the transforms over time are all matrix products, with nothing to transpose.
"""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from onnx import TensorProto
from torch import nn

from skelrec.model.builder import Builder
from skelrec_export.folding import ClipShape, Doubles, doubles, norm_as_affine
from skelrec_export.time_conv import time_conv
from skelrec_pretrain.encoders.graph import PARTITIONS
from skelrec_pretrain.encoders.stgcn import STGCN, Block

AddFeatures = Callable[[Builder, str, STGCN, ClipShape], str]
"""Maps (frames, bodies, joints * dims) to (bodies, width)."""


def add_stgcn(
    add: Builder, x: str, encoder: STGCN, shape: ClipShape, add_features: AddFeatures | None = None
) -> str:
    """Map a view (batch, frames, people, joints, dims) to (batch, width)."""
    add_features = add_features or _features
    frames, people, joints, dims = shape
    x = add("Reshape", x, [-1, frames, people, joints * dims])
    bodies = add("Reshape", add("Transpose", x, perm=[1, 0, 2, 3]), [frames, -1, joints * dims])
    if people == 1:
        return add_features(add, bodies, encoder, shape)

    # The first person always counts as present, so that no tensor is ever empty.
    mass = add("Reshape", add("ReduceL1", bodies, [0, 2], keepdims=0), [-1, people])
    present = add("Reshape", add("Greater", add("Add", mass, np.eye(people)[0]), 0.0), [-1])
    filled = add("Reshape", add("NonZero", present), [-1])
    features = add_features(add, add("Gather", bodies, filled, axis=1), encoder, shape)
    with torch.no_grad():
        empty = doubles(encoder(torch.zeros(1, frames, 1, joints, dims)))
    flags = add("Cast", present, to=TensorProto.INT64)
    rows = add("Mul", add("CumSum", flags, 0), flags)
    slots = add("Gather", add("Concat", empty, features, axis=0), rows)
    return add("ReduceMean", add("Reshape", slots, [-1, people, encoder.width]), [1], keepdims=0)


def _features(add: Builder, bodies: str, encoder: STGCN, shape: ClipShape) -> str:
    frames, _, joints, dims = shape
    gain, offset = norm_as_affine(encoder.input_norm)
    x = add("Reshape", add("Add", add("Mul", bodies, gain), offset), [-1, dims])
    for block in cast(list[Block], encoder.blocks):
        y = _graph_conv(add, x, block, doubles(encoder.adjacency))
        weight, bias = folded_conv(block.time_conv, block.time_norm)
        y = time_conv(add, y, weight, frames, block.stride)
        if block.residual_conv is not None and block.residual_norm is not None:
            if block.stride > 1:
                kept = np.arange(0, frames, block.stride)
                x = add("Gather", add("Reshape", x, [frames, -1]), kept)
                x = add("Reshape", x, [-1, block.residual_conv.in_channels])
            weight, residual_bias = folded_conv(block.residual_conv, block.residual_norm)
            x, bias = add("MatMul", x, weight[0]), bias + residual_bias
        y = add("Add", y, x) if block.residual else y
        x = _biased_relu(add, y, np.tile(bias, (joints, 1)))
        frames = -(-frames // block.stride)
    x = add("MatMul", np.full((1, frames), 1 / frames), add("Reshape", x, [frames, -1]))
    return add("ReduceMean", add("Reshape", x, [-1, joints, encoder.width]), [1], keepdims=0)


def _graph_conv(add: Builder, x: str, block: Block, adjacency: Doubles) -> str:
    spread, weight, bias = folded_graph_conv(block, adjacency)
    joints, inputs = len(bias), weight.shape[1]
    x = add("MatMul", spread, add("Reshape", x, [-1, joints, inputs]))
    x = add("Reshape", x, [-1, PARTITIONS * inputs])
    return _biased_relu(add, add("MatMul", x, weight.reshape(PARTITIONS * inputs, -1)), bias)


def _biased_relu(add: Builder, x: str, bias: Doubles) -> str:
    """Add (joints, channels) a whole body at a time: a row of 16 channels is too short."""
    x = add("Add", add("Reshape", x, [-1, bias.size]), bias.ravel())
    return add("Reshape", add("Relu", x), [-1, bias.shape[1]])


def folded_graph_conv(block: Block, adjacency: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """Fold norm(Σ_k A_kᵀ (x W_k + b_k)), to take the graph first, while the tensor is narrow.

    Returns:
        The graph (joints * partitions, joints), in which a joint's partitions lie side by side;
        the weight (partitions, in, out); and the bias (joints, out).
    """
    joints, inputs = adjacency.shape[1], block.graph_conv.in_channels
    edges = adjacency * doubles(block.edge_weights)
    gain, offset = norm_as_affine(block.graph_norm)
    weight = doubles(block.graph_conv.weight).reshape(PARTITIONS, -1, inputs).transpose(0, 2, 1)
    bias = edges.sum(axis=1).T @ doubles(block.graph_conv.bias).reshape(PARTITIONS, -1)
    return edges.transpose(2, 0, 1).reshape(-1, joints), weight * gain, bias * gain + offset


def folded_conv(conv: nn.Conv2d, norm: nn.BatchNorm1d) -> tuple[Doubles, Doubles]:
    """Return the weight (taps, in, out) and the bias of a convolution followed by a batch norm."""
    gain, offset = norm_as_affine(norm)
    weight = doubles(conv.weight)[..., 0].transpose(2, 1, 0)
    return weight * gain, doubles(conv.bias) * gain + offset
