"""What depth sensors and pose estimators make of a body, faults included.

Tensors are (N, frames, 13, ...) in a sensor's axes, and each function draws afresh for each window.
"""

import torch
from torch import Tensor

from recipe.training.bodies import HIP, SHOULDER, limbs, norm, paired
from recipe.training.cameras import photographed
from recipe.training.draws import Draws
from skelrec.motion.gaps import MAX_GAP_S, MAX_HOLD_S


def estimated(points: Tensor, dims: int, step_s: Tensor, draws: Draws) -> Tensor:
    """Return (N, frames, 13, dims) with NaN for missing, as cleaning hands it to a model.

    Args:
        step_s: (N, 1), the time between frames.
    """
    # Faults come together: a good recording has hardly any.
    draws = Draws(draws.count, draws.device, torch.where(draws.chance(0.35), 0.15, 1.25))
    shoulders = paired(points)[:, :, SHOULDER]
    ray = shoulders.mean(2) / norm(shoulders.mean(2))
    across = shoulders[:, :, 1] - shoulders[:, :, 0]
    # (N, frames, 2): from 0 to 1, how far the left and the right side are turned out of sight.
    depth = (across * ray).sum(-1, keepdim=True) / norm(across)
    hidden = ((depth * draws.constant(-1, 1) - 0.55) / 0.35).clamp(0, 1)

    points = _far_limbs_guessed(_trunk_misjudged(points, draws), hidden, draws)
    points, outside = _cropped(_with_noise(points, hidden, ray, draws), draws)
    lost = outside | _occluded(hidden, dims, draws)
    both = _sides_confused(torch.cat([points, lost[..., None]], -1), across, hidden, draws)
    points, lost = both[..., :3], both[..., 3] > 0
    return _gaps_filled(photographed(points, draws) if dims == 2 else points, lost, step_s)


def resampled(joints: Tensor, positions: Tensor) -> Tensor:
    """Return the joints at (N, any) fractional frames."""
    before = positions.floor()
    rows = torch.arange(len(joints), device=joints.device)[:, None]
    first, second = (joints[rows, at.long()] for at in (before, positions.ceil()))
    return first.lerp(second, (positions - before)[..., None, None])


def _trunk_misjudged(points: Tensor, draws: Draws) -> Tensor:
    """A depth sensor sees little of a turn: it narrows the trunk, and lets one shoulder drop."""
    points = points.clone()
    chains = limbs(points)
    severity = draws.chance(0.3, 1, 1, 1, 1) * draws.uniform(0.2, 0.9, 1, 1, 1, 1)
    depth = chains[:, :, :, :1, :, 2].diff() * severity / 2 * draws.constant(1, -1)
    chains[..., 2] += depth * draws.constant(1, 0.6, 0.3)[:, None]
    chains[:, :, :, :1, :, 1] += depth * draws.normal(0.3, 1, 2, 1, 1)
    # Nor does it see knees bend towards it, so the feet sink as the hips do.
    drop = chains[:, :, 1, :1, :, 1] - chains[:, :, 1, 2:, :, 1]
    sunk = (drop.amax(1, keepdim=True) - drop).mean(-1, keepdim=True)
    sunk = sunk * draws.chance(0.15, 1, 1, 1) * draws.uniform(0, 0.55, 1, 1, 1)
    chains[:, :, 1, :, :, 1] -= sunk * draws.constant(0, 0.8, 1)[:, None]
    return points


def _far_limbs_guessed(points: Tensor, hidden: Tensor, draws: Draws) -> Tensor:
    """A hidden arm is drawn like the other one, or near the trunk."""
    points = points.clone()
    arms = limbs(points)[:, :, 0]
    reach = arms - arms[:, :, :1]
    guess = torch.where(draws.chance(0.5, 1, 1, 1, 1), reach.flip(3), reach.mean(1, keepdim=True))
    share = draws.chance(0.25, 1, 1) * draws.uniform(0.2, 0.8, 1, 1) * hidden
    arms += (guess - reach) * share[:, :, None, :, None]
    return points


def _with_noise(points: Tensor, hidden: Tensor, ray: Tensor, draws: Draws) -> Tensor:
    frames = points.shape[1]
    most = draws.constant(0, 0, 0, 0.7, 0.7, 1, 1, 0, 0, 2, 2, 3, 3)
    level = draws.log_uniform(0.002, 0.024, 1, 1) * (1 + most * draws.uniform(0, 1, 1, 13) ** 2)
    level = level.repeat(1, frames, 1)
    far = hidden[:, :, None] + 0.3 * hidden.sum(-1)[..., None, None]
    paired(level).mul_(1 + far * draws.uniform(0, 2.5, 1, 1, 1))
    # Estimators learn from upright people: they do badly on a body that is level or foreshortened.
    trunk = (paired(points)[:, :, SHOULDER] - paired(points)[:, :, HIP]).mean(2)
    trunk = trunk / norm(trunk)
    awkward = (trunk * ray).sum(-1, keepdim=True) ** 4 + 0.4 * (0.6 - trunk[..., 1:2]).clamp(0, 0.6)
    level = level + awkward * draws.uniform(0, 1, 1, 1) ** 2 * 0.09
    # For a moment, often as someone enters or leaves, the whole skeleton may collapse.
    time = torch.linspace(0, 1, frames, device=points.device)[:, None]
    moment = draws.uniform(-0.9, 1.4, 1, 1).clamp(0, 1)
    spell = ((time - moment).abs() < draws.uniform(0.02, 0.2, 1, 1)) & draws.chance(0.14, 1, 1)
    level = level + spell * draws.uniform(0.03, 0.16, 1, 1)
    level = level + draws.chance(draws.uniform(0, 0.14, 1, 1) ** 2, frames, 13) * 0.13
    centre = points.mean(2, keepdim=True)
    towards = centre.lerp(points[:, :, :1], draws.uniform(0, 1, 1, 1, 1))
    shrunk = spell * (draws.uniform(-0.2, 0.8, 1, 1) + draws.normal(0.15, frames, 1)).clamp(0, 0.9)

    noise = draws.drift(12, frames, 13, 3) + draws.normal(1, frames, 13, 3) * draws.uniform(
        0, 1, 1, 1, 1
    )
    points = (points + noise * level[..., None]).lerp(towards, shrunk[..., None])
    # Legs behind furniture wander, and so do arms before a depth sensor.
    astray = draws.chance(draws.constant(0.08, 0.18), 2) * draws.uniform(0.02, 0.1, 2)
    wander = draws.drift(6, frames, 2, 1, 2, 3) * astray[:, None, :, None, None, None]
    limbs(points).add_(wander * draws.constant(0, 0.6, 1.3).view(3, 1, 1))
    # Some files hold a far point where a joint is missing.
    stuck = (
        draws.chance(0.02, 1, 1, 1)
        & draws.chance(0.1, 1, 13, 1)
        & (draws.drift(3, frames, 13, 1) > 0)
    )
    return torch.where(
        stuck, centre[:, :1] + draws.normal(1, 1, 1, 3) * draws.constant(1.2, 1, 0), points
    )


def _cropped(points: Tensor, draws: Draws) -> tuple[Tensor, Tensor]:
    """Let the picture's edges cut the body. Return the points, and those that are lost.

    What lies beyond an edge is left out, squeezed onto the edge, or imagined.
    """
    frames = points.shape[1]
    place = points[..., :2] / points[..., 2:].clamp(min=0.3)
    low, high = place.amin((1, 2), keepdim=True), place.amax((1, 2), keepdim=True)
    cuts = draws.chance(draws.constant(0.07, 0.25, 0.07, 0.06), 4) * draws.uniform(0.03, 1, 4)
    cuts = (cuts * draws.constant(0.25, 0.65, 0.25, 0.17)).view(-1, 1, 1, 2, 2) * (high - low)[
        ..., None, :
    ]
    inside = place.clamp(low + cuts[..., 0, :], high - cuts[..., 1, :])
    beyond = ((place - inside).abs().sum(-1) > 1e-6)[..., None]
    squeezed = torch.cat([inside * points[..., 2:], points[..., 2:]], -1)

    # Imagined legs go straight on from the trunk, whatever the real ones do.
    imagined = points + draws.drift(8, frames, 13, 3) * draws.uniform(0.01, 0.09, 1, 1, 1)
    hips = paired(points)[:, :, HIP : HIP + 1]
    down = (hips - paired(points)[:, :, :1]).mean(3, keepdim=True)
    straight = hips + down * draws.constant(0.85, 1.65).view(2, 1, 1) * draws.uniform(
        0.6, 1.1, 1, 1, 1, 1
    )
    paired(imagined)[:, :, HIP + 1 :] += straight - paired(points)[:, :, HIP + 1 :]
    manner = draws.uniform(0, 1, 1, 1, 1)
    # Or the whole skeleton is crammed into the little that shows.
    outside = beyond.float().mean(2, keepdim=True)
    crammed = (outside > 0.5) & (manner > 0.2) & (manner < 0.35)
    mangled = points + draws.normal(0.08, frames, 13, 3)
    mangled = mangled.lerp(points[:, :, :1], outside * draws.uniform(0.3, 0.9, 1, 1, 1))
    points = torch.where(crammed, mangled, points)
    guessed = torch.where(crammed, mangled, torch.where(manner < 0.1, squeezed, imagined))
    return torch.where(beyond & (manner < 0.35), guessed, points), (beyond & (manner >= 0.35))[
        ..., 0
    ]


def _occluded(hidden: Tensor, dims: int, draws: Draws) -> Tensor:
    """Return (N, frames, 13), the joints behind the body or behind something else."""
    frames = hidden.shape[1]
    lost = draws.drift(5, frames, 13) > torch.where(
        draws.chance(0.25, 1, 1), draws.uniform(0.8, 1.8, 1, 1), 9
    )
    lost |= draws.chance(0.08, 1, 1) & draws.chance(0.2, 1, 13)
    # Most estimators lose the far arm alone; people who mark joints leave out the whole far side.
    reach = torch.where(draws.chance(0.45, 1, 1), 1, draws.constant(0, 1, 1, 0, 0.3, 0.3))
    habit = draws.chance(0.5 if dims == 2 else 0.1, 1, 1) * reach * draws.uniform(0.7, 1.3, 1, 6)
    out_of_sight = hidden[:, :, None] * habit[..., None]
    paired(lost).logical_or_(
        out_of_sight + 0.12 * draws.drift(4, frames, 6, 2) * (habit[..., None] > 0) > 0.5
    )
    lost |= draws.chance(0.1, 1, 1) & (draws.drift(9, frames, 1) > 1)  # the whole person
    lost[:, :, 0] |= draws.chance(0.04, 1)  # a face seen from behind
    return lost


def _sides_confused(values: Tensor, across: Tensor, hidden: Tensor, draws: Draws) -> Tensor:
    """Swap left and right: on a back that is taken for a front, and in flickers when side-on."""
    frames = values.shape[1]
    backwards = (across[..., :1] < 0) & draws.chance(0.3, 1, 1)
    doubt = 0.9 * hidden.sum(-1, keepdim=True) + draws.uniform(-2.4, -0.9, 1, 1)
    whole = (draws.drift(10, frames, 1) + doubt > 0) & draws.chance(0.15, 1, 1)
    by_limb = (draws.drift(16, frames, 2) + doubt > 0) & draws.chance(
        draws.constant(0.1, 0.3), 1, 2
    )
    swapped = (backwards ^ whole ^ by_limb)[..., None, None, None]
    chains = limbs(values)
    return torch.cat(
        [values[:, :, :1], torch.where(swapped, chains.flip(4), chains).flatten(2, 4)], 2
    )


def _gaps_filled(joints: Tensor, lost: Tensor, step_s: Tensor) -> Tensor:
    """Do as `fill_gaps` does: bridge a short gap, and hold a joint briefly at a long one's ends."""
    frames = joints.shape[1]
    time = torch.arange(frames, device=joints.device)[:, None]
    before = torch.where(lost, -9999, time).cummax(1).values
    after = torch.where(lost, 9999, time).flip(1).cummin(1).values.flip(1)
    since, until = (time - before) * step_s[..., None], (after - time) * step_s[..., None]
    bridged = since + until <= MAX_GAP_S
    share = torch.where(bridged, since / (since + until + 1e-9), (until < since).float())
    first, last = (
        joints.gather(1, at.clamp(0, frames - 1)[..., None].expand_as(joints))
        for at in (before, after)
    )
    reached = bridged | (since.minimum(until) <= MAX_HOLD_S)
    return torch.where(reached[..., None], first.lerp(last, share[..., None]), torch.nan)
