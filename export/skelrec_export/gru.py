"""The Bi-GRU as ONNX's own operator."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skelrec.model.builder import Builder
from skelrec_export.folding import ClipShape, Doubles, doubles, norm_as_affine
from skelrec_pretrain.encoders.gru import BiGRU


class GRUWeights(NamedTuple):
    """One layer's, for the input (w) and the state (u). Each begins (directions, 3 * size)."""

    w: Doubles
    u: Doubles
    w_bias: Doubles
    u_bias: Doubles


AddLayer = Callable[[Builder, str, GRUWeights, int, int], str]
"""Takes (frames, batch, inputs), the weights, the number of frames and the layer's index."""


def fused_layer(add: Builder, x: str, weights: GRUWeights, frames: int, index: int) -> str:
    """Map (frames, batch, inputs) to (frames, batch, both directions' states)."""
    size = weights.u.shape[2]
    x = add(
        "GRU",
        *(x, weights.w, weights.u, np.concatenate([weights.w_bias, weights.u_bias], axis=1)),
        hidden_size=size,
        direction="bidirectional",
        linear_before_reset=1,
    )
    return add("Reshape", add("Transpose", x, perm=[0, 2, 1, 3]), [frames, -1, 2 * size])


def add_gru(
    add: Builder, x: str, encoder: BiGRU, shape: ClipShape, add_layer: AddLayer = fused_layer
) -> str:
    """Map a view (batch, frames, people, joints, dims) to (batch, width)."""
    frames, gru = shape[0], encoder.gru
    gain, offset = norm_as_affine(encoder.input_norm)
    x = add("Reshape", x, [-1, frames, math.prod(shape[1:])])
    x = add("Transpose", add("Add", add("Mul", x, gain), offset), perm=[1, 0, 2])
    for index in range(gru.num_layers):
        pairs = zip(*gru.all_weights[2 * index : 2 * index + 2], strict=True)
        stacks = (np.stack([_update_gate_first(doubles(one)) for one in pair]) for pair in pairs)
        x = add_layer(add, x, GRUWeights(*stacks), frames, index)
    return add("ReduceMean", x, [0], keepdims=0)


def _update_gate_first(gates: Doubles) -> Doubles:
    reset, update, new = np.split(gates, 3)
    return np.concatenate([update, reset, new])
