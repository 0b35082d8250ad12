"""The optimiser that a schedule names, and its learning rate at each step."""

import math
from typing import Any

import torch
from torch import nn
from torch.optim import SGD, AdamW, Optimizer

from skelrec_pretrain.config import Schedule

_SGD_MOMENTUM = 0.9


def build_optimiser(objective: nn.Module, schedule: Schedule) -> Optimizer:
    """Return a fused optimiser, which a gradient scaler can skip without making the host wait."""
    learned = [parameter for parameter in objective.parameters() if parameter.requires_grad]
    rate, decay = schedule.learning_rate, schedule.weight_decay
    if schedule.optimiser == "adamw":
        return AdamW(learned, rate, weight_decay=decay, fused=True)
    optimiser = SGD(learned, rate, _SGD_MOMENTUM, weight_decay=decay, fused=True)
    _start_momentum(optimiser)
    return optimiser


def restore_optimiser(optimiser: Optimizer, saved: dict[str, Any]) -> None:
    """Load the saved moments. A checkpoint from before the first step may have none."""
    optimiser.load_state_dict({**optimiser.state_dict(), "state": saved["state"]})
    if isinstance(optimiser, SGD):
        _start_momentum(optimiser)


def learning_rate(schedule: Schedule, step: int, steps_per_epoch: int) -> float:
    """The rate for a step, counted from 0."""
    total = schedule.epochs * steps_per_epoch
    warmup = min(1.0, (step + 1) / max(1.0, schedule.warmup_share * total))
    if schedule.decay == "cosine":
        return schedule.learning_rate * warmup * (1 + math.cos(math.pi * step / total)) / 2
    drops = sum(step // steps_per_epoch >= epoch for epoch in schedule.decay_epochs)
    return schedule.learning_rate * warmup * 0.1**drops


def _start_momentum(optimiser: SGD) -> None:
    """Give each parameter that has no momentum yet a momentum of zeros.

    Left to itself, fused SGD allocates it unfilled and counts on the first step to fill it. The
    gradient scaler skips a step that overflows float16, and the first one often does.
    """
    for parameter in optimiser.param_groups[0]["params"]:
        optimiser.state[parameter].setdefault("momentum_buffer", torch.zeros_like(parameter))
