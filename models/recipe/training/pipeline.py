"""Training one shipped model: self-supervised pretraining, then fine-tuning. Both can resume."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from recipe.scenes import Scenes
from recipe.training.finetuning import FineTuning
from recipe.training.muon import Muon
from recipe.training.windows import Windows
from skelrec.layouts import LAYOUTS
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.config import AsymmetricConfig, Schedule
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.runs.storage import opened_tensors, write_tensors
from skelrec_pretrain.training.loop import Trainer

FRAMES = 48
_LAYOUTS = {3: LAYOUTS["common13"], 2: LAYOUTS["common13_2d"]}


@dataclass(frozen=True)
class Effort:
    """The size of a build; each field is an option of `build.py`."""

    scenes: int = 32_000
    width: int = 192
    pretraining_windows: int = 32_000
    pretraining_epochs: int = 0
    epochs: int = 14  # each shows four windows of every scene
    batch_size: int = 64  # in scenes
    learning_rate: float = 0.0025
    contrast: float = 0.8  # the weight of the self-supervised term in fine-tuning
    seed: int = 0
    start_from: str = ""  # an earlier build's fine-tuning.pt, of either model


def train(
    scenes: Scenes, dims: int, effort: Effort, folder: Path, device: torch.device
) -> FineTuning:
    """Return the trained network, going on from whatever `folder` holds of an earlier try."""
    torch.manual_seed(effort.seed)
    windows = Windows(scenes, FRAMES, dims, device)
    checkpoint = folder / "fine-tuning.pt"
    if effort.pretraining_epochs and not checkpoint.exists():
        embedder = _pretrained(windows, effort, folder / "pretraining")
    else:
        embedder = untrained(dims, effort.width)
    schedule = Schedule(
        epochs=effort.epochs,
        batch_size=effort.batch_size,
        optimiser="adamw",
        learning_rate=effort.learning_rate,
        weight_decay=0.05,
        decay="cosine",
        warmup_share=0.03,
        mixed_precision=False,  # the objective uses bfloat16, which needs no loss scaling
        seed=effort.seed,
    )
    objective = FineTuning(embedder, effort.contrast)
    if effort.start_from and not checkpoint.exists():
        _copy_weights(Path(effort.start_from), objective)
    trainer = trainer_of(objective, windows, schedule)
    if checkpoint.exists():
        with opened_tensors(checkpoint) as state:
            trainer.load_state_dict(state)
    for result in trainer.epochs():
        write_tensors(checkpoint, trainer.state_dict())
        terms = ", ".join(f"{name} {value:.3f}" for name, value in result.terms.items())
        print(f"{dims}D, epoch {result.epoch} of {effort.epochs}: {terms}", flush=True)
    return objective.cpu().eval()


def trainer_of(objective: FineTuning, windows: Windows, schedule: Schedule) -> Trainer:
    trainer = Trainer(objective, windows, schedule, windows.device)
    matrices = [weight for weight in objective.embedder.parameters() if weight.ndim == 2]
    trainer.optimiser = Muon(objective, matrices, schedule.weight_decay)
    return trainer


def untrained(dims: int, width: int) -> Embedder:
    config = AsymmetricConfig(
        encoder="tcn", normalisation="body", views=("joint",), frames=FRAMES, width=width
    )
    return Embedder(config, _LAYOUTS[dims], 1)


def _copy_weights(checkpoint: Path, objective: FineTuning) -> None:
    """Take over every weight whose shape fits; between 2D and 3D, the first layer's does not."""
    own = objective.state_dict()
    with opened_tensors(checkpoint) as state:
        earlier = state["objective"].items()
        objective.load_state_dict(own | {k: v for k, v in earlier if v.shape == own[k].shape})


def _pretrained(windows: Windows, effort: Effort, folder: Path) -> Embedder:
    """Run the `asymmetric` method on windows of the scenes, without their labels."""
    clips = []
    chosen = torch.arange(effort.pretraining_windows // 4, device=windows.device) % len(windows)
    for indices in chosen.split(1024):
        batch = windows.batch(indices)
        joints, seconds = batch.joints.cpu().numpy(), batch.duration_s.clamp(max=8).tolist()
        times = (np.arange(FRAMES) * (duration / FRAMES) for duration in seconds)
        clips += [
            Clip(*pair) for pair in zip(joints, times, strict=True) if np.isfinite(pair[0]).any()
        ]
    names = [str(number) for number in range(len(clips))]
    settings = {
        "encoder": "tcn",
        "views": "joint",
        "frames": FRAMES,
        "width": effort.width,
        "epochs": effort.pretraining_epochs,
        "batch_size": 2 * effort.batch_size,
        "queue_size": 8192,
        "learning_rate": 0.003,
    }
    run = pretrain(
        ClipSet.from_clips(clips, _LAYOUTS[windows.dims], names),
        "asymmetric",
        folder,
        preset="small",
        settings=settings,
        resume=folder.exists(),
        device=windows.device.type,
    )
    return run.embedder()[0]
