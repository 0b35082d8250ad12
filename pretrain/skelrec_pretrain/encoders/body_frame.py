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


def across_weights(layout: Layout) -> Tensor:
    """Return (joints,) weights whose sum is a line from the trunk's left to its right."""
    signs = {
        f"{side}_{name}": sign
        for name in ("shoulder", "hip")
        for side, sign in (("left", -1.0), ("right", 1.0))
        if {f"left_{name}", f"right_{name}"} <= set(layout.joint_names)
    }
    return torch.tensor([signs.get(name, 0.0) for name in layout.joint_names])


class BodyFrame(nn.Module):
    """Put a clip where its first person starts: at the origin, facing -z, with a torso of 0.5.

    Gravity's direction and the path through the room are kept.
    """

    to_origin: Tensor
    to_bones: Tensor
    to_squares: Tensor
    to_lengths: Tensor
    to_heading: Tensor
    along_x: Tensor
    to_turn: Tensor
    upright: Tensor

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
        # A pose x is one row of joints * dims, and these matrices act on it: onnxruntime is several
        # times faster on long rows than on triples.
        eye, axes = torch.eye(len(layout)), torch.eye(layout.dims)
        starts, ends = torch.tensor([*lengths, *across]).T
        expected = torch.tensor([*lengths.values()] + [0.0] * len(across))[:, None]
        matrices = {
            # origin[d] = Σ anchor[v] x[v, d], repeated for each joint
            "to_origin": torch.kron(anchor_weights(layout)[:, None].repeat(1, len(layout)), axes),
            # bones[b] = x[end of b] − x[start of b]; the last ones run across the trunk
            "to_bones": torch.kron((eye[ends] - eye[starts]).T.contiguous(), axes),
            # squares[b] = Σ row[b, :], without the bones across the trunk
            "to_squares": torch.eye(len(ends), len(lengths)).repeat_interleave(layout.dims, 0),
            # Σ typical length of b, over the bones that are seen
            "to_lengths": expected.repeat_interleave(layout.dims, 0) / layout.dims,
            # line = Σ bones[b] over those across the trunk, in x and z
            "to_heading": torch.kron((expected == 0).float(), axes[:, ::2].contiguous()),
            # A line too short to matter, which means no turn where no other was ever seen.
            "along_x": torch.tensor([1e-12, 0]),
            # (cos, sin) becomes [[cos, 0, −sin], [0, 0, 0], [sin, 0, cos]]; `upright` keeps y.
            "to_turn": torch.tensor([[1.0, 0, 0, 0, 0, 0, 0, 0, 1], [0, 0, -1, 0, 0, 0, 1, 0, 0]]),
            "upright": torch.tensor([0.0, 1, 0]).diag(),
        }
        for name, matrix in matrices.items():
            self.register_buffer(name, matrix, persistent=False)

    def forward(self, joints: Tensor) -> Tensor:
        """Map (N, T, M, V, dims) with NaN for missing to the same shape with zeros for missing."""
        _, frames, people, count, dims = joints.shape
        early = torch.exp(torch.arange(frames, device=joints.device) * (-12.0 / frames))[None]
        rows = joints.reshape(-1, frames * people, count * dims)
        lost = rows.isnan()
        rows, all_seen = rows.masked_fill(lost, 0.0), (~lost).to(rows.dtype)
        first, seen = (
            (rows, all_seen) if people == 1 else (rows[:, ::people], all_seen[:, ::people])
        )

        origin = (early @ first @ self.to_origin) / (early @ seen @ self.to_origin + _TINY)
        whole = (seen @ self.to_bones.abs() - 1).relu()
        bones = (first @ self.to_bones) * whole
        size = ((bones * bones) @ self.to_squares).sqrt().sum((1, 2), keepdim=True)
        expected = (whole @ self.to_lengths).sum(1, keepdim=True)
        scale = expected * size.sign() / (size + _TINY)

        points = (rows - origin) * all_seen
        if not self.turns:
            return (points * scale).reshape(joints.shape)
        turn = self._turn(early @ bones @ self.to_heading)
        return (points.reshape(-1, frames * people * count, 3) @ (turn * scale)).reshape(
            joints.shape
        )

    def _turn(self, line: Tensor) -> Tensor:
        """Return the (N, 3, 3) turn about y that lays a line's (N, 1, 2) x and z along x."""
        line = line + self.along_x
        cos_sin = line / (line * line).sum(2, keepdim=True).sqrt()
        return (cos_sin @ self.to_turn).reshape(-1, 3, 3) + self.upright
