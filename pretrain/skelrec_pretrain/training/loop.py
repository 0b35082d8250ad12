"""The one training loop: pretraining, linear probes and fine-tuning all run through it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from skelrec.base.parallel import Progress, silent
from skelrec.errors import SkelrecError
from skelrec_pretrain.config import Schedule
from skelrec_pretrain.encoders.recurrence import gru_precision
from skelrec_pretrain.training import distributed
from skelrec_pretrain.training.optimisers import build_optimiser, learning_rate, restore_optimiser

HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
_GPU_REPORT_STEPS = 50  # reading a loss makes the host wait, so a GPU's is read this seldom
_LEAST_LOSS_SCALE = 2.0**-10  # the scaler halves its scale, from 2**16, at each step that it skips


class TrainingError(SkelrecError):
    """Training cannot go on."""


class BatchSource(Protocol):
    """Examples held on the training device."""

    def __len__(self) -> int: ...

    def batch(self, indices: Tensor) -> Any:
        """The examples at the (N,) indices, in whatever form the objective takes."""


@dataclass(frozen=True)
class EpochResult:
    epoch: int  # from 1
    learning_rate: float
    terms: dict[str, float]  # means over the epoch

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


class Trainer:
    """Minimises an objective: a module whose `forward(batch, epoch)` returns named loss terms.

    The loss is the terms' sum. Each epoch seeds torch's generators from the schedule's seed and
    its own number, so a run that is resumed from `state_dict` ends where it would have anyway.
    """

    def __init__(
        self, objective: nn.Module, source: BatchSource, schedule: Schedule, device: torch.device
    ) -> None:
        self.objective, self.source = objective.to(device), source
        self.schedule, self.device = schedule, device
        self.epoch = 0
        processes = distributed.world_size()
        self.batch_size = min(schedule.batch_size, len(source)) // processes * processes
        self.steps_per_epoch = len(source) // self.batch_size
        self.optimiser = build_optimiser(objective, schedule)
        self.mixed = schedule.mixed_precision and device.type == "cuda"
        # float16 with a scaler: cuDNN's GRU runs in float16 even when bfloat16 is asked for.
        self.scaler = torch.amp.GradScaler("cuda", enabled=self.mixed)
        self.model = DistributedDataParallel(objective) if processes > 1 else objective

    def fit(self, progress: Progress = silent) -> list[EpochResult]:
        """Train to the schedule's end."""
        return list(self.epochs(progress))

    def epochs(self, progress: Progress = silent) -> Iterator[EpochResult]:
        """Train the remaining epochs, yielding after each."""
        try:
            while self.epoch < self.schedule.epochs:
                self.epoch += 1
                yield self._run_epoch(progress)
        except torch.OutOfMemoryError:
            raise TrainingError(
                f"the GPU's memory is too small for a batch of {self.batch_size} clips; "
                "free it of other programs, or --set a smaller batch_size"
            ) from None

    def step(self, indices: Tensor) -> dict[str, Tensor]:
        """Take one optimiser step. Nothing here reads a value back from the device."""
        batch = self.source.batch(indices)
        halved = self.schedule.mixed_precision and HAS_BFLOAT16
        with torch.autocast("cuda", torch.float16, enabled=self.mixed), gru_precision(halved):
            terms: dict[str, Tensor] = self.model(batch, self.epoch)
        self.optimiser.zero_grad()
        torch.autograd.backward(self.scaler.scale(torch.stack(list(terms.values())).sum()))
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return {name: term.detach() for name, term in terms.items()}

    def state_dict(self) -> dict[str, Any]:
        return {
            "epoch": self.epoch,
            "objective": self.objective.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "scaler": self.scaler.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.epoch = state["epoch"]
        self.objective.load_state_dict(state["objective"])
        restore_optimiser(self.optimiser, state["optimiser"])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])

    def _run_epoch(self, progress: Progress) -> EpochResult:
        schedule, steps = self.schedule, self.steps_per_epoch
        order = np.random.default_rng([schedule.seed, self.epoch]).permutation(len(self.source))
        batches = torch.from_numpy(order[: steps * self.batch_size]).view(steps, -1)
        seeds = np.random.SeedSequence([schedule.seed, self.epoch, distributed.rank() + 1])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        self.model.train()
        sums: dict[str, Tensor] = {}
        for count, indices in enumerate(batches.to(self.device), start=1):
            done = (self.epoch - 1) * steps + count
            rate = learning_rate(schedule, done - 1, steps)
            self.optimiser.param_groups[0]["lr"] = rate
            for name, term in self.step(distributed.own_share(indices)).items():
                sums[name] = sums.get(name, 0) + term
            if count == steps or self.device.type == "cpu" or count % _GPU_REPORT_STEPS == 0:
                result = EpochResult(self.epoch, rate, self._finite_means(sums, count))
                note = f"epoch {self.epoch}/{schedule.epochs}, loss {result.loss:.3f}"
                progress(done, schedule.epochs * steps, note)
        self._require_sound_weights()
        return result

    def _finite_means(self, sums: dict[str, Tensor], count: int) -> dict[str, float]:
        totals = distributed.gathered(torch.stack(list(sums.values()))[None]).mean(dim=0)
        means = dict(zip(sums, (totals / count).tolist(), strict=True))
        for name, mean in means.items():
            if not math.isfinite(mean):
                raise self._diverged(f"the {name} loss became {mean}")
        return means

    def _require_sound_weights(self) -> None:
        """Catch what the loss does not show: a last step that ruins, or steps that are all lost."""
        if not nn.utils.get_total_norm(self.objective.parameters()).isfinite():
            raise self._diverged("the weights overflowed")
        if self.scaler.get_scale() < _LEAST_LOSS_SCALE:
            raise TrainingError(
                f"the gradients overflow float16 at every step of epoch {self.epoch}, so nothing "
                "is learned; try --set mixed_precision=false, or a lower learning_rate"
            )

    def _diverged(self, what: str) -> TrainingError:
        return TrainingError(
            f"{what} in epoch {self.epoch}: training diverged; "
            f"try a learning_rate below {self.schedule.learning_rate:g}"
        )
