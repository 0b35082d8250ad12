"""Random tensors, made on the training device without waiting for it."""

import math
from functools import cache

import torch
from torch import Tensor


class Draws:
    """Every result has one row for each of `count` windows, followed by `shape`."""

    def __init__(self, count: int, device: torch.device, odds: Tensor | None = None) -> None:
        """`odds`, (count,), multiplies every chance of each window."""
        self.count, self.device, self.odds = count, device, odds

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).uniform_(low, high)

    def log_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self.uniform(math.log(low), math.log(high), *shape).exp()

    def normal(self, deviation: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).normal_(0, deviation)

    def chance(self, share: float | Tensor, *shape: int) -> Tensor:
        if self.odds is not None:
            share = share * self.odds.view(-1, *[1] * len(shape))
        return self.uniform(0, 1, *shape) < share

    def drift(self, knots: int, frames: int, *shape: int) -> Tensor:
        """Return (count, frames, *shape) that wanders about 0 between unit-normal knots."""
        values = self.normal(1, knots, math.prod(shape))
        return (_between(knots, frames, self.device) @ values).view(self.count, frames, *shape)

    def constant(self, *values: float) -> Tensor:
        return _constant(values, self.device)


# A copy from the host makes a GPU wait, so each constant is copied only once.
@cache
def _constant(values: tuple[float, ...], device: torch.device) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device)


@cache
def _between(knots: int, frames: int, device: torch.device) -> Tensor:
    """Return the (frames, knots) weights of linear interpolation."""
    distance = torch.linspace(0, knots - 1, frames)[:, None] - torch.arange(knots)
    return (1 - distance.abs()).clamp(min=0).to(device)
