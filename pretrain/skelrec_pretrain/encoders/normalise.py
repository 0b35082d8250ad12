"""The papers' normalisations.

Each maps raw (batch, frames, people, joints, dims) clips, NaN where a joint is missing, to clips
in metres with exact zeros there, using only operations that export to ONNX.
"""

import math

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout
from skelrec_pretrain.config import Normalisation
from skelrec_pretrain.encoders.body_frame import BodyFrame

_BODY_RADIUS_M = 0.45  # an adult's joints lie about this far from their centre
_TINY = 1e-6
_HIPS = ("left_hip", "right_hip")
_SHOULDERS = ("left_shoulder", "right_shoulder")


def build_normaliser(name: Normalisation, layout: Layout) -> nn.Module:
    if name == "body":
        return BodyFrame(layout)
    return PerFrame(layout) if name == "per_frame" else Upright(layout)


class PerFrame(nn.Module):
    """Paper 1 (after CrosSCLR): in every frame, centre each body and turn its shoulders onto x."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.centre = Landmark(layout, (layout.joint_names[layout.root],))
        self.shoulders = ShoulderLine(layout)

    def forward(self, joints: Tensor) -> Tensor:
        x, seen = _in_metres(joints)
        x = _minus(x, self.centre(x, seen)) * seen
        if x.shape[-1] == 3:
            line = self.shoulders(x, seen)
            cos, sin = _unit(line[..., ::2], axis=0).unbind(-1)
            across, up, deep = x.unbind(-1)
            x = torch.stack([cos * across + sin * deep, up, cos * deep - sin * across], dim=-1)
        return x


class Upright(nn.Module):
    """Paper 2 (after PCM3): follow the first body's spine, and turn once by the first frame.

    The turn puts that body's lower spine on z and its shoulder line on x.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.spine = Landmark(layout, ("spine",), _HIPS + _SHOULDERS)
        self.pelvis = Landmark(layout, ("pelvis",), _HIPS)
        self.shoulders = ShoulderLine(layout)

    def forward(self, joints: Tensor) -> Tensor:
        x, seen = _in_metres(joints)
        x = _minus(x, self.spine(x[:, :, :1], seen[:, :, :1])) * seen
        if x.shape[-1] == 3:
            first = x[:, :1, :1], seen[:, :1, :1]
            up = _unit(self.spine(*first) - self.pelvis(*first), axis=1)
            line = self.shoulders(*first)
            across = _unit(line - (line * up).sum(-1, keepdim=True) * up, axis=0)
            rotation = torch.cat([across, torch.linalg.cross(up, across), up], dim=3)[:, 0, 0]
            x = (x.flatten(1, 3) @ rotation.transpose(1, 2)).reshape_as(x)
        return x


class Landmark(nn.Module):
    """The mean of the first group of joints that the layout has; the body's centre if unseen."""

    weights: Tensor

    def __init__(self, layout: Layout, *groups: tuple[str, ...]) -> None:
        super().__init__()
        names = layout.joint_names
        group = next((group for group in groups if set(group) <= set(names)), ())
        weights = torch.tensor([[float(name in group) for name in names]])
        self.register_buffer("weights", weights, persistent=False)

    def forward(self, x: Tensor, seen: Tensor) -> Tensor:
        """Map (..., joints, dims), zero where it is not `seen`, to (..., 1, dims)."""
        count = _summed(self.weights, seen)
        mean = _summed(self.weights, x) / count.clamp(min=1)
        return torch.where(count > 0, mean, _centre(x, seen))


class ShoulderLine(nn.Module):
    """The vector from the left shoulder to the right one; zero unless both are seen."""

    signs: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        signs = dict(zip(_SHOULDERS, (-1.0, 1.0), strict=True))
        row = torch.tensor([[signs.get(name, 0.0) for name in layout.joint_names]])
        self.register_buffer("signs", row, persistent=False)

    def forward(self, x: Tensor, seen: Tensor) -> Tensor:
        return _summed(self.signs, x) * (_summed(self.signs.abs(), seen) - 1).relu()


def _in_metres(joints: Tensor) -> tuple[Tensor, Tensor]:
    """Return the clips with zeros for NaN, and a mask of the same shape of what was seen.

    The papers never rescale a body, so 3D clips change only by a power of ten: metres stay as
    they are and millimetres become metres. Pixels have no such unit and get a standard size.
    """
    missing = joints.isnan()
    seen = (~missing).to(joints.dtype)
    x = joints.masked_fill(missing, 0.0)
    squares = (_minus(x, _centre(x, seen)) * seen).square().sum((1, 2, 3, 4), keepdim=True)
    radius = (squares * x.shape[-1] / seen.sum((1, 2, 3, 4), keepdim=True).clamp(min=1)).sqrt()
    scale = _BODY_RADIUS_M / radius.clamp(min=_TINY)
    if joints.shape[-1] == 3:
        scale = ((scale.log() / math.log(10)).round() * math.log(10)).exp()
    return x * scale, seen


def _centre(x: Tensor, seen: Tensor) -> Tensor:
    ones = x.new_ones(1, x.shape[-2])
    return _summed(ones, x) / _summed(ones, seen).clamp(min=1)


def _summed(weights: Tensor, x: Tensor) -> Tensor:
    """Return `weights @ x` as one product, which onnxruntime runs faster than one for each body."""
    axes = torch.eye(x.shape[-1], device=x.device, dtype=x.dtype)
    return (x.flatten(-2) @ (weights[0, :, None, None] * axes).flatten(0, 1)).unsqueeze(-2)


def _minus(x: Tensor, point: Tensor) -> Tensor:
    """Return `x - point`. onnxruntime is several times faster on whole bodies than on triples."""
    tiling = torch.eye(x.shape[-1], device=x.device, dtype=x.dtype).repeat(1, x.shape[-2])
    return (x.flatten(-2) - point.flatten(-2) @ tiling).reshape_as(x)


def _unit(vectors: Tensor, axis: int) -> Tensor:
    """Scale to length one; a vector of no length becomes the given coordinate axis."""
    length = vectors.square().sum(-1, keepdim=True).sqrt()
    fallback = (torch.arange(vectors.shape[-1], device=vectors.device) == axis).to(vectors.dtype)
    return torch.where(length > 100 * _TINY, vectors / length.clamp(min=_TINY), fallback)
