"""Paper 2's motion-topology masking."""

import torch
from torch import Tensor

from skelrec.layouts import Layout
from skelrec_pretrain.augment.draws import highest
from skelrec_pretrain.config import TopomaskConfig

_MOTION_TEMPERATURE = 0.8


def part_matrix(layout: Layout) -> Tensor:
    """(parts, joints), one where a joint is in a part.

    A skeleton without limbs to tell apart, such as a hand, has each joint as a part of its own.
    """
    joints = torch.eye(len(layout.joint_names))
    parts = [joints[list(part)].sum(dim=0) for part in layout.parts.values() if len(part)]
    return torch.stack(parts) if len(parts) > 1 else joints


def motion_probabilities(x: Tensor, segments: int) -> Tensor:
    """p_motion, (N, segments, joints): a softmax of how much each joint of body 1 moves."""
    steps = x[:, :, 0].diff(dim=1).abs().mean(dim=-1)
    steps = torch.cat([steps[:, :1], steps], dim=1)
    intensity = steps.unflatten(1, (segments, -1)).mean(dim=2)
    peak = intensity.amax(dim=-1, keepdim=True)
    return (intensity / (_MOTION_TEMPERATURE * peak + 1e-10)).softmax(dim=-1)


def draw_hidden(x: Tensor, parts: Tensor, config: TopomaskConfig) -> Tensor:
    """Return 1 − M as booleans, (N, T, people, joints, 1): true on body 1's masked joints."""
    p_motion = motion_probabilities(x, config.mask_segments)
    if config.masking == "motion_topology":
        p_topology = (parts / parts.sum(dim=1, keepdim=True)).mean(dim=0)
        p = config.alpha * p_topology + (1 - config.alpha) * p_motion
        chosen = _draw((p[:, :, None] * parts).sum(dim=-1), config.mask_ratio)
        hidden = (chosen[..., None] * parts).any(dim=2)
    else:
        p = p_motion if config.masking == "motion" else torch.ones_like(p_motion)
        hidden = _draw(p, config.mask_ratio)
    hidden = hidden.repeat_interleave(x.shape[1] // config.mask_segments, dim=1)
    first_body = torch.arange(x.shape[2], device=x.device) == 0
    return hidden[:, :, None, :, None] & first_body[:, None, None]


def _draw(weights: Tensor, ratio: float) -> Tensor:
    """Draw that share of the last axis without replacement, by a race of exponential clocks."""
    scores = weights / torch.empty_like(weights).exponential_()
    return highest(scores, round(ratio * weights.shape[-1]))
