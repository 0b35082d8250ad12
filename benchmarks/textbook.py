"""The papers' encoders written the plain way: the baselines of every benchmark.

Both take normalised (batch, frames, people, joints, dims) clips and compute every body slot.
Their parameters have the same names and shapes as skelrec's, so `load_state_dict` carries
weights across.
"""

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout
from skelrec_pretrain.encoders.graph import adjacency


class TextbookBlock(nn.Module):
    def __init__(
        self, joints: int, inputs: int, outputs: int, stride: int, dropout: float, first: bool
    ) -> None:
        super().__init__()
        self.first = first
        self.projects = not first and inputs != outputs
        self.edge_weights = nn.Parameter(torch.ones(3, joints, joints))
        self.graph_conv = nn.Conv2d(inputs, 3 * outputs, 1)
        self.graph_norm = nn.BatchNorm2d(outputs)
        self.time_conv = nn.Conv2d(outputs, outputs, (9, 1), (stride, 1), (4, 0))
        self.time_norm = nn.BatchNorm2d(outputs)
        self.dropout = nn.Dropout(0 if first else dropout, inplace=True)
        if self.projects:
            self.residual_conv = nn.Conv2d(inputs, outputs, 1, (stride, 1))
            self.residual_norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        """x: (bodies, channels, frames, joints)."""
        y = self.graph_conv(x).unflatten(1, (3, -1))
        y = torch.einsum("nkctv,kvw->nctw", y, graph * self.edge_weights).contiguous()
        y = self.dropout(self.time_norm(self.time_conv(self.graph_norm(y).relu_())))
        if not self.first:
            y = y + (self.residual_norm(self.residual_conv(x)) if self.projects else x)
        return torch.relu_(y)


class TextbookSTGCN(nn.Module):
    graph: Tensor

    def __init__(self, layout: Layout, dropout: float = 0.5) -> None:
        super().__init__()
        joints = len(layout.joint_names)
        widths = (layout.dims, 16, 16, 16, 16, 32, 32, 32, 64, 64, 256)
        self.register_buffer("graph", adjacency(layout), persistent=False)
        self.input_norm = nn.BatchNorm1d(joints * layout.dims)
        self.blocks = nn.ModuleList(
            TextbookBlock(joints, widths[i], widths[i + 1], 1 + (i in (4, 7)), dropout, i == 0)
            for i in range(10)
        )

    def forward(self, x: Tensor) -> Tensor:
        """Return (batch, 256)."""
        _, frames, people, joints, dims = x.shape
        x = self.input_norm(x.permute(0, 2, 3, 4, 1).reshape(-1, joints * dims, frames))
        x = x.view(-1, joints, dims, frames).permute(0, 2, 3, 1).contiguous()
        for block in self.blocks:
            x = block(x, self.graph)
        return x.mean(dim=(2, 3)).unflatten(0, (-1, people)).mean(dim=1)


class TextbookBiGRU(nn.Module):
    def __init__(self, layout: Layout, people: int = 2, width: int = 1024, layers: int = 3) -> None:
        super().__init__()
        inputs = people * len(layout.joint_names) * layout.dims
        self.input_norm = nn.BatchNorm1d(inputs)
        self.gru = nn.GRU(inputs, width // 2, layers, batch_first=True, bidirectional=True)

    def frames(self, x: Tensor) -> Tensor:
        """Return (batch, frames, width)."""
        x = self.input_norm(x.flatten(2).transpose(1, 2)).transpose(1, 2)
        features: Tensor = self.gru(x)[0]
        return features

    def forward(self, x: Tensor) -> Tensor:
        return self.frames(x).mean(dim=1)
