"""The same motion by other people, on (N, frames, 13, 3) tensors of the layout `common13`."""

import torch
from torch import Tensor

from recipe.training.draws import Draws

SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE = range(6)


def paired(joints: Tensor) -> Tensor:
    """Return a view of all but the head as (N, frames, 6 pairs, left and right, ...)."""
    return joints[:, :, 1:].unflatten(2, (6, 2))


def limbs(joints: Tensor) -> Tensor:
    """Return a view of all but the head as (N, frames, arm and leg, 3 joints, 2 sides, ...)."""
    return joints[:, :, 1:].unflatten(2, (2, 3, 2))


def norm(vectors: Tensor) -> Tensor:
    return torch.linalg.vector_norm(vectors, dim=-1, keepdim=True) + 1e-6


def turned(points: Tensor, angle: Tensor, axis: int, towards: int) -> Tensor:
    """Turn (..., 3) points by angles that broadcast against (...), one axis towards another."""
    parts, cos, sin = list(points.unbind(-1)), angle.cos(), angle.sin()
    one, other = parts[axis], parts[towards]
    parts[axis], parts[towards] = one * cos - other * sin, one * sin + other * cos
    return torch.stack(parts, -1)


def restyled(joints: Tensor, draws: Draws) -> Tensor:
    """Change each limb bone's length, its angle and how far it swings, and let some people turn."""
    frames = joints.shape[1]
    bones = limbs(joints).diff(dim=3)
    length = norm(bones)
    slant = draws.drift(4, frames, 2, 2, 2, 3) * 0.05 + draws.normal(0.07, 1, 2, 2, 2, 3)
    slant = slant * draws.uniform(0.3, 1.4, 1, 1, 1, 1, 1) * draws.constant(1, 0.7).view(2, 1, 1, 1)
    swing = draws.normal(0.15, 1, 2, 1, 1, 1) * (bones - bones.mean(1, keepdim=True))
    bones = bones + swing + slant * length
    stretch = draws.normal(0.07, 1, 2, 2, 1, 1) + draws.normal(0.07, 1, 1, 1, 1, 1)
    bones = bones * (stretch.exp() * length / norm(bones))
    joints = joints.clone()
    chains = limbs(joints)
    chains[:, :, :, 1] = chains[:, :, :, 0] + bones[:, :, :, 0]
    chains[:, :, :, 2] = chains[:, :, :, 1] + bones[:, :, :, 1]
    hips = paired(joints)[:, :, HIP].mean(2, keepdim=True)
    angle = draws.drift(3, frames, 1) * draws.chance(0.15, 1, 1) * 0.45
    return hips + turned(joints - hips, angle, 0, 2)


def rebuilt(joints: Tensor, dims: int, draws: Draws) -> Tensor:
    """Move the head and the limbs' roots about the trunk, where builds and sensors disagree."""
    roots = limbs(joints)[:, :, :, 0]
    across = (roots[:, :, 0, 1] - roots[:, :, 0, 0])[:, :, None]
    up = (roots[:, :, 0] - roots[:, :, 1]).mean(2, keepdim=True)
    forward = torch.linalg.cross(up, across) / norm(across)

    # In shoulder widths to the right, then in trunk lengths up and forward.
    shifts = draws.normal(0.015, 1, 13, 3)
    shifts[:, :, 0] += draws.normal(1, 1, 3) * draws.constant(0, 0.09, 0.09) + draws.constant(
        0, -0.03, 0.05
    )
    outward = draws.constant(-1, 1, 1, 1, 1, 1).view(2, 3)
    by_limb = draws.constant(0.06, 0.03, 0.03, 0.06, 0.05, 0.04).view(2, 1, 1, 3)
    limbs(shifts).add_(draws.normal(1, 1, 2, 1, 1, 3) * by_limb * outward)
    hips = draws.normal(1, 1, 1, 3) * draws.constant(0.04, 0.07, 0.03) + draws.constant(0, 0.03, 0)
    paired(shifts)[:, :, HIP] += hips * outward
    # A first Kinect has a long neck, a short trunk and long thighs. Video models have the reverse.
    kinect = draws.chance(0.3 if dims == 2 else 0.55, 1, 1)
    habit = torch.where(kinect, 1, -0.8) * draws.uniform(-0.2, 1.2, 1, 1)
    shifts[..., 1] += habit * draws.constant(0.2, 0, 0, 0, 0, 0, 0, 0.13, 0.13, 0, 0, 0, 0)
    shifts[:, :, 0, 1] -= 0.16 * habit[..., 0].clamp(max=0)
    return joints + shifts[..., :1] * across + shifts[..., 1:2] * up + shifts[..., 2:] * forward


def own_view(joints: Tensor) -> Tensor:
    """Return (N, frames, 39): each pose from between its shoulders, facing the same way."""
    roots = limbs(joints)[:, :, :, 0]
    line = (roots[:, :, :, 1] - roots[:, :, :, 0]).sum(2, keepdim=True)
    poses = joints - roots[:, :, 0].mean(2, keepdim=True)
    return turned(poses, -torch.atan2(line[..., 2], line[..., 0]), 0, 2).flatten(2)


def shares_seen(poses: Tensor, seen: Tensor) -> Tensor:
    """Return (N, 3): the share seen of all joints, of the arms' motion, and of the legs'.

    Args:
        poses: what `own_view` returns.
        seen: (N, frames, 13).
    """
    ends = limbs(poses.unflatten(2, (13, 3)))[:, :, :, 1:]
    motion = (ends - ends.mean(1, keepdim=True)).square().sum(-1) + 1e-5
    shares = (motion * limbs(seen)[:, :, :, 1:]).sum((1, 3, 4)) / motion.sum((1, 3, 4))
    return torch.cat([seen.float().mean((1, 2))[:, None], shares], 1)
