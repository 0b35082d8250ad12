"""Running an `nn.GRU` with a hand-written backward pass, which is faster on the CPU.

Autograd adds to the hidden weights' gradient at every time step and keeps a dozen small tensors
per step. Here the gates share one buffer, and each weight's gradient is one matrix product.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

aten = torch.ops.aten
_RNNS = torch.backends.mkldnn.rnn  # type: ignore[attr-defined]
_WIDE = 256  # units; the `small` preset's narrower GRUs stay in float32


@contextmanager
def gru_precision(halved: bool) -> Iterator[None]:
    """Let a GRU on the CPU multiply in bfloat16."""
    before, _RNNS.fp32_precision = _RNNS.fp32_precision, "bf16" if halved else "ieee"
    try:
        yield
    finally:
        _RNNS.fp32_precision = before


def run_gru(gru: nn.GRU, x: Tensor) -> Tensor:
    """`gru(x)[0]` for a batch-first GRU and x of shape (N, T, inputs)."""
    if not (x.is_cpu and gru.training):
        return gru(x)[0]
    directions = (False, True) if gru.bidirectional else (False,)
    halved = _RNNS.fp32_precision == "bf16" and gru.hidden_size >= _WIDE
    weights, kind = iter(gru.all_weights), torch.bfloat16 if halved else x.dtype
    h = x.transpose(0, 1).contiguous()
    for _ in range(gru.num_layers):
        outputs = [_Direction.apply(h, backwards, kind, *next(weights)) for backwards in directions]
        h = torch.cat(outputs, dim=2) if gru.bidirectional else outputs[0]
    return h.transpose(0, 1)


class _Direction(torch.autograd.Function):
    """One direction of one layer, on (T, N, inputs). Products and saved gates are in `kind`.

    r, z = σ(x W + h U);  n = tanh(x W_n + r ⊙ h U_n);  h' = (1 − z) ⊙ n + z ⊙ h
    """

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        backwards: bool,
        kind: torch.dtype,
        w: Tensor,
        u: Tensor,
        w_bias: Tensor,
        u_bias: Tensor,
    ) -> Tensor:
        frames, count, size = x.shape[0], x.shape[1], u.shape[1]
        low_x, w, u = x.flatten(0, 1).to(kind), w.to(kind), u.to(kind)
        gates = (low_x @ w.T).view(frames, count, -1)
        output, h_u_n = x.new_empty(frames, count, size), gates.new_empty(frames, count, size)
        h, h_u = x.new_zeros(count, size), u_bias.repeat(count, 1)
        for step, t in enumerate(_order(frames, backwards)):
            if step:
                torch.add(h.to(kind) @ u.T, u_bias, out=h_u)
            now = gates[t] + w_bias
            now[:, : 2 * size].add_(h_u[:, : 2 * size]).sigmoid_()
            r, z, n = now.chunk(3, dim=1)
            # tanh(a) = 2σ(2a) − 1, and torch's sigmoid is several times faster than its tanh.
            n.addcmul_(r, h_u[:, 2 * size :]).mul_(2).sigmoid_().mul_(2).sub_(1)
            gates[t], h_u_n[t] = now, h_u[:, 2 * size :]
            h = torch.lerp(n, h, z, out=output[t])
        ctx.save_for_backward(low_x, w, u, gates, h_u_n, output)
        ctx.backwards = backwards
        return output

    @staticmethod
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        x, w, u, gates, h_u_n, output = ctx.saved_tensors
        order = _order(len(output), ctx.backwards)
        d_gates, d_n = torch.empty_like(gates), torch.empty_like(h_u_n)
        d_step = output.new_empty(gates.shape[1:])
        d_h = torch.zeros_like(output[0])
        for t in reversed(order):
            r, z, n = gates[t].to(output.dtype).chunk(3, dim=1)
            d_r, d_z, d_h_u_n = d_step.chunk(3, dim=1)
            d_h += d_output[t]
            carried = d_h * z
            change = -n if t == order[0] else output[t - order.step] - n
            d_n[t] = d_new = aten.tanh_backward(d_h - carried, n)
            aten.sigmoid_backward.grad_input(change.mul_(d_h), z, grad_input=d_z)
            aten.sigmoid_backward.grad_input(d_new * h_u_n[t], r, grad_input=d_r)
            torch.mul(d_new, r, out=d_h_u_n)
            d_gates[t] = d_step
            if t != order[0]:
                d_h = carried.add_(d_gates[t] @ u)

        later, earlier = slice(1, None), slice(-1)
        if ctx.backwards:
            later, earlier = earlier, later
        d_u = d_gates[later].flatten(0, 1).T @ output[earlier].flatten(0, 1).to(u.dtype)
        rows = d_gates.flatten(0, 1)
        d_u_bias = rows.sum(dim=0)
        d_gates[..., -d_n.shape[2] :] = d_n  # from here on, the gradient of x W
        d_x = (rows @ w).unflatten(0, output.shape[:2])
        return d_x, None, None, rows.T @ x, d_u, rows.sum(0), d_u_bias  # autograd converts them


def _order(frames: int, backwards: bool) -> range:
    return range(frames)[::-1] if backwards else range(frames)
