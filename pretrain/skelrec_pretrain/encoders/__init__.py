"""Encoders of normalised (batch, frames, people, joints, dims) clips.

Each has `frames(x)`, a feature per time step; `forward(x)`, their mean, of size `width`; and
`embed(x, duration_s)`, of size `embedding_size`, which probes and exported models use.
"""

import torch
from torch import Tensor

from skelrec.layouts import Layout
from skelrec_pretrain.config import Config
from skelrec_pretrain.encoders.gru import BiGRU
from skelrec_pretrain.encoders.stgcn import STGCN
from skelrec_pretrain.encoders.tcn import TemporalConvNet

Encoder = STGCN | BiGRU | TemporalConvNet


def build_encoder(config: Config, layout: Layout, people: int) -> Encoder:
    if config.encoder == "stgcn":
        widths = (*config.stgcn_widths, config.width)
        return STGCN(layout, widths, config.stgcn_kernel, config.stgcn_dropout)
    if config.encoder == "gru":
        return BiGRU(layout, people, config.width, config.gru_layers)
    return TemporalConvNet(layout, people, config.width)


def frames_in_groups(encoder: Encoder, x: Tensor, groups: int) -> Tensor:
    """`encoder.frames(x)`, with batch statistics taken in each of `groups` parts of the batch."""
    if isinstance(encoder, BiGRU):
        return encoder.frames(x, groups)
    return torch.cat([encoder.frames(part) for part in x.tensor_split(groups)])
