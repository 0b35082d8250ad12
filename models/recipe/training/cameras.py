"""Placing a camera or a depth sensor anywhere that people mount one."""

import torch
from torch import Tensor

from recipe.training.bodies import HIP, paired, turned
from recipe.training.draws import Draws


def viewed(joints: Tensor, dims: int, draws: Draws) -> Tensor:
    """Return (N, frames, 13, 3) in a sensor's axes: y is up, and it looks along z.

    Rows i and i + N/2 get sensors near each other, since pictures from far apart have too little
    in common to be matched.
    """

    def shared(values: Tensor) -> Tensor:
        return torch.cat([values[: draws.count // 2]] * 2)

    kind = draws.uniform(0, 1)
    side_on = draws.normal(1).sign() * torch.pi / 2 + draws.normal(0.25)
    bearing = torch.where(kind < 0.35, draws.normal(0.25), draws.normal(0.8))
    bearing = torch.where(kind > 0.65, side_on, bearing)
    bearing = torch.where(kind > 0.8, draws.uniform(-torch.pi, torch.pi), bearing)
    if dims == 2:
        bearing = shared(bearing) + draws.normal(0.2)
    from_above = draws.chance(0.42 if dims == 2 else 0.3)
    tilt = torch.where(from_above, draws.uniform(0.3, 0.95), draws.normal(0.15) + 0.07)
    tilt = shared(tilt) + draws.normal(0.07)
    roll = draws.normal(0.035) * (1 + 3 * draws.chance(0.1))

    turn = torch.eye(3, device=draws.device).expand(draws.count, 3, 3)
    for angle, axis, towards in ((bearing, 0, 2), (tilt, 2, 1), (roll, 0, 1)):
        turn = turned(turn, angle[:, None], axis, towards)
    points = joints - joints.mean((1, 2), keepdim=True)
    points = (points.flatten(1, 2) @ turn).view_as(joints)

    # Some estimators give no travel, and some cameras follow the person.
    hips = paired(points)[:, :, HIP].mean(2, keepdim=True)
    follows = draws.chance(0.08, 1, 1, 1) * draws.uniform(0.3, 1, 1, 1, 1) * draws.constant(1, 0, 1)
    points = points - hips * torch.where(draws.chance(0.06, 1, 1, 1), 1, follows)

    distance = shared(draws.log_uniform(1.1, 8)) * draws.normal(0.15).exp()
    distance = distance - points[..., 2].amin((1, 2))
    aside = shared(draws.normal(1, 2) * draws.constant(0.25, 0.12)) + draws.normal(0.05, 2)
    place = torch.cat([aside, torch.ones_like(aside[:, :1])], 1) * distance[:, None]
    return points + place[:, None, None]


def photographed(points: Tensor, draws: Draws) -> Tensor:
    """Project points through a pinhole. The camera may zoom or shake, and the aspect be wrong."""
    frames = points.shape[1]
    pixels = -points[..., :2] / points[..., 2:].clamp(min=0.3)
    centre = pixels.mean((1, 2), keepdim=True)
    size = (pixels - pixels.mean(2, keepdim=True)).abs().mean((1, 2, 3), keepdim=True)
    zoom = (
        draws.drift(4, frames, 1, 1) * draws.chance(0.07, 1, 1, 1) * draws.uniform(0, 0.3, 1, 1, 1)
    )
    shake = (
        draws.drift(6, frames, 1, 2) * draws.chance(0.12, 1, 1, 1) * draws.uniform(0, 0.25, 1, 1, 1)
    )
    pixels = (pixels - centre) * zoom.exp() + shake * size
    # Fractions of a wide or a tall picture, used without its aspect ratio.
    stretch = draws.uniform(-0.8, 0.65).clamp(-0.58, 0.58) * draws.chance(0.35) + draws.normal(0.04)
    return pixels * (stretch[:, None] * draws.constant(1, 0)).exp()[:, None, None]
