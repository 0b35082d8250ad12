"""The classifiers that `probe` puts on an encoder: solved, trained, or nearest neighbours."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from skelrec.base.arrays import Floats, Ints
from skelrec.base.parallel import Progress
from skelrec.fitting.solver import Linear, solve_linear
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.augment.pipelines import restyle
from skelrec_pretrain.augment.spatial import shear
from skelrec_pretrain.augment.temporal import crop_resize
from skelrec_pretrain.config import ProbeConfig
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.training.batches import Batch, ClipBank
from skelrec_pretrain.training.loop import Trainer

_CROP_OVERSAMPLING = 3  # a clip is held at this many times the encoder's frames before a crop
_SETTLING_BATCH = 128
_NEIGHBOUR_BLOCK = 1024  # test clips compared at once


class FusedLinear(nn.Module):
    """One linear layer per stream of the embedding; the scores are the mean of their logits."""

    def __init__(self, size: int, classes: int, streams: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(size, classes) * 0.01)
        self.biases = nn.Parameter(torch.zeros(streams, classes))

    def forward(self, embeddings: Tensor) -> Tensor:
        # Paper 1's rate of 3 makes weights and logits too large for float16's three digits.
        with torch.autocast("cuda", enabled=False):
            return embeddings.float() @ self.weight / len(self.biases) + self.biases.mean(dim=0)

    @torch.no_grad()
    def as_linear(self) -> Linear:
        return (self.weight / len(self.biases)).cpu().numpy(), self.biases.mean(dim=0).cpu().numpy()


class Classification(nn.Module):
    """The cross-entropy of a linear head, on clips or on embeddings computed beforehand."""

    def __init__(self, embedder: Embedder, classes: int, config: ProbeConfig, tune: bool) -> None:
        super().__init__()
        self.embedder, self.config, self.tune = embedder.requires_grad_(tune), config, tune
        streams = 1 if config.hidden_size else len(embedder.encoders)
        self.head = FusedLinear(embedder.embedding_size, classes, streams)

    def forward(self, batch: tuple[Batch | Tensor, Tensor], epoch: int) -> dict[str, Tensor]:
        examples, labels = batch
        logits = self.head(self._embedded(examples) if isinstance(examples, Batch) else examples)
        smoothing = self.config.label_smoothing
        return {"class": functional.cross_entropy(logits, labels, label_smoothing=smoothing)}

    def _embedded(self, batch: Batch) -> Tensor:
        x, config, frames = batch.joints, self.config, self.embedder.frames
        if config.crop_share < 1:
            x = crop_resize(x, batch.lengths, frames, config.crop_share, config.crop_floor)
        x = restyle(x, config)
        if config.shear:
            x = shear(x, config.shear)
        return self.embedder.train(self.tune).embed_normalised(x, batch.duration_s)


@dataclass(frozen=True)
class Labelled:
    """A batch source of (examples, labels)."""

    examples: ClipBank | Tensor
    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)

    def batch(self, indices: Tensor) -> tuple[Batch | Tensor, Tensor]:
        held = self.examples
        examples = held.batch(indices) if isinstance(held, ClipBank) else held[indices]
        return examples, self.labels[indices]


def train_head(
    embedder: Embedder,
    clips: ClipSet,
    embeddings: Floats | None,
    config: ProbeConfig,
    tune: bool,
    progress: Progress,
) -> Linear:
    """Train a linear head by gradient, and the embedder with it if `tune`.

    `embeddings`, where given, stand in for the clips: a frozen encoder gives the same every epoch.
    """
    device = next(embedder.parameters()).device
    examples: ClipBank | Tensor
    if embeddings is None:
        frames = embedder.frames * (_CROP_OVERSAMPLING if config.crop_share < 1 else 1)
        examples = ClipBank(clips, embedder.normaliser, frames, device)
    else:
        examples = torch.from_numpy(embeddings).to(device)
    source = Labelled(examples, torch.from_numpy(clips.require_labels()).to(device))
    objective = Classification(embedder, len(clips.class_names), config, tune)
    pretrained = [weight.detach().clone() for weight in embedder.encoders.parameters()]
    Trainer(objective, source, config, device).fit(progress)
    blends = tune and config.blend_back > 0
    if blends:
        for weight, before in zip(embedder.encoders.parameters(), pretrained, strict=True):
            weight.detach().lerp_(before, config.blend_back)
    if tune and config.settle_norms:
        settle_norms(embedder, ClipBank(clips, embedder.normaliser, embedder.frames, device))
    if blends:
        embeddings = embedder.embed_clips(clips, progress=progress)
        return solve_linear(embeddings, clips.require_labels(), len(clips.class_names))
    return objective.head.as_linear()


@torch.no_grad()
def settle_norms(embedder: Embedder, bank: ClipBank) -> None:
    """Set batch norm's running statistics to those of the plain clips.

    After the few steps that a small set gives, the moving averages still lag far behind.
    """
    norms = [module for module in embedder.modules() if isinstance(module, nn.BatchNorm1d)]
    momenta = [norm.momentum for norm in norms]
    order = torch.randperm(len(bank), device=bank.clip_of.device)
    for count, indices in enumerate(order.tensor_split(1 + len(bank) // _SETTLING_BATCH), start=1):
        for norm in norms:
            norm.momentum = 1 / count
        batch = bank.batch(indices)
        embedder.train().embed_normalised(batch.joints, batch.duration_s)
    for norm, momentum in zip(norms, momenta, strict=True):
        norm.momentum = momentum


def nearest_labels(known: Floats, labels: Ints, embeddings: Floats, neighbours: int) -> Ints:
    """The majority label of each embedding's neighbours by cosine; the nearer win a tie."""
    references = functional.normalize(torch.from_numpy(known), dim=1)
    votes = functional.one_hot(torch.from_numpy(labels)).float()
    count = min(neighbours, len(known))
    weights = 1 + torch.linspace(1, 0, count) / (count + 1)
    found = []
    for block in torch.from_numpy(embeddings).split(_NEIGHBOUR_BLOCK):
        nearest = (block @ references.T).topk(count, dim=1).indices
        found.append((weights @ votes[nearest]).argmax(dim=1).numpy())
    return np.concatenate(found)
