"""One shipped model from start to end: draw a corpus, pretrain, fine-tune, calibrate, export."""

import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from recipe.classes import BACKGROUND, CLASSES
from recipe.corpus import draw_corpus
from recipe.finetuning import FineTuning, Takes
from recipe.recordings import load_recordings
from skelrec.base.arrays import Floats
from skelrec.layouts import LAYOUTS
from skelrec.model.info import ModelInfo
from skelrec.model.writer import write_model
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec_export.graph import encoder_graph
from skelrec_export.parity import check_parity
from skelrec_models import model_path
from skelrec_pretrain.config import Schedule
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.training.loop import Trainer

FRAMES = 48
_LAYOUTS = {3: LAYOUTS["common13"], 2: LAYOUTS["common13_2d"]}
_DURATION_RANGE_S = (0.6, 8.0)
_CALIBRATION_CLIPS = 2000


@dataclass(frozen=True)
class Effort:
    width: int = 192
    pretraining_clips: int = 20_000
    pretraining_epochs: int = 2
    clips: int = 120_000
    epochs: int = 10


class _Centring(torch.nn.Module):
    def __init__(self, mean: Floats) -> None:
        super().__init__()
        self.mean = torch.nn.Parameter(torch.from_numpy(mean))

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        return embeddings - self.mean


def build_model(kard: ClipSet, data: Path, output: Path, effort: Effort, dims: int) -> Path:
    threadpool_limits(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(dims)
    recorded = load_recordings(kard, data, rng)
    takes = Takes(draw_corpus(recorded, effort.clips, rng), FRAMES, dims, rng)
    objective = FineTuning(_pretrained(takes, effort))
    schedule = Schedule(
        epochs=effort.epochs,
        batch_size=64,
        optimiser="adamw",
        learning_rate=2.5e-3,
        weight_decay=0.05,
        decay="cosine",
        warmup_share=0.03,
    )
    for result in Trainer(objective, takes, schedule, torch.device("cpu")).epochs():
        print(
            f"{dims}D, epoch {result.epoch} of {effort.epochs}: loss {result.loss:.3f}", flush=True
        )
    fresh = Takes(draw_corpus(recorded, _CALIBRATION_CLIPS, rng), FRAMES, dims, rng)
    path = output / model_path(dims).name
    export_model(objective, fresh, kard, effort, path)
    return path


def _pretrained(takes: Takes, effort: Effort) -> Embedder:
    """Run Paper 1's method on part of the corpus, without its labels."""
    chosen = np.arange(min(effort.pretraining_clips, len(takes)) // 2)
    joints, duration_s, *_ = takes.draw(chosen)
    clips = [
        Clip(clip, np.arange(FRAMES) * (min(seconds, _DURATION_RANGE_S[1]) / FRAMES))
        for clip, seconds in zip(joints, duration_s.tolist(), strict=True)
    ]
    unlabelled = ClipSet.from_clips(
        clips, _LAYOUTS[takes.dims], [str(n) for n in range(len(clips))]
    )
    settings = {
        "encoder": "tcn",
        "views": "joint",
        "frames": FRAMES,
        "width": effort.width,
        "epochs": effort.pretraining_epochs,
        "batch_size": 64,
        "queue_size": 2048,
        "learning_rate": 0.002,
    }
    with tempfile.TemporaryDirectory() as folder:
        run = pretrain(
            unlabelled, "asymmetric", folder, preset="small", settings=settings, device="cpu"
        )
        return run.embedder()[0]


def export_model(
    objective: FineTuning, fresh: Takes, kard: ClipSet, effort: Effort, path: Path
) -> None:
    embedder = objective.embedder.eval()
    joints, duration_s, labels, *_ = fresh.draw(np.arange(len(fresh)))
    with torch.no_grad():
        embeddings = embedder(torch.from_numpy(joints), torch.from_numpy(duration_s)).numpy()
    mean, head = objective.head(embeddings, labels)
    embedder.hidden = torch.nn.Sequential(_Centring(mean))
    graph = encoder_graph(embedder)
    check_parity(graph, embedder, joints[:32], duration_s[:32])
    info = ModelInfo(
        layout=embedder.layout,
        frames=FRAMES,
        class_names=tuple(CLASSES),
        background=BACKGROUND,
        duration_range_s=_DURATION_RANGE_S,
        training={
            "method": "asymmetric",
            "encoder": "tcn",
            "protocol": "finetune",
            "data": "KARD, UI-PRMD, CMU and synthetic motion",
            **asdict(effort),
        },
        trained_on=tuple(kard.fingerprints()),
    )
    write_model(path, graph, info, head)
