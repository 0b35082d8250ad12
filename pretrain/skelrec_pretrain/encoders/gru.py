"""Paper 2's encoder: batch norm, then a bidirectional GRU over the whole clip."""

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout
from skelrec_pretrain.encoders.recurrence import run_gru


def xavier_gru(inputs: int, hidden: int, layers: int, bidirectional: bool) -> nn.GRU:
    gru = nn.GRU(inputs, hidden, layers, batch_first=True, bidirectional=bidirectional)
    for parameter in gru.parameters():
        if parameter.dim() == 2:
            nn.init.xavier_uniform_(parameter)
    return gru


class BiGRU(nn.Module):
    """Reads each frame flattened in (people, joints, dims) order; `width` is both directions'."""

    def __init__(self, layout: Layout, people: int, width: int = 1024, layers: int = 3) -> None:
        super().__init__()
        inputs = people * len(layout.joint_names) * layout.dims
        self.width = self.embedding_size = width
        self.input_norm = nn.BatchNorm1d(inputs)
        self.gru = xavier_gru(inputs, width // 2, layers, bidirectional=True)

    def frames(self, x: Tensor, groups: int = 1) -> Tensor:
        """(N, T, people, joints, dims) to (N, T, width).

        Each of `groups` parts of the batch is normalised alone, and all share one GRU call.
        """
        x = x.flatten(2)
        parts = x.tensor_split(groups) if groups > 1 else [x]
        x = torch.cat([self.input_norm(part.flatten(0, 1)).view_as(part) for part in parts])
        return run_gru(self.gru, x)

    def forward(self, x: Tensor) -> Tensor:
        return self.frames(x).mean(dim=1)

    def embed(self, x: Tensor, duration_s: Tensor) -> Tensor:
        return self.forward(x)
