"""Per-clip random draws, made on the batch's device so that the host never waits for it."""

import torch
from torch import Tensor


def seen(x: Tensor) -> Tensor:
    """(N, T, people, joints, 1): true where a joint is not missing."""
    return x.any(dim=-1, keepdim=True)


def uniform(x: Tensor, low: float, high: float, *shape: int) -> Tensor:
    """(N, *shape) values from U(low, high)."""
    return x.new_empty(x.shape[0], *shape).uniform_(low, high)


def integers(x: Tensor, low: int, high: int) -> Tensor:
    """(N,) values from U{low..high}, both ends included."""
    return torch.randint(low, high + 1, x.shape[:1], device=x.device)


def chance(x: Tensor, probability: float) -> Tensor:
    """(N,) booleans, each true with the given probability."""
    return uniform(x, 0, 1) < probability


def highest(scores: Tensor, count: int | Tensor) -> Tensor:
    """True at the `count` highest scores along the last axis."""
    return scores.argsort(dim=-1, descending=True).argsort(dim=-1) < count


def subset(x: Tensor, size: int, count: int | Tensor) -> Tensor:
    """(N, size) booleans with `count` true in each row; `count` is a number or (N, 1)."""
    return highest(uniform(x, 0, 1, size), count)


def either(condition: Tensor, if_true: Tensor, if_false: Tensor) -> Tensor:
    """Choose clip by clip, with a (N,) condition."""
    return torch.where(condition.view(-1, *[1] * (if_true.dim() - 1)), if_true, if_false)
