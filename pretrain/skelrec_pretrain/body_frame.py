"""The default normalisation: remove position, heading, body size and units, and nothing else."""

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout

# Typical lengths in metres. Summing many bones evens out where each sensor puts its joints, and
# still works when the legs are out of the picture.
_SIDED_LENGTHS = {
    ("shoulder", "hip"): 0.5,
    ("shoulder", "elbow"): 0.28,
    ("elbow", "wrist"): 0.25,
    ("hip", "knee"): 0.43,
    ("knee", "ankle"): 0.4,
}
_LENGTHS = {("left_shoulder", "right_shoulder"): 0.34} | {
    (f"{side}_{upper}", f"{side}_{lower}"): length
    for side in ("left", "right")
    for (upper, lower), length in _SIDED_LENGTHS.items()
}
_ANY_BONE_LENGTH = 0.2
_TINY = 1e-20


def anchor_weights(layout: Layout) -> Tensor:
    """Return (joints,) weights whose mean is between the shoulders, or anywhere seen if need be."""
    shoulders = ("left_shoulder", "right_shoulder")
    return torch.tensor([1.0 if name in shoulders else 1e-6 for name in layout.joint_names])


class BodyFrame(nn.Module):
    """Put a clip where its first person starts: at the origin, facing -z, with a torso of 0.5.

    Gravity's direction and the path through the room are kept.
    """

    anchor: Tensor
    ends: Tensor
    lengths: Tensor
    across: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        index = {name: joint for joint, name in enumerate(layout.joint_names)}
        lengths = {
            (index[upper], index[lower]): length
            for (upper, lower), length in _LENGTHS.items()
            if upper in index and lower in index
        } or dict.fromkeys(layout.bones, _ANY_BONE_LENGTH)
        across = [
            (index[f"left_{name}"], index[f"right_{name}"])
            for name in ("shoulder", "hip")
            if f"left_{name}" in index and f"right_{name}" in index
        ]
        self.turns = layout.dims == 3 and bool(across)
        self.register_buffer("anchor", anchor_weights(layout)[:, None], persistent=False)
        self.register_buffer("ends", torch.tensor(list(lengths)).T.clone(), persistent=False)
        self.register_buffer("lengths", torch.tensor([*lengths.values()]), persistent=False)
        self.register_buffer("across", torch.tensor(across or [(0, 0)]).T.clone(), persistent=False)

    def forward(self, joints: Tensor) -> Tensor:
        """Map (N, T, M, V, dims) with NaN for missing to the same shape with zeros for missing."""
        first = joints[:, :, 0]
        frames, dims = joints.shape[1], joints.shape[-1]
        early = torch.exp(torch.arange(frames, device=joints.device) * (-12.0 / frames))

        lost = first.isnan()
        weights = torch.where(lost, 0.0, self.anchor).flatten(2)
        places = first.masked_fill(lost, 0.0).flatten(2) * weights
        total = (early @ weights).unflatten(1, (-1, dims)).sum(1)
        origin = (early @ places).unflatten(1, (-1, dims)).sum(1) / (total + _TINY)

        bones = first.index_select(2, self.ends[0]) - first.index_select(2, self.ends[1])
        measured = ((bones * bones) @ bones.new_ones(dims, 1)).sqrt().squeeze(-1)
        unseen = measured.isnan()
        size = measured.masked_fill(unseen, 0.0).sum((1, 2))
        expected = torch.where(unseen, 0.0, self.lengths).sum((1, 2))
        scale = torch.where(size > 0, expected / (size + _TINY), 0.0)[:, None, None]

        points = joints.flatten(1, 3) - origin[:, None]
        points = points @ (self._turn(first, early) * scale) if self.turns else points * scale
        return points.masked_fill(points.isnan(), 0.0).reshape(joints.shape)

    def _turn(self, first: Tensor, early: Tensor) -> Tensor:
        """Return the (N, 3, 3) turn about y that lays the early left-to-right line along x."""
        lines = first.index_select(2, self.across[1]) - first.index_select(2, self.across[0])
        lines = lines.masked_fill(lines.isnan(), 0.0).flatten(2)
        x, _, z = (early @ lines).unflatten(1, (-1, 3)).sum(1).unbind(1)
        x = x + 1e-12  # no turn where no line was ever seen
        length = (x * x + z * z).sqrt()
        cos, sin, zero = x / length, z / length, x * 0
        rows = [cos, zero, -sin, zero, zero + 1, zero, sin, zero, cos]
        return torch.stack(rows, dim=1).unflatten(1, (3, 3))
