"""Muon (Jordan et al., 2024) for the encoder's matrices, beside AdamW for everything else.

torch's own Muon takes matrices alone, while `Trainer` steps one optimiser at one rate.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW

_MOMENTUM = 0.95
_POLYNOMIAL = (3.4445, -4.775, 2.0315)
_ITERATIONS = 5


class Muon(AdamW):
    """AdamW, except that each of `matrices` moves along its orthogonalised momentum."""

    def __init__(self, module: nn.Module, matrices: Sequence[Tensor], weight_decay: float) -> None:
        device = matrices[0].device
        super().__init__(
            module.parameters(),
            betas=(0.9, 0.98),
            weight_decay=weight_decay,
            fused=True,
            capturable=device.type == "cuda",
        )
        self.param_groups[0]["lr"] = torch.zeros((), device=device)
        self.matrices = matrices

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        rate, decay = self.param_groups[0]["lr"], self.param_groups[0]["weight_decay"]
        by_shape: dict[torch.Size, list[tuple[Tensor, Tensor]]] = {}
        for matrix in self.matrices:
            state, gradient = self.state[matrix], matrix.grad
            assert gradient is not None
            if not state:
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
            ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
            by_shape.setdefault(matrix.shape, []).append((matrix, ahead))
            matrix.grad = None  # AdamW passes over a parameter without one
        for shape, pairs in by_shape.items():
            updates = _orthogonalised(torch.stack([ahead for _, ahead in pairs]))
            # This scale gives an update the size of AdamW's, so that one rate serves both.
            updates = updates.float() * (0.2 * max(shape) ** 0.5)
            for (matrix, _), update in zip(pairs, updates, strict=True):
                matrix -= rate * update.add_(matrix, alpha=decay)
        super().step()


def _orthogonalised(x: Tensor) -> Tensor:
    """Bring the singular values of wide (N, rows, columns) matrices near 1, by Newton-Schulz."""
    a, b, c = _POLYNOMIAL
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)).bfloat16()
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
