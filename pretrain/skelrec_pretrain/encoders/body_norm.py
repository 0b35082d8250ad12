"""Batch norm for a batch whose many empty body slots are computed only once."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class BodyNorm(nn.BatchNorm1d):
    """Batch norm over (joints, bodies, frames, channels), the last body counting `repeats` times.

    Outputs, gradients and running statistics equal those of the batch with that body repeated.
    """

    def forward(self, x: Tensor, repeats: int = 1) -> Tensor:
        if repeats == 1 or not self.training:
            return super().forward(x.flatten(0, 2)).view_as(x)
        assert self.running_mean is not None and self.running_var is not None
        assert self.num_batches_tracked is not None and self.momentum is not None
        with torch.no_grad():
            mean, variance, count = _statistics(x, repeats)
            self.running_mean.lerp_(mean, self.momentum)
            self.running_var.lerp_(variance * count / (count - 1), self.momentum)
            self.num_batches_tracked += 1
        y: Tensor = _Normalise.apply(
            x, self.weight, self.bias, mean, variance, self.eps, repeats, count
        )
        return y


def _statistics(x: Tensor, repeats: int) -> tuple[Tensor, Tensor, int]:
    """Pool the whole tensor's moments with those of the last body's further copies."""
    rows, last = x.flatten(0, 2), x[:, -1].flatten(0, 1)
    mean, variance = torch.batch_norm_update_stats(rows, None, None, 0.0)
    last_mean, last_variance = torch.batch_norm_update_stats(last, None, None, 0.0)
    count = len(rows) + (repeats - 1) * len(last)
    share = 1 - len(rows) / count
    between = share * (1 - share) * (mean - last_mean).square()
    return mean.lerp(last_mean, share), variance.lerp(last_variance, share) + between, count


class _Normalise(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        mean: Tensor,
        variance: Tensor,
        eps: float,
        repeats: int,
        count: int,
    ) -> Tensor:
        ctx.save_for_backward(x, weight, mean, (variance + eps).rsqrt())
        ctx.repeats, ctx.count = repeats, count
        y = functional.batch_norm(x.flatten(0, 2), mean, variance, weight, bias, eps=eps)
        return y.view_as(x).detach()  # not a view to autograd, so callers may work in place

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """dx = γ/σ · (g − copies · (dβ + x̂ · dγ) / count); the last g sums all its copies'."""
        x, weight, mean, inverse_deviation = ctx.saved_tensors
        _, d_weight, d_bias = torch.ops.aten.native_batch_norm_backward(
            *(gradient.flatten(0, 2), x.flatten(0, 2), weight, None, None, mean, inverse_deviation),
            *(True, 0.0, [False, True, True]),
        )
        gain = weight * inverse_deviation
        slope = -gain * inverse_deviation * d_weight / ctx.count
        offset = -gain * d_bias / ctx.count - slope * mean
        # Rows of frames × channels vectorise far better than rows of 16 channels.
        gain, slope, offset = (row.repeat(x.shape[2], 1) for row in (gain, slope, offset))
        d_x = torch.addcmul(offset, x, slope)
        d_x[:, -1] *= ctx.repeats
        return d_x.addcmul_(gradient, gain), d_weight, d_bias, None, None, None, None, None
