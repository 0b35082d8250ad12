"""ST-GCN in the form that suits 8-bit kernels: plain convolutions on channels-last data.

Activations are (bodies, joints, frames * channels). In that order the graph is one matrix product
a body. The transposes round each convolution cancel when onnxruntime loads the model.
"""

from collections.abc import Mapping
from typing import cast

import numpy as np
from torch import nn

from skelrec.model.builder import Builder
from skelrec_export.folding import ClipShape, Doubles, doubles, norm_as_affine
from skelrec_export.int8.equalising import Gains
from skelrec_export.stgcn import folded_conv, folded_graph_conv
from skelrec_pretrain.encoders.stgcn import STGCN, Block

_NARROW = 16  # so few outputs leave the 8-bit kernel half idle, so two frames share a row


def plain_features(
    add: Builder,
    bodies: str,
    encoder: STGCN,
    shape: ClipShape,
    *,
    gains: Mapping[Block, Gains],
    to_int8: Builder,
    first: int,
) -> str:
    """Map (frames, bodies, joints * dims) to (bodies, width).

    The blocks from `first` on are added through `to_int8`, which marks them for quantising.
    """
    frames, _, joints, dims = shape
    gain, offset = norm_as_affine(encoder.input_norm)
    x = add("Reshape", add("Add", add("Mul", bodies, gain), offset), [frames, -1, joints, dims])
    x = add("Reshape", add("Transpose", x, perm=[1, 2, 0, 3]), [-1, joints, frames * dims])
    blocks, adjacency = cast(list[Block], encoder.blocks), doubles(encoder.adjacency)
    for index, block in enumerate(blocks):
        builder = add if index < first else to_int8
        # The first layer stays in float: it is small, and rounding positions does most harm.
        y = _graph_conv(builder if index else add, x, block, gains[block], adjacency, frames)
        x = _time_conv(builder, y, x, block, gains[block], frames)
        frames = -(-frames // block.stride)
    places = joints * frames
    x = to_int8("Reshape", x, [-1, places, encoder.width])
    mean = add("MatMul", np.full((1, places), 1 / places), x)  # faster than ReduceMean
    return add("Div", add("Reshape", mean, [-1, encoder.width]), gains[blocks[-1]].after)


def _graph_conv(
    add: Builder, x: str, block: Block, gains: Gains, adjacency: Doubles, frames: int
) -> str:
    spread, weight, bias = folded_graph_conv(block, adjacency)
    weight, bias = weight * gains.middle / gains.before[:, None], bias * gains.middle
    # Each joint has its own bias. The convolution adds the largest, so that what is negative after
    # it stays so, and needs none of the 256 levels.
    shared = bias.max(axis=0)
    x = _conv(add, add("MatMul", spread, x), weight[:, None], shared, len(bias), frames, relu=True)
    return add("Relu", add("Add", x, np.tile(bias - shared, frames)))


def _time_conv(add: Builder, y: str, x: str, block: Block, gains: Gains, frames: int) -> str:
    """Return the block's output, from its graph convolution's and its own input."""
    joints, last = block.edge_weights.shape[1], not block.residual

    def convolved(x: str, conv: nn.Conv2d, norm: nn.BatchNorm1d, gain: Doubles) -> str:
        weight, bias = folded_conv(conv, norm)
        weight, bias = weight * gains.after / gain[:, None], bias * gains.after
        return _conv(add, x, weight[None], bias, joints, frames, block.stride, relu=last)

    y = convolved(y, block.time_conv, block.time_norm, gains.middle)
    if block.residual_conv is not None and block.residual_norm is not None:
        x = convolved(x, block.residual_conv, block.residual_norm, gains.before)
    return y if last else add("Relu", add("Add", x, y))


def _conv(
    add: Builder,
    x: str,
    weight: Doubles,
    bias: Doubles,
    joints: int,
    frames: int,
    stride: int = 1,
    *,
    relu: bool,
) -> str:
    """Map (bodies, joints * rows, frames * inputs) to (bodies, joints, kept frames * outputs).

    Args:
        weight: (rows, taps, inputs, outputs), centred on the frame.
    """
    if len(bias) <= _NARROW and stride == 1 and frames % 2 == 0:
        weight, bias, frames = _on_frame_pairs(weight), np.tile(bias, 2), frames // 2
    rows, taps, inputs, outputs = weight.shape
    x = add("Transpose", add("Reshape", x, [-1, joints * rows, frames, inputs]), perm=[0, 3, 1, 2])
    kernel = weight.transpose(3, 2, 0, 1)
    x = add("Conv", x, kernel, bias, strides=[rows, stride], pads=[0, taps // 2] * 2)
    x = add("Transpose", add("Relu", x) if relu else x, perm=[0, 2, 3, 1])
    return add("Reshape", x, [-1, joints, -(-frames // stride) * outputs])


def _on_frame_pairs(weight: Doubles) -> Doubles:
    """Return the same convolution for data that has two frames' channels side by side."""
    rows, taps, inputs, outputs = weight.shape
    reach = (taps // 2 + 1) // 2
    paired = np.zeros((rows, 2 * (2 * reach + 1), inputs, 2, outputs))
    for frame in (0, 1):
        start = 2 * reach + frame - taps // 2
        paired[:, start : start + taps, :, frame] = weight
    return paired.reshape(rows, -1, 2 * inputs, 2 * outputs)
