"""How large a run's networks are, and how much arithmetic one clip takes."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from skelrec_pretrain.encoders.embedder import Embedder


@dataclass(frozen=True)
class Cost:
    encoder_parameters: int
    trained_parameters: int  # with the heads and the decoder, without the key networks
    flops: int  # to embed one clip with every body slot filled; a multiply-add counts as two


def measure_cost(embedder: Embedder, objective: nn.Module) -> Cost:
    layout = embedder.layout
    clip = torch.ones(1, embedder.frames, embedder.people, len(layout), layout.dims)
    counter = FlopCounterMode(display=False, custom_mapping={torch.ops.aten.addmm_: _addmm_flops})
    with counter, torch.no_grad():
        embedder.eval().embed_normalised(clip, torch.ones(1))
    return Cost(_learned(embedder), _learned(objective), counter.get_total_flops())


def _learned(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters() if parameter.requires_grad)


def _addmm_flops(total: torch.Size, left: torch.Size, right: torch.Size, **_: Any) -> int:
    return 2 * left.numel() * right[1]
