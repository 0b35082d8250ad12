"""Running an `nn.GRU` with a hand-written backward pass, which is faster on the CPU.

Autograd adds to the hidden weights' gradient at every time step and keeps a dozen small tensors
per step. Here the gates share one buffer, and each weight's gradient is one matrix product.
"""

from typing import Any

import torch
from torch import Tensor, nn

aten = torch.ops.aten


def run_gru(gru: nn.GRU, x: Tensor) -> Tensor:
    """`gru(x)[0]` for a batch-first GRU and x of shape (N, T, inputs)."""
    if not (x.is_cpu and gru.training):
        return gru(x)[0]
    directions = (False, True) if gru.bidirectional else (False,)
    weights = iter(gru.all_weights)
    h = x.transpose(0, 1).contiguous()
    for _ in range(gru.num_layers):
        outputs = [
            _Direction.apply(h, backwards, *next(weights))  # type: ignore[no-untyped-call]
            for backwards in directions
        ]
        h = torch.cat(outputs, dim=2) if gru.bidirectional else outputs[0]
    return h.transpose(0, 1)


class _Direction(torch.autograd.Function):
    """One direction of one layer, on (T, N, inputs).

    r, z = σ(x W + h U);  n = tanh(x W_n + r ⊙ h U_n);  h' = (1 − z) ⊙ n + z ⊙ h
    """

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, backwards: bool, w: Tensor, u: Tensor, w_bias: Tensor, u_bias: Tensor
    ) -> Tensor:
        frames, count, size = x.shape[0], x.shape[1], u.shape[1]
        gates = torch.addmm(w_bias, x.flatten(0, 1), w.T).view(frames, count, -1)
        output, h_u_n = x.new_empty(frames, count, size), x.new_empty(frames, count, size)
        h, h_u = x.new_zeros(count, size), u_bias.repeat(count, 1)
        for step, t in enumerate(_order(frames, backwards)):
            if step:
                torch.addmm(u_bias, h, u.T, out=h_u)
            gates[t, :, : 2 * size].add_(h_u[:, : 2 * size]).sigmoid_()
            r, z, n = gates[t].chunk(3, dim=1)
            # tanh(a) = 2σ(2a) − 1, and torch's sigmoid is several times faster than its tanh.
            n.addcmul_(r, h_u_n[t].copy_(h_u[:, 2 * size :])).mul_(2).sigmoid_().mul_(2).sub_(1)
            h = torch.lerp(n, h, z, out=output[t])
        ctx.save_for_backward(x, w, u, gates, h_u_n, output)
        ctx.backwards = backwards
        return output

    @staticmethod
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        x, w, u, gates, h_u_n, output = ctx.saved_tensors
        order = _order(len(x), ctx.backwards)
        d_gates, d_n = torch.empty_like(gates), torch.empty_like(output)
        d_h = torch.zeros_like(output[0])
        for t in reversed(order):
            r, z, n = gates[t].chunk(3, dim=1)
            d_r, d_z, d_h_u_n = d_gates[t].chunk(3, dim=1)
            d_h += d_output[t]
            carried = d_h * z
            change = -n if t == order[0] else output[t - order.step] - n
            aten.tanh_backward.grad_input(d_h - carried, n, grad_input=d_n[t])
            aten.sigmoid_backward.grad_input(change.mul_(d_h), z, grad_input=d_z)
            aten.sigmoid_backward.grad_input(d_n[t] * h_u_n[t], r, grad_input=d_r)
            torch.mul(d_n[t], r, out=d_h_u_n)
            if t != order[0]:
                d_h = carried.addmm_(d_gates[t], u)

        later, earlier = slice(1, None), slice(-1)
        if ctx.backwards:
            later, earlier = earlier, later
        d_u = d_gates[later].flatten(0, 1).T @ output[earlier].flatten(0, 1)
        rows = d_gates.flatten(0, 1)
        d_u_bias = rows.sum(dim=0)
        d_gates[..., -d_n.shape[2] :] = d_n  # from here on, the gradient of x W
        return (rows @ w).view_as(x), None, rows.T @ x.flatten(0, 1), d_u, rows.sum(0), d_u_bias


def _order(frames: int, backwards: bool) -> range:
    return range(frames)[::-1] if backwards else range(frames)
