"""Gains that even out ST-GCN's channels, so that one 8-bit scale suits a whole tensor.

One channel's activations can be ten times another's. On a shared scale the quiet one gets a few
levels, and its detail is lost. A positive gain passes through a ReLU and the next layer's weights
undo it, so the float network computes the same as before.
"""

from functools import partial
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from skelrec.base.arrays import Floats
from skelrec_export.folding import Doubles, doubles
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.encoders.stgcn import STGCN, Block

_QUIETEST = 0.05  # of the loudest channel's peak; a channel below this gains no more
_BATCH_SIZE = 8


class Gains(NamedTuple):
    """What a block's channels are multiplied by, before, between and after its two layers."""

    before: Doubles
    middle: Doubles
    after: Doubles


def measure_gains(embedder: Embedder, joints: Floats, duration_s: Floats) -> dict[Block, Gains]:
    """Return the gains of every block, from the peaks that these resampled clips give."""
    peaks = _peaks(embedder, joints, duration_s)

    def evened(layers: list[nn.Module]) -> Doubles:
        # The square root goes half way to equal peaks. Going further costs the weights more
        # precision than it saves, and leaves no room for what the clips did not show.
        shares = [peaks[layer] / (peaks[layer].max() or 1) for layer in layers]
        return np.max(shares, axis=0).clip(min=_QUIETEST) ** -0.5

    gains = {}
    for encoder in embedder.encoders.values():
        before = np.ones(embedder.layout.dims)
        for stage in _stages(cast(STGCN, encoder)):
            after = evened([layer for block in stage for layer in _on_the_residual_path(block)])
            for block in stage:
                gains[block], before = Gains(before, evened([block.graph_norm]), after), after
    return gains


def _stages(encoder: STGCN) -> list[list[Block]]:
    """Group the blocks whose outputs are added to each other, and so must share their gains."""
    stages: list[list[Block]] = []
    for block in cast(list[Block], encoder.blocks):
        if not block.residual or block.residual_conv is not None:
            stages.append([])
        stages[-1].append(block)
    return stages


def _on_the_residual_path(block: Block) -> list[nn.Module]:
    return [layer for layer in (block.time_norm, block.residual_norm, block) if layer is not None]


@torch.no_grad()
def _peaks(embedder: Embedder, joints: Floats, duration_s: Floats) -> dict[nn.Module, Doubles]:
    """Return each layer's largest outputs by channel. Before a ReLU, only positive ones count."""
    peaks: dict[nn.Module, Doubles] = {}

    def record(layer: nn.Module, _: object, output: Tensor, signed: bool) -> None:
        rows = (output.abs() if signed else output).flatten(0, 2)
        peaks[layer] = np.maximum(peaks.get(layer, 0), doubles(rows.amax(dim=0)))

    hooks = [
        layer.register_forward_hook(partial(record, signed=layer is not block.graph_norm))
        for block in embedder.modules()
        if isinstance(block, Block)
        for layer in (block.graph_norm, *_on_the_residual_path(block))
    ]
    for start in range(0, len(joints), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        embedder.eval()(torch.from_numpy(joints[rows]), torch.from_numpy(duration_s[rows]))
    for hook in hooks:
        hook.remove()
    return peaks
