"""Paper 1's encoder, ST-GCN, arranged for speed.

Activations are (joints, bodies, frames, channels), so the graph is one matrix product and the
time convolution is channels-last. The parameters are those of the textbook network.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from skelrec.layouts import Layout
from skelrec_pretrain.encoders.body_norm import BodyNorm
from skelrec_pretrain.encoders.graph import PARTITIONS, adjacency

PAPER_WIDTHS = (16, 16, 16, 16, 32, 32, 32, 64, 64, 256)


class STGCN(nn.Module):
    """Time is halved wherever the width changes, except in the last block."""

    adjacency: Tensor

    def __init__(
        self,
        layout: Layout,
        widths: Sequence[int] = PAPER_WIDTHS,
        kernel: int = 9,
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        joints = len(layout.joint_names)
        self.width = self.embedding_size = widths[-1]
        self.register_buffer("adjacency", adjacency(layout), persistent=False)
        self.input_norm = nn.BatchNorm1d(joints * layout.dims)
        self.blocks = nn.ModuleList(
            [Block(joints, layout.dims, widths[0], kernel, stride=1, dropout=0, residual=False)]
        )
        for index in range(1, len(widths)):
            inputs, outputs = widths[index - 1 : index + 1]
            stride = 2 if inputs != outputs and index < len(widths) - 1 else 1
            self.blocks.append(Block(joints, inputs, outputs, kernel, stride, dropout))
        for module in self.modules():
            if isinstance(module, nn.Conv2d | nn.BatchNorm1d):
                assert module.bias is not None
                nn.init.normal_(module.weight, 0 if isinstance(module, nn.Conv2d) else 1, 0.02)
                nn.init.zeros_(module.bias)

    def frames(self, x: Tensor) -> Tensor:
        """(N, T, people, joints, dims) to (N, T', width): the mean over joints and body slots."""
        bodies = x.transpose(1, 2).flatten(0, 1)
        h = self.input_norm(bodies.flatten(2).flatten(0, 1)).view_as(bodies)
        source, repeats = None, 1
        # On a GPU, counting the empty slots would make the host wait for the device.
        if x.is_cpu and x.shape[2] > 1 and not torch.compiler.is_compiling():
            computed, source, repeats = _without_repeated_empties(bodies)
            h = h[computed]
        h = h.permute(2, 0, 1, 3).contiguous()
        for block in self.blocks:
            h = block(h, self.adjacency, repeats)
        features: Tensor = h.mean(dim=0)
        if source is not None:
            features = features[source]
        return features.unflatten(0, (-1, x.shape[2])).mean(dim=1)

    def forward(self, x: Tensor) -> Tensor:
        return self.frames(x).mean(dim=1)

    def embed(self, x: Tensor, duration_s: Tensor) -> Tensor:
        return self.forward(x)


class Block(nn.Module):
    """Graph convolution, time convolution and a residual."""

    def __init__(
        self,
        joints: int,
        inputs: int,
        outputs: int,
        kernel: int,
        stride: int,
        dropout: float,
        residual: bool = True,
    ) -> None:
        super().__init__()
        self.stride, self.dropout, self.residual = stride, dropout, residual
        self.edge_weights = nn.Parameter(torch.ones(PARTITIONS, joints, joints))
        self.graph_conv = nn.Conv2d(inputs, PARTITIONS * outputs, 1)
        self.graph_norm = BodyNorm(outputs)
        self.time_conv = nn.Conv2d(outputs, outputs, (kernel, 1), (stride, 1), (kernel // 2, 0))
        self.time_norm = BodyNorm(outputs)
        projects = residual and (inputs != outputs or stride > 1)
        self.residual_conv = nn.Conv2d(inputs, outputs, 1, (stride, 1)) if projects else None
        self.residual_norm = BodyNorm(outputs) if projects else None

    def forward(self, x: Tensor, adjacency: Tensor, repeats: int) -> Tensor:
        y = self.graph_norm(self._over_graph(x, adjacency), repeats).relu()
        y = self.time_norm(_over_time(self.time_conv, y), repeats)
        if self.training and self.dropout:
            y = quick_dropout(y, self.dropout)
        if self.residual_conv is not None and self.residual_norm is not None:
            # As a channels-last convolution, this crashes torch's CPU backward at narrow widths.
            weight, bias = self.residual_conv.weight.flatten(1), self.residual_conv.bias
            x = functional.linear(x[:, :, :: self.stride].contiguous(), weight, bias)
            x = self.residual_norm(x, repeats)
        output: Tensor = (y + x).relu_() if self.residual else y.relu()
        return output

    def _over_graph(self, x: Tensor, adjacency: Tensor) -> Tensor:
        """Σ_k A_kᵀ (x W_k + b_k), taking the graph first, while the tensor is still narrow."""
        assert self.graph_conv.bias is not None
        joints, inputs = x.shape[0], x.shape[3]
        edges = adjacency * self.edge_weights
        spread = edges.transpose(1, 2).flatten(0, 1) @ x.flatten(1)
        weights = self.graph_conv.weight.view(PARTITIONS, -1, inputs)
        bias = edges.sum(dim=1).T @ self.graph_conv.bias.view(PARTITIONS, -1)
        parts = spread.view(PARTITIONS, -1, inputs).unbind()
        y = parts[0] @ weights[0].T
        for part, weight in zip(parts[1:], weights[1:], strict=True):
            y.addmm_(part, weight.T.to(y.dtype))
        return y.view(joints, -1, x.shape[2], y.shape[1]) + bias[:, None, None].to(y.dtype)


def _over_time(conv: nn.Conv2d, x: Tensor) -> Tensor:
    """Apply a (kernel, 1) convolution along the frames of (joints, bodies, frames, channels)."""
    y = functional.conv2d(
        x.permute(0, 3, 1, 2),
        conv.weight.transpose(2, 3),
        conv.bias,
        stride=(1, conv.stride[0]),
        padding=(0, conv.kernel_size[0] // 2),
    )
    return y.permute(0, 2, 3, 1)


def quick_dropout(x: Tensor, chance: float) -> Tensor:
    """Dropout that spends one random byte per value on the CPU, where random numbers are slow."""
    if not x.is_cpu:
        return functional.dropout(x, chance)
    words = torch.empty(-(-x.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    threshold = round(256 * chance)
    kept = words.view(torch.uint8)[: x.numel()].view(x.shape).ge_(threshold)
    return x * kept.to(x.dtype).mul_(256 / (256 - threshold))


def _without_repeated_empties(bodies: Tensor) -> tuple[Tensor, Tensor, int]:
    """Return the bodies to compute, each slot's place among them, and the last one's copies."""
    present = bodies.flatten(1).any(dim=1)
    filled, empty = present.nonzero()[:, 0], (~present).nonzero()[:, 0]
    source = torch.where(present, present.cumsum(dim=0) - 1, len(filled))
    return torch.cat([filled, empty[:1]]), source, max(1, len(empty))
