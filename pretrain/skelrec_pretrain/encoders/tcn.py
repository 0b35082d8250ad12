"""A small temporal convolution net: the encoder of the shipped models."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from skelrec.layouts import Layout
from skelrec_pretrain.body_frame import anchor_weights

_USUAL_S = 2.5
_TIME_WEIGHTS = (1.0, 0.8, 0.6, 0.45)  # of the cosine terms that summarise time, slowest first


class PoseFeatures(nn.Module):
    """Per frame: the pose, its bones' directions, their change, the path, and what is seen."""

    anchor: Tensor
    to_bones: Tensor

    def __init__(self, layout: Layout, people: int) -> None:
        super().__init__()
        joints, dims = len(layout), layout.dims
        self.size = people * (joints * (3 * dims + 1) + 2 * dims)
        eye = torch.eye(joints)
        to_bones = eye - eye[:, list(layout.parents)]
        self.register_buffer("anchor", anchor_weights(layout)[:, None], persistent=False)
        self.register_buffer("to_bones", to_bones, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """Map (N, T, M, V, dims), zero where missing, to (N, T, size)."""
        # With joints last, every step below runs over rows and not over triples.
        x = x.transpose(-1, -2).contiguous()
        seen = x.abs().sum(-2, keepdim=True).sign()
        path = (x @ self.anchor) / (seen @ self.anchor + 1e-12)
        pose = (x - path) * seen
        bones = x @ self.to_bones
        whole = (seen @ self.to_bones.abs() - 1).relu()
        bones = bones * (whole * ((bones * bones).sum(-2, keepdim=True) + 0.01).rsqrt())
        places, visible = torch.cat([pose, path], -1), torch.cat([seen, seen.amax(-1, True)], -1)
        step = (places[:, 1:] - places[:, :-1]) * (visible[:, 1:] * visible[:, :-1] * 8)
        step = torch.cat([step[:, :1], step], 1).tanh() * 2
        parts = [pose * 2, bones, step, (path * 0.7).tanh() * 3, 1 - seen]
        return torch.cat([part.flatten(2) for part in parts], -1)


class TimeBlock(nn.Module):
    """A residual convolution over three frames, written as one matrix product."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        reach = self.dilation
        normed = self.norm(x)
        padded = functional.pad(normed, (0, 0, reach, reach))
        taps = torch.cat([padded[:, : -2 * reach], normed, padded[:, 2 * reach :]], -1)
        return x + self.mix(taps).relu()


class TemporalConvNet(nn.Module):
    """Two stages, at a half and at a quarter of the frame rate."""

    def __init__(self, layout: Layout, people: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.embedding_size = (2 * len(_TIME_WEIGHTS) + 1) * width
        self.features = PoseFeatures(layout, people)
        self.stem = nn.Linear(2 * self.features.size, width)
        self.pace = nn.Parameter(torch.zeros(width))
        self.early = nn.Sequential(TimeBlock(width, 1), TimeBlock(width, 2), nn.LayerNorm(width))
        self.halve = nn.Linear(2 * width, width)
        self.late = nn.Sequential(*(TimeBlock(width, d) for d in (1, 2, 4)), nn.LayerNorm(width))

    def _stages(self, x: Tensor, duration_s: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.stem(_pairs(self.features(x)))
        hidden = hidden + (duration_s.clamp(0.2, 20) / _USUAL_S).log()[:, None, None] * self.pace
        early = self.early(hidden.relu())
        return early, self.late(self.halve(_pairs(early)))

    def frames(self, x: Tensor) -> Tensor:
        """Map (N, T, M, V, dims) to (N, T / 4, width)."""
        return self._stages(x, x.new_full(x.shape[:1], _USUAL_S))[1]

    def forward(self, x: Tensor) -> Tensor:
        return self.frames(x).mean(1)

    def embed(self, x: Tensor, duration_s: Tensor) -> Tensor:
        """Return (N, embedding_size): both stages with their coarse order in time, and peaks."""
        early, late = self._stages(x, duration_s)
        return torch.cat([_over_time(early), _over_time(late), late.amax(1)], 1)


def _pairs(x: Tensor) -> Tensor:
    """Map (N, T, C) to (N, T / 2, 2C), repeating the last frame if T is odd."""
    if x.shape[1] % 2:
        x = torch.cat([x, x[:, -1:]], 1)
    return x.reshape(-1, x.shape[1] // 2, 2 * x.shape[2])


def _over_time(x: Tensor) -> Tensor:
    frames = x.shape[1]
    terms = [
        [weight * math.cos(math.pi * order * (t + 0.5) / frames) / frames for t in range(frames)]
        for order, weight in enumerate(_TIME_WEIGHTS)
    ]
    return (x.new_tensor(terms) @ x).flatten(1)
