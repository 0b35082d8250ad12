"""Paper 2's mixed augmentation: CutMix, ResizeMix or Mixup, with one draw for the whole batch."""

from typing import NamedTuple

import torch
from torch import Tensor

from skelrec_pretrain.augment.draws import integers, subset, uniform

_TIME_UNITS = 16  # a region starts and ends on sixteenths of the clip: 4 frames of 64


class Mixed(NamedTuple):
    clips: Tensor
    partner: Tensor  # (N,) indices into the batch
    share: Tensor  # λ, the partner's share of each clip; a scalar


def mix(x: Tensor, parts: Tensor) -> Mixed:
    """Mix every clip with another. `parts` is (parts, joints), one where a joint is in a part.

    A body that only the partner has comes along, so that λ is the partner's true share.
    """
    count, frames = x.shape[:2]
    one = x[:1]
    partner = (torch.arange(count, device=x.device) + integers(one, 1, max(1, count - 1))) % count
    other = x.index_select(0, partner)
    kind = uniform(one, 0, 1)  # CutMix below 1/2, then ResizeMix, and Mixup from 3/4

    units = integers(one, 7, 11)
    first_unit = (uniform(one, 0, 1) * (_TIME_UNITS + 1 - units)).long()
    start, width = first_unit * frames // _TIME_UNITS, units * frames // _TIME_UNITS
    time = torch.arange(frames, device=x.device)
    when = (time >= start) & (time < start + width)
    where = (subset(one, len(parts), integers(one, 2, 3)[:, None]).T * parts).any(dim=0)
    region = (when[:, None, None, None] & where[:, None]).to(x.dtype)

    shrunk = ((time - start) * (2 * width).clamp(max=frames) // width).clamp(0, frames - 1)
    source = torch.where((kind >= 0.5) & (kind < 0.75), shrunk, time)
    weight = torch.where(kind >= 0.75, uniform(one, 0, 1), region)
    clips = x.lerp(other.index_select(1, source), weight)
    return Mixed(clips, partner, weight.mean())
