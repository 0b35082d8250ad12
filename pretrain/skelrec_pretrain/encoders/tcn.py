"""A small temporal convolution net: the encoder of the shipped models.

Slices, sums and shifts are written as products with constant matrices, because onnxruntime is
several times faster on long rows than on triples. No step copies anything from the host, which
would make a GPU wait.
"""

import math

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout
from skelrec_pretrain.encoders.body_frame import across_weights, anchor_weights

_USUAL_S = 2.5
_TIME_WEIGHTS = (1.0, 0.8, 0.6, 0.45)  # of the cosine terms that summarise time, slowest first


class PoseFeatures(nn.Module):
    """Per frame: the pose, its bones' directions, their change, the path, and what is seen.

    In 3D the bones and a second copy of the pose turn with the body, so that an action looks the
    same whichever way the person has turned since the clip began.
    """

    to_places: Tensor
    to_visible: Tensor
    to_path: Tensor
    from_path: Tensor
    to_pose: Tensor
    to_bones: Tensor
    to_squares: Tensor
    to_heading: Tensor
    quarter_turn: Tensor
    level: Tensor

    def __init__(self, layout: Layout, people: int) -> None:
        super().__init__()
        joints, dims = len(layout), layout.dims
        across = across_weights(layout)
        self.turns = dims == 3 and bool(across.any())
        self.size = people * (joints * ((3 + self.turns) * dims + 1) + 2 * dims)
        # A body x is one row, which these matrices act on. "Places" are (dims, joints + 1): each
        # joint, and last the path, which is the point between the shoulders.
        eye, axes, any_axis = torch.eye(joints), torch.eye(dims), torch.ones(dims, dims)
        to_pose, last = torch.eye(joints + 1, joints), torch.eye(joints + 1)[-1:]
        by_axis = torch.eye(joints * dims).view(-1, joints, dims).transpose(1, 2).flatten(1)
        matrices = {
            # places[d, v] = x[v, d], and 0 for the path
            "to_places": by_axis @ _kron(axes, to_pose.T),
            # visible[d, v] = Σ |x[v, :]|, and the sum over all joints for the path
            "to_visible": by_axis @ _kron(any_axis, to_pose.T + last),
            # path[d] = Σ anchor[v] places[d, v]
            "to_path": _kron(axes, to_pose @ anchor_weights(layout)[:, None]),
            # −path[d] for each joint, and +path[d] for the path
            "from_path": _kron(axes, 2 * last - 1),
            # pose[d, v] = places[d, v], which drops the path
            "to_pose": _kron(axes, to_pose),
            # bones[d, v] = places[d, v] − places[d, parent of v]
            "to_bones": _kron(axes, to_pose @ (eye - eye[:, list(layout.parents)])),
            # squares[d, v] = Σ row[:, v]
            "to_squares": _kron(any_axis, eye),
            # line = (right − left) of the shoulders plus that of the hips, in x and z
            "to_heading": _kron(axes[:, ::2], across[:, None]),
            # (x, y, z) becomes (z, 0, −x) for every joint
            "quarter_turn": _kron(torch.tensor([[0.0, 0, -1], [0, 0, 0], [1, 0, 0]]), eye),
            # 1 for x and z, which a turn changes, and 0 for y
            "level": torch.tensor([1.0, 0, 1]).repeat_interleave(joints),
        }
        for name, matrix in matrices.items():
            self.register_buffer(name, matrix, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """Map (N, T, M, V, dims), zero where missing, to (N, T, size)."""
        # Half precision would lose the tiny terms that keep an unseen body from dividing by zero.
        if torch.is_autocast_enabled(x.device.type):
            with torch.autocast(x.device.type, enabled=False):
                return self(x.float())
        _, frames, people, joints, dims = x.shape
        x = x.reshape(-1, joints * dims)
        visible = (x.abs() @ self.to_visible).sign()
        x = x @ self.to_places
        path = (x @ self.to_path) / (visible @ self.to_path + 1e-12)
        places = (x + path @ self.from_path) * visible
        bones = (x @ self.to_bones) * (visible @ self.to_bones.abs() - 1).relu()
        bones = bones / ((bones * bones) @ self.to_squares + 0.01).sqrt()

        def by_frame(rows: Tensor) -> Tensor:
            return rows.reshape(-1, frames, people * rows.shape[1])

        # step[t] = places[t] − places[t − 1] where both are seen; the first repeats the second.
        time = torch.arange(frames, device=x.device)
        later = time.clamp(min=1)
        change = _picking(later, time, x) - _picking(later - 1, time, x)
        step = (8 * change @ by_frame(places)) * (change.abs() @ by_frame(visible) - 1).relu()
        pose, unseen = places @ (2 * self.to_pose), 1 - visible[:, :joints]
        parts = [pose, bones, (path * 0.7).tanh() * 3, unseen]
        if self.turns:
            near = (3 - (time[:, None] - time).abs()).clamp(min=0).to(x.dtype)  # smooths over time
            line = (near @ by_frame(pose @ self.to_heading)).reshape(-1, 2)
            cos_sin = line / ((line * line) @ x.new_ones(2, 1) + 1).sqrt()
            cos, sin = cos_sin[:, :1] * self.level + (1 - self.level), cos_sin[:, 1:]
            parts[1:2] = [rows * cos + (rows @ self.quarter_turn) * sin for rows in (pose, bones)]
        return torch.cat([step.tanh() * 2, *map(by_frame, parts)], -1)


class TimeBlock(nn.Module):
    """A residual convolution over three frames, written as one matrix product."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        _, frames, width = x.shape
        # taps[t] = (x[t − dilation], x[t], x[t + dilation]), with zeros beyond the ends.
        time = torch.arange(frames, device=x.device)
        sources = torch.stack([time - self.dilation, time, time + self.dilation], 1).flatten()
        shifts = _picking(sources, time, x)
        taps = (shifts @ self.norm(x)).reshape(-1, 3 * width)
        return x + self.mix(taps).relu().reshape(-1, frames, width)


class TemporalConvNet(nn.Module):
    """Two stages, at a half and at a quarter of the frame rate."""

    def __init__(self, layout: Layout, people: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.embedding_size = (2 * len(_TIME_WEIGHTS) + 2) * width
        self.features = PoseFeatures(layout, people)
        self.stem = nn.Linear(2 * self.features.size, width)
        self.pace = nn.Parameter(torch.zeros(width))
        self.early = nn.Sequential(TimeBlock(width, 1), TimeBlock(width, 2), nn.LayerNorm(width))
        self.halve = nn.Linear(2 * width, width)
        self.late = nn.Sequential(*(TimeBlock(width, d) for d in (1, 2, 4)), nn.LayerNorm(width))

    def stages(self, features: Tensor, duration_s: Tensor) -> tuple[Tensor, Tensor]:
        """Map (N, T, features) to (N, T / 2, width) and (N, T / 4, width)."""
        hidden = self.stem(_pairs(features))
        hidden = hidden + (duration_s.clamp(0.2, 20.0) / _USUAL_S).log()[:, None, None] * self.pace
        early = self.early(hidden.relu())
        return early, self.late(self.halve(_pairs(early)).float())

    def frames(self, x: Tensor) -> Tensor:
        """Map (N, T, M, V, dims) to (N, T / 4, width)."""
        return self.stages(self.features(x), x.new_full(x.shape[:1], _USUAL_S))[1]

    def forward(self, x: Tensor) -> Tensor:
        return self.frames(x).mean(1)

    def embed(self, x: Tensor, duration_s: Tensor) -> Tensor:
        return pooled(*self.stages(self.features(x), duration_s))


def pooled(early: Tensor, late: Tensor) -> Tensor:
    """Return (N, embedding_size): both stages with their coarse order in time, and their peaks."""
    return torch.cat([_over_time(early), _over_time(late), late.amax(1), early.amax(1)], 1)


def _pairs(x: Tensor) -> Tensor:
    """Map (N, T, C) to (N, T / 2, 2C), repeating the last frame if T is odd."""
    if x.shape[1] % 2:
        x = torch.cat([x, x[:, -1:]], 1)
    return x.reshape(-1, x.shape[1] // 2, 2 * x.shape[2])


def _over_time(x: Tensor) -> Tensor:
    """Map (N, T, C) to the first terms of its cosine transform over time, side by side."""
    frames = x.shape[1]
    angles = (torch.arange(frames, device=x.device) + 0.5) * (math.pi / frames)
    terms = [
        (order * angles).cos() * (weight / frames) for order, weight in enumerate(_TIME_WEIGHTS)
    ]
    return (torch.stack(terms).to(x.dtype) @ x).flatten(1)


def _picking(sources: Tensor, time: Tensor, like: Tensor) -> Tensor:
    """Return the matrix whose row i picks frame `sources[i]`, or nothing if there is none."""
    return (sources[:, None] == time).to(like.dtype)


def _kron(left: Tensor, right: Tensor) -> Tensor:
    return torch.kron(left.contiguous(), right.contiguous())
