"""Augmentations of the pose."""

import math

import torch
from torch import Tensor

from skelrec_pretrain.augment.draws import chance, either, integers, seen, subset, uniform

# The papers count joints out of NTU's 25 and frames out of 50; other sizes keep the shares.
_JOINT_MASK_JOINTS = (5 / 25, 15 / 25)
_JOINT_MASK_FRAMES = 20 / 50
_JITTERED_JOINTS = 15 / 25


def shear(x: Tensor, amount: float) -> Tensor:
    """Multiply by a matrix with a unit diagonal and other entries from U(−amount, amount)."""
    dims = x.shape[-1]
    identity = torch.eye(dims, device=x.device)
    return _transformed(x, identity + (1 - identity) * uniform(x, -amount, amount, dims, dims))


def rotate(x: Tensor, degrees: float, other_degrees: float = 0.0) -> Tensor:
    """Turn by U(0, degrees) about a random axis and by U(0, other_degrees) about the other two.

    2D clips turn in their plane.
    """
    axis = integers(x, 0, 2)
    matrix = _rotation(x, axis, uniform(x, 0, degrees))
    if other_degrees:
        for step in (1, 2):
            other = _rotation(x, (axis + step) % 3, uniform(x, 0, other_degrees))
            with torch.autocast("cuda", enabled=False):
                matrix = matrix @ other
    return _transformed(x, matrix)


def turn(x: Tensor, degrees: float) -> Tensor:
    """Turn by up to `degrees` either way about y; 2D clips, which have no heading, are kept."""
    if x.shape[-1] == 2:
        return x
    return _transformed(x, _rotation(x, integers(x, 1, 1), uniform(x, -degrees, degrees)))


def add_noise(x: Tensor, deviation: float) -> Tensor:
    return x + torch.randn_like(x) * (seen(x) * deviation)


def shift_joints(x: Tensor, deviation: float) -> Tensor:
    """Move each joint by its own normal offset, the same in every frame."""
    return x + torch.randn_like(x[:, :1]) * deviation * seen(x)


def stretch(x: Tensor, share: float) -> Tensor:
    """Scale each axis by its own factor from U(1 − share, 1 + share)."""
    return x * uniform(x, 1 - share, 1 + share, 1, 1, 1, x.shape[-1])


def mask_joints(x: Tensor) -> Tensor:
    """Zero 5 to 15 joints of 25 in 20 to 50 frames of 50."""
    frames, joints = x.shape[1], x.shape[3]
    fewest, most = (round(share * joints) for share in _JOINT_MASK_JOINTS)
    where = subset(x, joints, integers(x, fewest, most)[:, None])
    when = subset(x, frames, integers(x, round(_JOINT_MASK_FRAMES * frames), frames)[:, None])
    return x.masked_fill(when[:, :, None, None, None] & where[:, None, None, :, None], 0)


def mask_channel(x: Tensor) -> Tensor:
    """Zero one random axis throughout."""
    return x.masked_fill(subset(x, x.shape[-1], 1)[:, None, None, None], 0)


def jitter_joints(x: Tensor) -> Tensor:
    """Take 15 joints of 25 and, with equal chance, zero them or multiply them by one matrix."""
    joints, dims = x.shape[3:]
    chosen = subset(x, joints, round(_JITTERED_JOINTS * joints))
    matrix = uniform(x, -1, 1, dims, dims) * chance(x, 0.5)[:, None, None]
    return torch.where(chosen[:, None, None, :, None], _transformed(x, matrix), x)


def swap_sides(x: Tensor, mirror: Tensor, probability: float) -> Tensor:
    """Exchange the left and right joints' indices; no coordinate changes sign."""
    return either(chance(x, probability), x.index_select(3, mirror), x)


def _transformed(x: Tensor, matrices: Tensor) -> Tensor:
    with torch.autocast("cuda", enabled=False):  # half precision would round positions to 4 mm
        return (x.flatten(1, 3) @ matrices.to(x.dtype)).view_as(x)


def _rotation(x: Tensor, axis: Tensor, degrees: Tensor) -> Tensor:
    """(N, dims, dims) rotations about the (N,) coordinate axes, by Rodrigues' formula."""
    dims = x.shape[-1]
    identity = torch.eye(3, device=x.device)
    unit = identity[axis if dims == 3 else torch.full_like(axis, 2)][:, None]
    angle = degrees[:, None, None] * (math.pi / 180)
    cross = torch.linalg.cross(unit, identity[None])
    matrix: Tensor = angle.cos() * identity + angle.sin() * cross
    return (matrix + (1 - angle.cos()) * unit * unit.mT)[:, :dims, :dims]
