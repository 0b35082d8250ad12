"""Augmentations of time."""

import torch
from torch import Tensor

from skelrec_pretrain.augment.draws import chance, either, integers, seen, uniform

_BLUR_REACH = 7  # frames either side
_BLUR_SIGMAS = (0.1, 2.0)


def take_frames(x: Tensor, index: Tensor) -> Tensor:
    """Return each clip's frames at its own row of the (N, T') index."""
    first = torch.arange(x.shape[0], device=x.device)[:, None] * x.shape[1]
    return x.flatten(0, 1).index_select(0, (first + index).flatten()).unflatten(0, index.shape)


def pad_crop(x: Tensor) -> Tensor:
    """Mirror a sixth of the frames onto each end, then take T frames from a random start."""
    frames = x.shape[1]
    shift = integers(x, -(frames // 6), frames // 6)
    index = torch.arange(frames, device=x.device) + shift[:, None]
    index = torch.where(index < 0, -1 - index, index)
    return take_frames(x, torch.where(index >= frames, 2 * frames - 1 - index, index))


def crop_resize(x: Tensor, lengths: Tensor, frames: int, share: float, floor: int) -> Tensor:
    """Keep U(share, 1) of each clip, from a random start, and resize that to `frames`.

    `lengths`, (N,), are the numbers of recorded frames; a crop spans at least `floor` of those.
    """
    kept = (uniform(x, share, 1) * lengths).floor().clamp(min=floor).minimum(lengths) / lengths
    start = uniform(x, 0, 1) * (1 - kept)
    centres = (torch.arange(frames, device=x.device) + 0.5) / frames
    return _sampled(x, start[:, None] + kept[:, None] * centres)


def warp(x: Tensor, share: float) -> Tensor:
    """Play one half of each clip faster and the other slower; the middle moves by up to `share`."""
    centres = (torch.arange(x.shape[1], device=x.device) + 0.5) / x.shape[1]
    return _sampled(x, centres + uniform(x, -share, share, 1) * (1 - (2 * centres - 1).abs()))


def _sampled(x: Tensor, places: Tensor) -> Tensor:
    """Interpolate each clip at its row of (N, T') places, from 0 at its start to 1 at its end."""
    position = (places * x.shape[1] - 0.5).clamp(0, x.shape[1] - 1)
    before, after = take_frames(x, position.long()), take_frames(x, position.ceil().long())
    weight = position.frac()[:, :, None, None, None]
    # Beside a missing joint take the nearer frame: blending would drag it towards the origin.
    return before.lerp(after, torch.where(seen(before) & seen(after), weight, weight.round()))


def blur(x: Tensor, normalised: bool = True) -> Tensor:
    """Smooth over time with a Gaussian of random width, repeating the edge frames.

    The raw kernel, as the paper prints it, sums to as much as 5 and so enlarges the body.
    """
    frames = torch.arange(x.shape[1], device=x.device)
    taps = torch.arange(-_BLUR_REACH, _BLUR_REACH + 1, device=x.device)
    kernel = (-0.5 * (taps / uniform(x, *_BLUR_SIGMAS, 1)).square()).exp()  # (N, taps)
    sources = (taps[:, None] + frames).clamp(0, x.shape[1] - 1)[..., None] == frames
    present = seen(x).to(x.dtype)
    with torch.autocast("cuda", enabled=False):
        matrix = torch.einsum("nk,kts->nts", kernel, sources.to(x.dtype))
        blurred = (matrix @ x.flatten(2)).view_as(x) * present
        total = (matrix @ present.flatten(2)).view_as(present)
    return blurred / total.clamp(min=1) if normalised else blurred


def swing(x: Tensor, share: float) -> Tensor:
    """Scale each joint's movement about its mean place by one U(1 − share, 1 + share) a clip."""
    present = seen(x)
    mean = x.sum(dim=1, keepdim=True) / present.sum(dim=1, keepdim=True).clamp(min=1)
    return mean.lerp(x, uniform(x, 1 - share, 1 + share, 1, 1, 1, 1)) * present


def drift(x: Tensor, deviation: float) -> Tensor:
    """Add a noise that is smoothed over time, so that each joint wanders a little."""
    return x + blur(torch.randn_like(x) * seen(x)) * deviation


def reverse(x: Tensor, probability: float) -> Tensor:
    return either(chance(x, probability), x.flip(1), x)
